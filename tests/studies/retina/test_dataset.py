"""Reading APTOS in the layouts and spellings that people have."""

import hashlib
import io
import shutil
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from secondlook.errors import InputError
from secondlook.evaluation.groups import group_images
from secondlook.studies.retina import dataset, twins
from secondlook.studies.retina.grades import GRADES
from secondlook.studies.retina.standin import stand_in

FOLDERS = ["No_DR", "Mild", "Moderate", "Severe", "Proliferate_DR"]
# A spreadsheet would take the first two ids for numbers.
ROWS = [(name, n % 5) for n, name in enumerate(["007", "1e10", *(f"e{n:02}" for n in range(48))])]


def save(folder, place=lambda name, grade: f"train_images/{name}.png"):
    for number, (name, grade) in enumerate(ROWS):
        (path := folder / place(name, grade)).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (12, 8), (number, 90, 40)).save(path, "png")
    (folder / "train.csv").write_text(table())
    return folder


def table(header="id_code,diagnosis", row="{},{}", rows=ROWS, end="\n"):
    return end.join([header, *(row.format(*values) for values in rows)]) + end


def load(folder):
    return dataset.load(folder, 224, stand_ins=0)


@pytest.fixture
def aptos(tmp_path):
    return save(tmp_path / "aptos")


def test_each_image_gets_its_own_grade(aptos):
    data = load(aptos)
    assert data.images.shape == (50, 224, 224, 3)
    assert (data.images[:, 0, 0, 0] % 5 == data.labels).all()
    assert data.files[0] == "train_images/007.png"
    assert data.origin == "own"


@pytest.mark.parametrize(
    "place",
    [lambda n, g: f"colored_images/{FOLDERS[g]}/{n}.png", lambda n, g: f"train_images/{n}.JPG"],
    ids=["folder for each grade", "JPEG names"],
)
def test_every_layout_gives_the_same_set(aptos, tmp_path, place):
    save(tmp_path / "unzipped" / "top", place)
    assert load(tmp_path / "unzipped").fingerprint == load(aptos).fingerprint


