"""The audit, on sets whose flaws we planted."""

import shutil

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from secondlook import audit
from secondlook.auditing import problems
from secondlook.auditing.example import augmented
from secondlook.cli import main
from secondlook.data.grouping import joined

ODD = "=1+<b>é & co"


@pytest.fixture
def pictures(tmp_path, save_pictures):
    save_pictures(tmp_path / "set" / "test", [ODD, "plain"], 4, seed=1)
    return save_pictures(tmp_path / "set" / "train", [ODD, "plain"], 12).parent


def run(folder, out, *options):
    main(["audit", str(folder), "--out", str(out), *options])
    return (pd.read_csv(out / name, dtype=str) for name in ("twins.csv", "folds.csv"))


def test_each_kind_of_copy_is_found_and_kept_in_one_fold(pictures, tmp_path, snapshot, capsys):
    changes = {
        "small.png": lambda image: image.resize((48, 40)),
        "large.bmp": lambda image: image.resize((700, 500)),
        "saved again.JPG": lambda image: image,
        "mirrored.webp": lambda image: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
        "upside down.png": lambda image: image.rotate(180),
        "turned.tif": lambda image: image.rotate(90, expand=True),
    }
    expected = [{f"train/{ODD}/0000.png", "train/plain/wrong.png"}]
    shutil.copy(*(pictures / file for file in sorted(expected[0])))
    for number, (name, change) in enumerate(changes.items()):
        expected.append({original := f"train/plain/01{number:02}.png", f"test/plain/{name}"})
        change(Image.open(pictures / original)).save(pictures / "test/plain" / name)
    before = snapshot(pictures)
    twins, folds = run(pictures, tmp_path / "out")
    assert sorted(map(sorted, twins.groupby("group")["file"].agg(set))) == sorted(
        map(sorted, expected)
    )
    assert len(folds) == len(before)
    assert twins.merge(folds).groupby("group")["fold"].nunique().max() == 1
    assert folds.groupby("fold")["label"].nunique().tolist() == 5 * [2]
    printed = capsys.readouterr().out
    assert "6 of the 14 held-out images have a twin in training" in printed
    assert "2 images have a twin with another label" in printed
    assert snapshot(pictures) == before

    page = BeautifulSoup((tmp_path / "out/report.html").read_bytes(), "html.parser")
    # Seven pairs, each with a third picture that lines them up.
    assert [image["src"][:5] for image in page.select("img")] == 21 * ["data:"]
    assert not page.select("script, link, a")
    assert ODD in [cell.text for cell in page.select("th")]
    assert set(folds["label"]) == {f"'{ODD}", "plain"}


def test_a_clean_set_has_no_findings(pictures):
    assert audit(pictures).findings() == []


