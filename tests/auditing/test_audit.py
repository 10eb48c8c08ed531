"""The audit, on sets whose flaws we planted."""

import shutil

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from scipy.sparse.csgraph import connected_components

from secondlook.auditing.audit import audit
from secondlook.cli import main
from secondlook.data.grouping import joined
from secondlook.evaluation import copies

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
    assert [image["src"][:5] for image in page.select("img")] == 14 * ["data:"]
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


def test_the_fast_search_equals_trying_every_turn_of_every_pair(monkeypatch):
    monkeypatch.setattr(copies, "BLOCK", 7)
    random = np.random.default_rng(0)
    sources = random.normal(128, 20, (8, 64, 64))
    images = [
        np.rot90(sources[n % 8, :: random.choice([1, -1])], random.integers(4))
        + random.normal(0, random.uniform(2, 12), (64, 64))
        for n in range(40)
    ]
    own = np.stack([copies.signature(image) for image in images])
    turned = [
        [copies.signature(np.rot90(image[::step], turns)) for image in images]
        for step in (1, -1)
        for turns in range(4)
    ]
    alike = np.einsum("aij,tbij->tab", own, turned).max(0) > copies.COPY_CORRELATION
    count, expected = connected_components(alike)
    assert 8 < count < 40
    assert copies.copy_groups(own).tolist() == expected.tolist()


def test_groupings_are_joined_through_one_another():
    groups = joined(np.array([0, 0, 1, 2, 3]), np.array([-1, 7, 7, -1, -1]))
    assert groups.tolist() == [0, 0, 0, 1, 2]
