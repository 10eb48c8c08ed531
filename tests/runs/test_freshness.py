"""What makes a saved run stale, and what does not."""

import os
import shutil

import nbformat
import pytest

from secondlook.runs import folder, freshness, runner
from secondlook.studies import STUDIES

NAMES = [*STUDIES, "findings"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in ("PACKAGE", "RESULTS", "NOTEBOOKS"):
        path = getattr(freshness, name)
        monkeypatch.setattr(freshness, name, shutil.copytree(path, tmp_path / path.name))
    (tmp_path / "data").mkdir()
    monkeypatch.setenv("SECONDLOOK_DATA", str(tmp_path / "data"))
    return tmp_path


@pytest.mark.parametrize(
    ("edited", "stale"),
    [
        ("notebooks/brain.ipynb", ["brain"]),
        ("secondlook/studies/retina/esrgan.py", ["retina", "findings"]),
        ("results/stego/claims.csv", ["stego", "findings"]),
        ("secondlook/training/loop.py", NAMES),
        ("data/new.jpg", NAMES),
        ("secondlook/labs/marking.py", []),
    ],
)
def test_an_edit_reruns_only_what_it_can_change(project, edited, stale):
    before = {name: freshness.inputs(name, {}, name in STUDIES) for name in NAMES}
    with (project / edited).open("a") as file:
        file.write("\n")
    assert [
        name for name in NAMES if freshness.inputs(name, {}, name in STUDIES) != before[name]
    ] == stale


def test_settings_a_users_images_and_downloads_count(tmp_path, cache):
    def stamps(seed):
        return freshness.inputs("brain", {"seed": seed, "data_dir": str(tmp_path / "own")}, True)

    before, fetched = stamps(0), freshness.downloads()
    assert stamps(1) != before
    for place in (tmp_path / "own", cache / "data"):
        place.mkdir(parents=True)
        (place / "1.png").touch()
    assert stamps(0) != before
    assert freshness.downloads() != fetched


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no time of change")
def test_a_file_replaced_by_one_of_the_same_size_and_date_makes_a_run_stale(tmp_path, monkeypatch):
    def execute(*_):
        folder.write(tmp_path / "run", {}, {})
        return nbformat.v4.new_notebook()

    monkeypatch.setattr(runner, "execute", execute)
    (image := tmp_path / "own" / "1.png").parent.mkdir()
    image.write_bytes(b"old")
    study, parameters = STUDIES["brain"], {"data_dir": image.parent, "out_dir": tmp_path / "run"}
    runner.run_study(study, parameters)
    assert runner.is_current(study, parameters)

    before = image.stat()
    image.write_bytes(b"new")
    os.utime(image, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not runner.is_current(study, parameters)