@pytest.mark.parametrize(
    ("clue", "change"),
    [
        ("image size", lambda image: image.resize((120, 80))),
        ("brightness", lambda image: image.point(lambda level: level // 2)),
    ],
)
def test_a_shortcut_is_found(pictures, clue, change):
    for path in pictures.glob("*/plain/*"):
        change(Image.open(path)).save(path)
    assert audit(pictures).shortcuts.query("predicts")["clue"].tolist() == [clue]


def test_patients_stay_together_and_those_across_the_split_are_reported(pictures, tmp_path, capsys):
    patients = {path.name: int(path.stem[-2:]) for path in pictures.rglob("*.png")}
    pd.Series(patients, name="subject").rename_axis("file").to_csv(pictures / "who.csv")
    _, folds = run(pictures, tmp_path / "out", "--folds", "3")
    assert folds.groupby(folds["file"].str[-6:])["fold"].nunique().max() == 1
    assert set(folds["fold"]) == set("123")
    assert "8 of the 8 held-out images share a patient" in capsys.readouterr().out


def test_blank_images_are_twins_only_of_their_equals_and_labels_are_optional(tmp_path):
    for name, colour in {"a": "red", "b": "red", "c": "blue", "d": "black"}.items():
        Image.new("RGB", (9, 9), colour).save(tmp_path / f"{name}.png")
    result = audit(tmp_path)
    assert result.twins()["file"].tolist() == ["a.png", "b.png"]
    assert "Too small to split into 5 folds" in result.findings()[-1]


def test_out_is_never_wiped_nor_inside_the_images(pictures, tmp_path, snapshot):
    (out := tmp_path / "out").mkdir()
    (out / "folds.csv").write_text("mine")
    with pytest.raises(SystemExit, match=r"holds folds\.csv"):
        run(pictures, out)
    (out / "folds.csv").rename(out / "mine.csv")
    run(pictures, out)
    first = snapshot(out)
    run(pictures, out)
    (pictures / "test/plain/1100.png").write_bytes(b"")
    with pytest.raises(SystemExit, match=r"test/plain/1100\.png \(empty"):
        run(pictures, out)
    assert snapshot(out) == first
    assert (out / "mine.csv").read_text() == "mine"
    with pytest.raises(SystemExit, match="only read"):
        run(pictures, pictures / "audit")


def test_augmented_copies_are_found_by_default_and_not_by_the_exact_search(pictures, tmp_path):
    tested = sorted(pictures.glob("test/plain/*"))
    for number, path in enumerate(tested):
        copy = augmented(Image.open(path), np.random.default_rng(number))
        copy.save(pictures / "train/plain" / f"copy{path.stem}.jpg")
    leaks = audit(pictures).actions.query("problem == @problems.TWIN_LEAK")
    assert dict(zip(leaks["file"], leaks["related"], strict=True)) == {
        f"test/plain/{path.name}": f"train/plain/copy{path.stem}.jpg" for path in tested
    }
    twins, _ = run(pictures, tmp_path / "out", "--exact")
    assert twins.empty


def test_actions_list_every_affected_file_under_each_of_its_problems(tmp_path, save_pictures):
    folder = save_pictures(tmp_path / "set" / "train", ["cat", "dog"], 6).parent
    save_pictures(folder / "train", ["cat."], 1, seed=1)
    save_pictures(folder / "val", ["cat", "dog"], 2, seed=2)
    save_pictures(folder / "test", ["cat", "dog"], 2, seed=3)
    copies = {
        "test/dog/wrong.png": "train/cat/0000.png",
        "test/cat/seen.png": "val/cat/2000.png",
        "train/dog/again.png": "train/dog/0100.png",
    }
    for copy, original in copies.items():
        shutil.copy(folder / original, folder / copy)
    (folder / "train/cat/0001.png").rename(folder / "train/cat/patient_4_a.png")
    (folder / "test/cat/3001.png").rename(folder / "test/cat/patient_4_b.png")
    _, folds = run(folder, tmp_path / "out")
    actions = pd.read_csv(tmp_path / "out/actions.csv")
    assert list(actions)[:5] == ["file", "label", "side", "problem", "action"]
    assert actions.groupby("problem", sort=False)["file"].agg(set).to_dict() == {
        problems.TWIN_LEAK: {"test/dog/wrong.png"},
        problems.PATIENT_LEAK: {"test/cat/patient_4_b.png"},
        problems.VALIDATION_LEAK: {"test/cat/seen.png"},
        problems.CONFLICT: {"test/dog/wrong.png", "train/cat/0000.png"},
        problems.STRAY_MARK: {"train/cat./1000.png"},
        problems.SOURCE: {"train/cat/0000.png", "train/cat/patient_4_a.png"},
        problems.REPEAT: {"train/dog/again.png", "train/dog/0100.png", "val/cat/2000.png"},
    }
    assert folds["group"].nunique() == len(folds) - 4
    assert folds.groupby("group")["fold"].nunique().max() == 1


def test_missing_labels_are_a_finding_and_so_are_unknown_patients(save_pictures, tmp_path, capsys):
    folder = save_pictures(tmp_path / "set" / "train", ["cat", "dog"], 6).parent
    save_pictures(folder, ["test"], 3, seed=1)
    shutil.copy(folder / "train/dog/0100.png", folder / "test/again.png")
    _, folds = run(folder, tmp_path / "out")
    printed = capsys.readouterr().out
    for line in ("4 images have no label", "1 of the 4 held-out", "No patients are known"):
        assert line in printed
    assert "another label" not in printed
    assert folds["label"].isna().sum() == 4


def test_a_set_of_one_picture_gets_a_report(save_pictures, tmp_path):
    first, *others = sorted(save_pictures(tmp_path / "set", "ab", 4).rglob("*.png"))
    for path in others:
        shutil.copy(first, path)
    twins, folds = run(tmp_path / "set", tmp_path / "out")
    assert (len(twins), set(twins["group"]), set(folds["fold"])) == (8, {"1"}, {"1"})
    assert "Too small to split" in (tmp_path / "out/report.html").read_text("utf-8")


def test_groupings_are_joined_through_one_another():
    groups = joined(np.array([0, 0, 1, 2, 3]), np.array([-1, 7, 7, -1, -1]))
    assert groups.tolist() == [0, 0, 0, 1, 2]
