"""`secondlook split`, judged by what we planted and not by the audit's own groups."""

import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import secondlook
from secondlook.auditing.example import augmented
from secondlook.cli import main
from secondlook.evaluation.splits import split_by_shares


def test_no_family_or_patient_is_parted_and_the_source_is_untouched(
    save_pictures, snapshot, tmp_path
):
    folder, out = save_pictures(tmp_path / "set", ["coarse", "fine"], 14), tmp_path / "split"
    for number, path in enumerate(sorted(folder.glob("fine/*"))):
        augmented(Image.open(path), np.random.default_rng(number)).save(path.with_suffix(".jpg"))
    for number, path in enumerate(sorted(folder.glob("coarse/*"))):
        (place := path.parent / f"patient_{number // 2}").mkdir(exist_ok=True)
        path.rename(place / f"{number % 2}.png")
    before = snapshot(folder)
    main(["split", str(folder), "--out", str(out)])
    assert snapshot(folder) == before

    table = pd.read_csv(out / "split.csv")
    assert len(table) == len(before) == len(list(out.glob("*/*/*")))
    for file, original in table[["file", "original"]].to_numpy():
        assert (out / file).read_bytes() == (folder / original).read_bytes()
        assert file.split("/")[1] == original.split("/")[0]
    sides = table["file"].str.partition("/")[0]
    families = table["original"].str.extract(r"(patient_\d|fine/\d+)")[0]
    assert sides.groupby(families).nunique().max() == 1
    assert sides.value_counts().to_dict() == {"train": 30, "val": 6, "test": 6}
    assert not secondlook.audit(out).actions["problem"].str.startswith("leaked").any()


def test_a_label_cannot_lead_out_of_the_folder(save_pictures, tmp_path):
    paths = sorted(save_pictures(tmp_path / "set", ["all"], 9).rglob("*.png"))
    labels = ["../../up"] * 4 + ["a/b"] * 4 + [""]
    pd.DataFrame({"file": paths, "label": labels}).to_csv(tmp_path / "set/labels.csv", index=False)
    table = secondlook.split(str(tmp_path / "set"), str(tmp_path / "out"), val=0, test=0.25)
    assert len(table) == len(list(tmp_path.glob("out/*/*/*.png"))) == 8
    assert set(table["side"]) == {"train", "test"}
    assert "1 images have no label" in table.attrs["notes"][-1]


def test_nothing_is_written_if_it_cannot_be_done(save_pictures, tmp_path):
    folder = save_pictures(tmp_path / "set", "ab", 3)
    for out, message in ((folder / "split", "only read"), (tmp_path, "not an empty folder")):
        with pytest.raises(secondlook.InputError, match=message):
            secondlook.split(folder, out)
    with pytest.raises(secondlook.InputError, match="must be shares"):
        secondlook.split(folder, tmp_path / "out", test=20)
    shutil.copy(folder / "a/0000.png", folder / "a/0001.png")
    with pytest.raises(secondlook.InputError, match="a has 2"):
        secondlook.split(folder, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["set"]


@pytest.mark.parametrize("seed", range(3))
def test_each_class_is_shared_out_even_if_groups_hold_several(seed):
    rng = np.random.default_rng(seed)
    labels, groups = rng.choice(3, 3000, p=[0.7, 0.25, 0.05]), rng.integers(900, size=3000)
    sides = split_by_shares(labels, groups, (0.7, 0.1, 0.2), seed)
    assert pd.Series(sides).groupby(groups).nunique().max() == 1
    shares = pd.crosstab(labels, sides, normalize="index")
    assert np.abs(shares - [0.7, 0.1, 0.2]).to_numpy().max() < 0.03
