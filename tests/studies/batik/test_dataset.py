import shutil

import numpy as np
import pytest
from PIL import Image

from secondlook.errors import InputError, UnavailableError
from secondlook.evaluation.thumbnails import similar_thumbnails
from secondlook.studies.batik import dataset, published

FIRST = "1 Pattern 1 1.png"


def load_all(folder):
    return dataset.load(folder, 60, allow_stand_in=False)


def test_a_folder_as_people_have_it_reads_like_a_clean_one(batik_folder, tmp_path):
    messy = tmp_path / ".hidden parent" / "unzipped [1]" / "Motifs é"
    shutil.copytree(batik_folder, messy)
    (messy / FIRST).rename(messy / "01_PATTERN_1_1.PNG")
    for clutter in (".DS_Store", "Thumbs.db", f"._{FIRST}", "1 Pattern 1 1_ROTATE_90.png"):
        (messy / clutter).write_bytes(b"junk")
    shutil.copytree(batik_folder, messy / ".ipynb_checkpoints")
    clean, read = load_all(batik_folder), load_all(messy.parent)
    assert np.array_equal(read.images, clean.images)
    assert (read.classes, read.fingerprint) == (clean.classes, clean.fingerprint)
    assert read.origin == "own"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (FIRST, lambda good: good[:200], f"Cannot read {FIRST}"),
        (FIRST, lambda good: b"", f"Cannot read {FIRST}"),
        (FIRST, None, "Pattern 1 has 3"),
        ("holiday.jpg", lambda good: good, r"holiday\.jpg"),
        ("1 Pattern 1 1.jpg", lambda good: good, "more than once"),
        ("1 Other 5.png", lambda good: good, "more than one motif"),
    ],
)
def test_bad_input_is_named_and_never_replaced_by_stand_ins(batik_folder, name, content, message):
    if content:
        (batik_folder / name).write_bytes(content((batik_folder / FIRST).read_bytes()))
    else:
        (batik_folder / name).unlink()
    with pytest.raises(InputError, match=message):
        dataset.load(batik_folder, 3, allow_stand_in=True)


def test_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no batik images"):
        dataset.load(tmp_path, 3, allow_stand_in=True)


def test_stand_ins_only_where_allowed():
    data = dataset.load(None, 3, allow_stand_in=True)
    assert data.origin == "stand-in"
    assert np.bincount(similar_thumbnails(data.images)).tolist() == [1] * 8 + [4]
    with pytest.raises(UnavailableError, match="mendeley"):
        dataset.load(None, 3, allow_stand_in=False)


def test_the_real_set_and_its_one_group_of_twins(real_data):
    data = dataset.load(real_data / "batik", 60, allow_stand_in=False)
    assert (data.origin, len(data), len(data.classes)) == ("official", 240, 60)
    groups = similar_thumbnails(data.images)
    twins = data.files[np.bincount(groups)[groups] > 1]
    assert twins.tolist() == [f"48 Sekar Jeruk {crop}.jpg" for crop in (1, 2, 3, 4)]
    assert set(dataset.load(real_data / "batik", 7, False).classes) == set(published.NAMED_MOTIFS)


def test_the_960_files_read_as_the_240(real_data, tmp_path):
    nested = tmp_path / "Batik Nitik 960" / "Batik Nitik 960 Images"
    nested.mkdir(parents=True)
    for path in (real_data / "batik").iterdir():
        shutil.copyfile(path, nested / path.name)
        for angle in (90, 180, 270):
            Image.open(path).rotate(angle).save(nested / f"{path.stem}_rotate_{angle}.jpg")
    few, all_of_them = load_all(real_data / "batik"), load_all(tmp_path)
    for field in ("images", "labels", "files", "classes", "origin", "fingerprint"):
        assert np.array_equal(getattr(few, field), getattr(all_of_them, field))
    assert "720 rotated" in all_of_them.note

    (nested / "1 Sekar Kemuning 1.jpg").rename(nested / "swap")
    (nested / "2 Sekar Liring 1.jpg").rename(nested / "1 Sekar Kemuning 1.jpg")
    (nested / "swap").rename(nested / "2 Sekar Liring 1.jpg")
    assert load_all(tmp_path).origin == "own"
