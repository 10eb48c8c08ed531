"""A user's folders and label tables, as people have them."""

import unicodedata

import pytest

from secondlook.errors import InputError
from secondlook.own.catalogue import catalogue
from secondlook.own.tables import Hints

ROWS = [("007", "cat"), ("7", "dog"), ("1e10", "cat"), ("café 1", "dog"), ("NA", "None")]


def make(folder, *files):
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()
    return folder


def labels(folder, **hints):
    found = catalogue(folder, Hints(**hints))
    stems = (unicodedata.normalize("NFC", path.stem) for path in found.paths)
    return dict(zip(stems, (found.classes[label] for label in found.labels), strict=True))


def table(header="file,label", row="{}.JPG,{}", rows=ROWS, end="\n"):
    return end.join([header, *(row.format(*values) for values in rows)]) + end


@pytest.fixture
def flat(tmp_path):
    # A Mac stores an accent as a second character.
    return make(tmp_path, *(unicodedata.normalize("NFD", f"top/img/{n}.JPG") for n, _ in ROWS))


@pytest.mark.parametrize(
    ("places", "sides"),
    [
        (["{c}", "{c}"], ["", ""]),
        (["unzipped/set/{c}", "unzipped/set/{c}/deeper"], ["", ""]),
        (["top/Training/{c}", "top/Testing/{c}"], ["train", "test"]),
        (["seg_train/seg_train/{c}", "seg_val/seg_val/{c}"], ["train", "validation"]),
        (["{c}/train", "{c}/test_set"], ["train", "test"]),
    ],
)
def test_a_folder_for_each_class(tmp_path, places, sides):
    files = {
        f"{place.format(c=name)}/{name}{number}.png": side
        for name in ("bus", "train")
        for number, (place, side) in enumerate(zip(places, sides, strict=True))
    }
    clutter = ".DS_Store bus/._x.jpg __MACOSX/bus/a.png bus/Thumbs.db .ipynb_checkpoints/a.png"
    found = catalogue(make(tmp_path, *files, *clutter.split()))
    assert labels(tmp_path) == {"bus0": "bus", "bus1": "bus", "train0": "train", "train1": "train"}
    assert dict(zip(found.files, found.sides, strict=True)) == files
    assert not found.notes


def test_classes_are_in_natural_order_whatever_their_letter_case(tmp_path):
    files = "train/g10/a.png train/G2/b.png train/G2/c.png test/g2/d.png test/g10/e.png notes.txt"
    found = catalogue(make(tmp_path, *files.split()))
    assert found.classes == ("G2", "g10")
    assert "notes.txt" in found.notes[0]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ("a/1.png b/2.png stray.png", r"no label: stray\.png"),
        ("a/1.png b/2.png b/3.HEIC", r"Convert .*3\.HEIC"),
        ("x/a/1.png x/b/2.png y/a/3.png y/b/4.png", "x, y each hold a, b"),
        ("train/a/1.png train/b/2.png pred/3.png", "nor for testing: pred"),
        ("train/a/1.png train/b/2.png test/3.png", r"no label: test/3\.png"),
        ("1.png 2.png labels.xlsx", "Save the table as CSV"),
        ("notes.txt", "no images"),
    ],
)
def test_a_folder_that_cannot_be_understood_is_explained(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        catalogue(make(tmp_path, *files.split()))


def test_too_many_images_are_refused_unread(flat):
    with pytest.raises(InputError, match="5 images; the limit is 4"):
        catalogue(flat, most=4)


@pytest.mark.parametrize(
    "text",
    [
        table(),
        "\ufeff" + table("Image ID;CLASS", "{};{}", end="\r\n"),
        table("My pets, 2026\n\nfilename\tlabel", "img/{}.jpg\t{}\n\t"),
        table("Species, name and photo;;\nfile;label;", "{};{};"),
        table('"",label,id,age', '0,"{1}",C:\\data\\top\\img\\{0}.png,3'),
        table("id,picture,kind of pet,", "7,{},{},"),
        table("specimen,Label", "{}, {} ", [*ROWS, ("007", "CAT")]),
    ],
    ids=["clean", "Excel", "title", "title with a comma", "paths", "row numbers", "repeat"],
)
def test_a_table_as_people_save_it_gives_the_same_labels(flat, text):
    (flat / "top" / "My Labels.CSV").write_bytes(text.encode())
    assert labels(flat) == dict(ROWS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table(rows=[("gone", "cat"), *ROWS]), r"not there: gone\.JPG"),
        (table(rows=ROWS[1:]), r"no label: top/img/007\.JPG"),
        (table(rows=[*ROWS, ("7", "cat")]), r"one label: top/img/7\.JPG \(dog and cat\)"),
        (table(rows=[*ROWS[1:], ("007", "")]), "no label to 007"),
        (table("file,colour,kind", "{},red,{}"), "any of colour, kind"),
        (table("", "{}.JPG,{}"), "needs a header"),
        (table().encode("utf-16"), "UTF-8"),
        (table().encode("cp1252"), "UTF-8"),
    ],
)
def test_a_bad_table_is_explained(flat, content, message):
    (flat / "labels.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError, match=message):
        catalogue(flat)


def test_hints_name_the_table_and_its_columns(flat):
    (path := flat / "labels.csv").write_text(table("file,colour,kind,who", "{},red,{},x"), "utf-8")
    hints = {"labels": path, "label_column": "Kind", "group_column": "who"}
    assert labels(flat / "top", **hints) == dict(ROWS)
    assert len(set(catalogue(flat, Hints(**hints)).patients)) == 1


def test_patients_beside_class_folders(tmp_path):
    make(tmp_path, "a/1.png", "a/2.png", "b/3.png", "b/4.png", "b/5.png", "b/6.png")
    (tmp_path / "who.csv").write_text("image,Patient ID\n1,P1\n3,p1\n2,01\n4,1\n5,\n")
    found = catalogue(tmp_path)
    assert (found.classes, found.patients.tolist()) == (("a", "b"), [0, 1, 0, 2, 3, 4])


def test_a_table_for_each_side_may_reuse_names(tmp_path):
    make(tmp_path, "train/1.png", "train/2.png", "test/1.png")
    (tmp_path / "train.csv").write_text("id,label\n1,a\n2,b\n")
    (tmp_path / "test.csv").write_text("id,label\n1,b\n")
    assert catalogue(tmp_path).labels.tolist() == [1, 0, 1]
    (tmp_path / "test.csv").rename(tmp_path / "more.csv")
    with pytest.raises(InputError, match="more than one image: 1"):
        catalogue(tmp_path)
