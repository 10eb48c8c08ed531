import errno
import pkgutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import torch

import secondlook
from secondlook._support.cache import cached
from secondlook._support.fingerprint import fingerprint
from secondlook.studies.batik import bsif, readings
from secondlook.studies.batik.features import describe_all
from secondlook.studies.batik.photos import EFFECTS, Camera

NOTEBOOK = """
FACTOR = 2
class Scaler:
    def apply(self, x):
        return x * FACTOR
def helper(x, offset=1):
    return Scaler().apply(x) + offset
def step(x):
    print("computed")
    return sum(helper(value) for value in x)
"""


def notebook_step(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return cached(namespace["step"])


def test_the_same_work_is_done_once(cache, capsys):
    assert [notebook_step(NOTEBOOK)(np.arange(3)) for _ in range(2)] == [9, 9]
    assert capsys.readouterr().out.count("computed") == 1


@pytest.mark.parametrize(
    ("old", "new", "answer"),
    [
        ("sum(", "max(", 5),
        ("+ offset", "- offset", 3),
        ("offset=1", "offset=2", 12),
        ("x * FACTOR", "x + FACTOR", 12),
        ("FACTOR = 2", "FACTOR = 3", 12),
    ],
)
def test_a_change_anywhere_in_the_code_is_noticed(cache, old, new, answer):
    assert notebook_step(NOTEBOOK)(np.arange(3)) == 9
    assert notebook_step(NOTEBOOK.replace(old, new))(np.arange(3)) == answer


@pytest.mark.parametrize(
    "source",
    [
        "import secondlook.studies.batik.bsif\n"
        "def step(): return secondlook.studies.batik.bsif.FLAT",
        "def step():\n from secondlook.studies.batik import bsif\n return bsif.FLAT",
        "def step():\n from secondlook.studies.batik.bsif import FLAT\n return FLAT",
        "from secondlook.studies.batik import bsif\nfrom types import SimpleNamespace\n"
        "box = SimpleNamespace(get=lambda: bsif.FLAT)\nbox.box = box\ndef step(): return box.get()",
        "import cv2\nfrom secondlook.studies.batik import bsif\nopaque = cv2.createCLAHE()\n"
        "def step(): return opaque and bsif.FLAT",
    ],
)
def test_code_reached_in_a_roundabout_way(cache, monkeypatch, source):
    assert notebook_step(source)() == bsif.FLAT
    monkeypatch.setattr(bsif, "FLAT", 7)
    assert notebook_step(source)() == 7


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: b"junk" * 100,
        lambda whole: whole[:-100],
        lambda whole: whole[:4096] + bytes(4096) + whole[8192:],
    ],
    ids=["empty", "junk", "cut off", "zeroed block"],
)
def test_a_damaged_entry_is_computed_again(cache, capsys, damage):
    step = notebook_step("import numpy\ndef step(): print('computed'); return numpy.ones(5000)")
    step()
    entry = next(cache.rglob("*.joblib"))
    entry.write_bytes(damage(entry.read_bytes()))
    assert [step().sum(), step().sum()] == [5000, 5000]
    assert capsys.readouterr().out.count("computed") == 2


@pytest.mark.parametrize(
    "source",
    [
        "import threading\nlock = threading.Lock()\ndef step(): return lock and 7",
        "deep = [0]\nfor _ in range(5000): deep = [deep]\ndef step(): return deep and 7",
        "def make():\n def step(): return 7 if step else unset\n return step\n unset = 0\n"
        "step = make()",
    ],
    ids=["lock", "deep nesting", "empty closure cell"],
)
def test_a_step_without_a_fingerprint_runs_uncached(cache, source):
    assert notebook_step(source)() == 7
    assert not list(cache.rglob("*.joblib"))


def test_a_result_that_cannot_be_pickled_is_returned(cache):
    assert list(notebook_step("def step(): return (n for n in range(3))")()) == [0, 1, 2]
    assert not list(cache.glob("steps/*/*"))


def test_a_full_cache_stops_nothing_and_is_named_once(cache, monkeypatch, capsys):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(joblib, "dump", full)
    assert [notebook_step(NOTEBOOK)([x]) for x in (1, 2)] == [3, 5]
    (line,) = capsys.readouterr().err.splitlines()
    assert str(cache) in line and "is full" in line


def test_a_cache_that_cannot_be_written_to_stops_nothing(cache):
    cache.write_text("a file, where a folder should be")
    assert notebook_step(NOTEBOOK)([1]) == 3


def test_a_change_deep_in_the_library_is_noticed(cache, monkeypatch):
    images = np.random.default_rng(0).integers(256, size=(2, 16, 16), dtype=np.uint8)
    describe = partial(readings.small_image_codes, filters=np.eye(3)[None] - 1 / 3)
    assert describe_all(images, describe, 16)[0, 0] < 1
    monkeypatch.setattr(bsif, "FLAT", 100.0)
    assert describe_all(images, describe, 16)[0, 0] == 1


def test_a_change_in_a_table_of_functions_is_noticed(monkeypatch):
    before = fingerprint(Camera(1))
    monkeypatch.setitem(EFFECTS, "blur", EFFECTS["shake"])
    assert fingerprint(Camera(1)) != before


def test_values_that_differ_have_different_fingerprints():
    zeros = np.zeros((200, 200), np.uint8)
    speck = zeros.copy()
    speck[100, 100] = 1
    values = [zeros, speck, zeros.reshape(100, 400), zeros.view(np.int8), 1, 1.0, True, "1", None]
    values += [[1, [2]], [[1], 2], {"a": 1}, {"a": 2}, Camera(1), Camera(2), np.mean, np.median]
    values += [np.ma.array([1], mask=[hidden]) for hidden in (0, 1)] + [np.add, np.sqrt]
    values += [pd.DataFrame({"a": ["x", text]}) for text in "yz"]
    values += [(lambda k: lambda x: x * k)(factor) for factor in (1, 2)]
    assert len({fingerprint(value) for value in values}) == len(values)


def test_another_process_gets_the_same_fingerprint():
    code = (
        "from secondlook.studies.batik.photos import Camera;"
        "from secondlook._support.fingerprint import fingerprint;"
        "print(fingerprint(Camera(1)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == fingerprint(
        Camera(1)
    )


def test_using_an_optimiser_does_not_change_its_fingerprint():
    class Still(torch.optim.Optimizer):
        def step(self):
            pass

    before = fingerprint(Still)
    Still([torch.zeros(1)], {})
    assert fingerprint(Still) == before


def test_every_cached_step_of_the_library_has_a_fingerprint():
    package = Path(secondlook.__file__).parent
    steps = []
    for file in package.rglob("*.py"):
        if "\n@cached\n" in file.read_text("utf-8"):
            parts = file.relative_to(package.parent).with_suffix("").parts
            members = vars(pkgutil.resolve_name(".".join(parts))).values()
            steps += [member for member in members if is_cached(member)]
    assert len({fingerprint(step) for step in steps}) > 5


def is_cached(value):
    return getattr(value, "__code__", None) is cached(fingerprint).__code__
