"""The three classification chapters on a user's images."""

from pathlib import Path, PurePosixPath, PureWindowsPath

import nbformat
import pandas as pd
import pytest

from secondlook.cli import main
from secondlook.studies.batik import dataset as batik
from secondlook.studies.brain import dataset as brain
from secondlook.studies.retina import dataset as retina

CLASSES = ["=<i>$x$", "grade", "all"]


@pytest.mark.parametrize(("study", "count"), [("batik", 4), ("retina", 10), ("brain", 7)])
def test_any_classes_run_and_nothing_is_compared(study, count, save_pictures, snapshot, tmp_path):
    classes = CLASSES[:2] if study == "retina" else CLASSES
    before = snapshot(folder := save_pictures(tmp_path / "set", classes, count))
    out = tmp_path / "run"
    main(["run", study, "--profile", "smoke", "-p", "data_dir", str(folder), "--out", str(out)])
    best = pd.read_csv(out / "predictions.csv").query("experiment == 'best'")
    assert sorted(best["file"].str.lstrip("'")) == sorted(path.as_posix() for path in before)
    assert set(best["predicted"].str.lstrip("'")) <= set(classes)
    assert pd.read_csv(out / "claims.csv")["published"].isna().all()
    cells = nbformat.read(out / "executed.ipynb", as_version=4).cells
    outputs = (output.get("data", {}) for cell in cells for output in cell.get("outputs", []))
    shown = "".join(data.get("text/html", "") + data.get("text/markdown", "") for data in outputs)
    for trace in (">paper</th>", ">reference run</th>", "<i>"):
        assert trace not in shown
    assert snapshot(folder) == before


def test_folders_come_before_names_that_look_like_batiks(batik_folder):
    for path in sorted(batik_folder.iterdir()):
        (side := batik_folder / ("new" if path.stem[-1] in "12" else "old")).mkdir(exist_ok=True)
        path.rename(side / path.name)
    assert batik.load(batik_folder, 60, allow_stand_in=False).classes == ("new", "old")


def test_two_grades_in_the_columns_of_aptos_are_a_set_like_any_other(save_pictures, tmp_path):
    paths = sorted(save_pictures(tmp_path, "01", 10).rglob("*.png"))
    rows = (f"{path.stem},{path.parent.name}\n" for path in paths)
    (tmp_path / "train.csv").write_text("id_code,diagnosis\n" + "".join(rows))
    assert retina.load(tmp_path, 224, stand_ins=0).classes == ("0", "1")


@pytest.mark.parametrize("platform", [PurePosixPath, PureWindowsPath])
def test_the_order_of_files_is_the_same_on_every_platform(platform, tmp_path, monkeypatch):
    """Windows compares paths without regard to case, and the order decides the folds."""
    files = [f"{label}/{name}.png" for label in ("Zebra", "ant") for name in "BDace"]
    for file in files:
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).touch()
    monkeypatch.setattr(Path, "__lt__", lambda a, b: platform(str(a)) < platform(str(b)))
    assert (sorted(map(Path, files)) == list(map(Path, files))) == (platform is PurePosixPath)
    assert brain.read(tmp_path).files.tolist() == files
