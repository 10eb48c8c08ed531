import os
import subprocess
import sys

import pytest

from secondlook._support import entries, storage
from secondlook._support.cache import cached
from secondlook._support.files import cache_root
from secondlook.errors import InputError

posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
KEY = "0" * 32
OURS = [f"steps/old/{KEY}.joblib", f"checkpoints/{KEY}.pt", "failed/batik.ipynb"]
THEIRS = ["notes.txt", "steps/one.joblib", "checkpoints/best.pt", "failed/a.ipynb", "data/a.csv"]


def put(root, names, size=100):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(bytes(size))
        (root / name).chmod(0o644)


def save(root, number, size=1000):
    """An entry of `size` bytes, checksum included."""
    path = root / "steps" / "step" / f"{number:032}.joblib"
    entries.save(path, lambda file: file.write(bytes(size - 32)))
    return path


def test_the_least_recently_used_go_first_and_downloads_stay(cache, monkeypatch):
    monkeypatch.setenv("SECONDLOOK_CACHE_GB", "3.5e-6")
    put(cache, ["data/set/a.png"], size=10_000)
    paths = [save(cache, number) for number in range(3)]
    for age, path in enumerate(paths):
        os.utime(path, (age, age))
    entries.load(paths[0], lambda file: file.read())
    save(cache, 3)
    assert [path.exists() for path in paths] == [True, False, True]
    assert storage.usage() == {"steps": 3000, "checkpoints": 0, "failed": 0, "data": 10_000}


def test_only_a_stale_checkpoint_is_evicted(cache, monkeypatch):
    monkeypatch.setenv("SECONDLOOK_CACHE_GB", "1.5e-6")
    stale, running = (f"checkpoints/{digit * 32}.pt" for digit in "ab")
    put(cache, [stale, running], size=1000)
    os.utime(cache / stale, (0, 0))
    save(cache, 0)
    assert [(cache / name).exists() for name in (stale, running)] == [False, True]


def test_an_entry_above_the_limit_pushes_out_nothing(cache, monkeypatch):
    monkeypatch.setenv("SECONDLOOK_CACHE_GB", "3e-6")
    small, huge = save(cache, 0), save(cache, 1, size=5000)
    assert small.exists() and not huge.exists()


def test_small_writes_seldom_measure_the_cache(cache, monkeypatch):
    walks, walk = [], os.walk
    monkeypatch.setattr(os, "walk", lambda top: walks.append(top.name) or walk(top))
    for number in range(100):
        save(cache, number)
    assert walks.count("steps") == 1


def test_processes_share_a_small_cache(cache, monkeypatch):
    monkeypatch.setenv("SECONDLOOK_CACHE_GB", "2e-5")
    script = (
        "from secondlook._support.cache import cached\n"
        "step = cached(lambda n: bytes([n % 40]) * 900)\n"
        "assert all(step(n % 40) == bytes([n % 40]) * 900 for n in range(150))"
    )
    workers = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(3)]
    assert [worker.wait() for worker in workers] == [0, 0, 0]
    assert 0 < storage.usage()["steps"] <= 22_000


@pytest.mark.parametrize("text", ["ten", "-1", "nan", "inf", "10GB"])
def test_a_bad_limit_stops_before_any_work(cache, monkeypatch, text):
    monkeypatch.setenv("SECONDLOOK_CACHE_GB", text)
    with pytest.raises(InputError, match=f"SECONDLOOK_CACHE_GB is '{text}'"):
        cached(lambda: 1 / 0)()


def test_the_default_limit(monkeypatch):
    monkeypatch.delenv("SECONDLOOK_CACHE_GB", raising=False)
    assert storage.limit() == 10 * 10**9


def test_clearing_keeps_downloads_unless_asked(cache):
    put(cache_root(), [*OURS, "data/set/a.png"])
    assert storage.clear() == 300
    assert storage.usage() == {"steps": 0, "checkpoints": 0, "failed": 0, "data": 100}
    assert storage.clear(downloads=True) == 100
    assert not (cache / "data" / "set").exists()


@pytest.mark.parametrize("theirs", [THEIRS, ["data/a.csv"]])
def test_other_files_in_the_folder_are_left_alone(cache, monkeypatch, theirs):
    monkeypatch.setenv("SECONDLOOK_CACHE_GB", "1.1e-6")
    put(cache, theirs, size=2000)
    paths = [cache, *cache.rglob("*")]
    modes = [path.stat().st_mode for path in paths]
    save(cache, 0)
    with pytest.raises(InputError, match="files of your own"):
        storage.clear(downloads=True)
    assert storage.clear() == 1000
    assert [path.stat().st_mode for path in paths] == modes


@posix
def test_a_new_cache_is_private(cache):
    assert cache_root().stat().st_mode & 0o777 == 0o700
    assert [save(cache, number).stat().st_mode & 0o777 for number in (0, 1)] == [0o600, 0o600]


@posix
def test_an_older_cache_becomes_private(cache, monkeypatch):
    put(cache, OURS)
    save(cache, 0)
    assert {(cache / name).stat().st_mode & 0o777 for name in OURS} == {0o600}
    monkeypatch.delenv("SECONDLOOK_CACHE")
    monkeypatch.setattr("secondlook._support.files.user_cache_path", lambda _: cache)
    assert cache_root().stat().st_mode & 0o777 == 0o700


def test_measuring_needs_no_heavy_import():
    script = "import sys, secondlook._support.storage; print({'numpy', 'joblib'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
