"""What makes a saved run stale, and what does not."""

import shutil

import pytest

from secondlook import studies
from secondlook._support.files import NOTEBOOKS
from secondlook.runs import freshness

NAMES = [*studies.names(), "findings"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    places = {"freshness._PACKAGE": freshness._PACKAGE, "freshness.RESULTS": freshness.RESULTS}
    for name, path in (places | {"NOTEBOOKS": NOTEBOOKS}).items():
        monkeypatch.setattr(f"secondlook.{name}", shutil.copytree(path, tmp_path / path.name))
    (tmp_path / "data").mkdir()
    monkeypatch.setenv("SECONDLOOK_DATA", str(tmp_path / "data"))
    return tmp_path


@pytest.mark.parametrize(
    ("edited", "stale"),
    [
        ("notebooks/brain.ipynb", ["brain"]),
        ("secondlook/retina/esrgan.py", ["retina", "findings"]),
        ("results/stego/claims.csv", ["stego", "findings"]),
        ("secondlook/training/loop.py", NAMES),
        ("data/new.jpg", NAMES),
        ("secondlook/labs/marking.py", []),
    ],
)
def test_an_edit_reruns_only_what_it_can_change(project, edited, stale):
    before = {name: freshness.inputs(name, {}) for name in NAMES}
    with (project / edited).open("a") as file:
        file.write("\n")
    assert [name for name in NAMES if freshness.inputs(name, {}) != before[name]] == stale


def test_settings_a_users_images_and_downloads_count(tmp_path, cache):
    def stamps(seed):
        return freshness.inputs("brain", {"seed": seed, "data_dir": str(tmp_path / "own")})

    before, fetched = stamps(0), freshness.downloads()
    assert stamps(1) != before
    for folder in (tmp_path / "own", cache / "data"):
        folder.mkdir(parents=True)
        (folder / "1.png").touch()
    assert stamps(0) != before
    assert freshness.downloads() != fetched