def test_the_competitions_test_images_are_left_out_and_counted(aptos):
    (aptos / "test_images").mkdir()
    shutil.copy(aptos / "train_images/007.png", aptos / "test_images/abc.png")
    (aptos / "test.csv").write_text("id_code\nabc\n")
    assert load(aptos).note.startswith("1 images that the label table does not list")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + table("ID_Code;Diagnosis", "{};{},0", end="\r\n"),
        table("APTOS, 2019\n\nid_code\tdiagnosis", "{}\t{}\n\t"),
        table('"","diagnosis","id_code"', '"x, y",{1},"{0}.PNG"', ROWS[::-1]),
        table('id_code,"notes, free",diagnosis,second', 'train_images/{},"a\nb",{},0'),
        table("id_code, diagnosis,", "{}, {}.0,", [*ROWS, ROWS[3]]),
    ],
    ids=[
        "European Excel",
        "title and empty rows",
        "quoted and reordered",
        "paths and notes",
        "spaces and a repeat",
    ],
)
def test_a_table_as_people_save_it_gives_the_same_set(aptos, text):
    clean = load(aptos).fingerprint
    (aptos / "train.csv").unlink()
    (aptos / "Train.CSV").write_bytes(text.encode())
    assert load(aptos).fingerprint == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table(rows=[*ROWS, ("gone", 1)]), "not there: gone"),
        (
            table(rows=[*ROWS, ("007", 3)]),
            r"more than one label: train_images/007\.png \(0 and 3\)",
        ),
        (table(rows=[*ROWS[1:], ("007", 5)]), r"5 has 1 \(train_images/007\.png\)"),
        (table(rows=[*ROWS[1:], ("007", "")]), "no DR has 9"),
        (table(rows=ROWS[:-1]), "proliferative has 9"),
        (table(rows=[ROWS[0], ("1e10", '1,"blurry'), *ROWS[2:]]), "line 3: a quotation mark"),
        (table("id_code,diagnosis,Diagnosis"), "could be in any of diagnosis, diagnosis"),
        (table(rows=[]), r"No labels were found in .*train\.csv"),
    ],
)
def test_a_bad_table_is_explained(aptos, text, message):
    (aptos / "train.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        load(aptos)


def test_other_columns_give_classes_that_are_not_grades(aptos):
    (aptos / "train.csv").write_text(table("image,level"))
    assert load(aptos).classes == ("0", "1", "2", "3", "4")


def test_bad_files_are_named_even_after_a_good_read(aptos):
    load(aptos)
    (aptos / "train_images/e01.png").write_bytes(b"")
    with pytest.raises(InputError, match=r"Cannot read e01\.png"):
        load(aptos)
    shutil.copy(aptos / "train_images/007.png", aptos / "train_images/007.jpg")
    with pytest.raises(InputError, match="fit more than one image: 007"):
        load(aptos)
    with pytest.raises(InputError, match="or a label table"):
        dataset.load(aptos / "train_images", 224, stand_ins=50)


def test_large_originals_are_not_held_in_memory(aptos, monkeypatch):
    monkeypatch.setattr("secondlook._support.progress.cpu_count", lambda: 2)
    Image.new("RGB", (1800, 1200), "orange").save(picture := io.BytesIO(), "jpeg")
    for path in aptos.rglob("*.png"):
        path.write_bytes(picture.getvalue())
    tracemalloc.start()
    load(aptos)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50 * 1800 * 1200 * 3 / 5


def test_a_subset_keeps_the_proportions_and_ten_of_each_grade():
    grades = np.repeat(range(5), [1805, 370, 999, 193, 295])
    assert np.bincount(grades[dataset.subset(grades, 100)]).tolist() == [49, 10, 27, 10, 10]
    assert len(dataset.subset(grades, 5000)) == 3662


def test_a_filtered_copy_of_the_official_set_is_not_official(aptos, monkeypatch):
    rows = "".join(f"{name},{grade}\n" for name, grade in ROWS)
    monkeypatch.setattr(dataset, "OFFICIAL", hashlib.sha256(rows.encode()).hexdigest())
    monkeypatch.setattr(dataset, "MEAN_COLOUR", (25, 90, 40))
    assert load(aptos).origin == "official"
    for path in aptos.rglob("*.png"):
        Image.open(path).convert("L").save(path)
    assert load(aptos).origin == "own"


def test_a_second_photograph_of_an_eye_is_its_twin_and_other_eyes_are_not():
    images = stand_in(50, 224).images[20:]
    retake = np.roll(0.6 * images[0], (6, -9), (0, 1)).astype(np.uint8)
    black = np.zeros((2, 224, 224, 3), np.uint8)
    groups = twins.same_eye_groups(np.concatenate([images, [retake], black]))
    assert groups[-3] == groups[0]
    assert groups[-2] == groups[-1]
    assert len(set(groups)) == len(images) + 1


def test_the_real_set_and_its_originals(real_data, tmp_path):
    data = load(real_data / "aptos")
    assert data.origin == "official"
    assert np.bincount(data.labels).tolist() == [1805, 370, 999, 193, 295]
    found = twins.summary(twins.identical_groups(data.images), data.labels)
    assert list(found.values())[:3] == [123, 251, 30]
    folder = save(tmp_path)
    originals = sorted((real_data / "aptos-originals").glob("*.png"))
    for original, name in zip(originals, ("007", "1e10"), strict=True):
        shutil.copyfile(original, folder / f"train_images/{name}.png")
    for original, image in zip(originals, load(folder).images, strict=False):
        small = data.images[data.files == f"train_images/{original.stem}.jpg"][0]
        assert np.abs(image.astype(int) - small).mean() < 2


def test_a_table_with_patients_is_graded_and_keeps_each_patient_together(aptos):
    random = np.random.default_rng(0)
    for path in aptos.rglob("*.png"):
        Image.fromarray(random.integers(256, size=(32, 32, 3), dtype=np.uint8)).save(path)
    rows = [(name, grade, f"p{number // 2}") for number, (name, grade) in enumerate(ROWS)]
    (aptos / "train.csv").write_text(table("id_code,diagnosis,patient", "{},{},{}", rows))
    data = load(aptos)
    assert data.classes == GRADES
    assert data.labels.tolist() == [grade for _, grade in ROWS]
    groups = group_images(data, twins.identical_groups)
    assert (groups[::2] == groups[1::2]).all()
    assert len(set(groups)) == 25
