"""A user's folders and label tables, as people have them."""

import sys
import unicodedata

import pytest

from secondlook.data.catalogue import UNLABELLED, catalogue
from secondlook.data.labels.classes import near_duplicate_names
from secondlook.data.labels.roles import Hints
from secondlook.errors import InputError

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
        (["{c}_train", "{c}_test"], ["train", "test"]),
        (["train_val/{c}", "eval/{c}"], ["train", "test"]),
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
    assert "Not read" not in str(found.notes)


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
        catalogue(make(tmp_path, *files.split())).require_labels()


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
        table(rows=ROWS[:2]) + table(rows=ROWS[2:]),
    ],
    ids=["clean", "Excel", "title", "comma in title", "paths", "row numbers", "repeat", "joined"],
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
        (table(rows=[*ROWS[1:], ("007", "")]), r"no label: top/img/007\.JPG"),
        (table("file,colour,kind", "{},red,{}"), "any of colour, kind"),
        (table("", "{}.JPG,{}"), "needs a header"),
        (table().encode("utf-16"), "UTF-8"),
        (table().encode("cp1252"), "UTF-8"),
    ],
)
def test_a_bad_table_is_explained(flat, content, message):
    (flat / "labels.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError, match=message):
        catalogue(flat).require_labels()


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


def written(folder, **tables):
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text(text.replace(" ", "\n"))
    return folder


@pytest.fixture
def numbered(tmp_path):
    return make(tmp_path, "1.png", "2.png", "3.png")


LABELLED = "file,label 1,a 2,b 3,b"


@pytest.mark.parametrize(
    "tables",
    [
        {"t": "id,specimen,label 1,3.png,b 2,1.png,a 3,2.png,b"},
        {"t": "id,specimen,label 1,3,b 2,1,a 3,2,b"},
        {"t": "id,label,age 3,b,1 1,a,1 2,b,2"},
        {"t": "file,label 1,0 2,1 3,1.0"},
        {"t": LABELLED, "sample_submission": "file,label 1,b 2,b 3,b"},
        {"t": LABELLED, "ages": "file,age 1,30 2,30 3,40 4,50"},
        {"t": "file,kind 1,a 2,b 3,b", "out": "file,predicted,confidence 1.png,b,0.9"},
    ],
)
def test_other_columns_and_tables_do_not_change_the_labels(numbered, tables):
    assert catalogue(written(numbered, **tables)).labels.tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    "tables",
    [
        {"t": "file,label,set 1,a,Train 2,b,testing 3,b,train"},
        {"t": LABELLED, "train": "file 1 3", "test": "file 2"},
        {"t": LABELLED, "test": "file 2"},
    ],
)
def test_tables_make_a_split(numbered, tables):
    assert catalogue(written(numbered, **tables)).sides.tolist() == ["train", "test", "train"]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"train": LABELLED, "test": "file,label 2,b"}, r"two sides of the split: 2\.png"),
        ({"t": "file,label,set 1,a,train 2,b,test 3,b,"}, "train, val or test for 3"),
        ({"t": LABELLED, "train": "file 1", "test": "file 2"}, r"no side of the split: 3\.png"),
        ({"t": "left,right,label 1.png,2.png,a 2.png,3.png,b"}, "left, right name different"),
    ],
)
def test_tables_that_contradict_themselves_are_explained(numbered, tables, message):
    with pytest.raises(InputError, match=message):
        catalogue(written(numbered, **tables))


def test_a_patient_is_known_across_tables(tmp_path):
    make(tmp_path, "1.png", "2.png", "3.png", "4.png")
    train, test = "file,label,patient_id 1,a,7 2,b,NA", "file,label,Subject 3,a,7.0 4,b,NA"
    assert catalogue(written(tmp_path, train=train, test=test)).patients.tolist() == [0, 1, 0, 2]


def test_a_table_labels_images_that_are_stored_in_parts(tmp_path):
    make(tmp_path, "part1/1.png", "part1/2.png", "part2/3.png")
    assert catalogue(written(tmp_path, t="file,breed 1,a 2,b 3,b")).classes == ("a", "b")


def test_a_whole_path_is_never_ambiguous(tmp_path):
    make(tmp_path, "1.png", "more/1.png")
    assert catalogue(written(tmp_path, t="file,label 1.png,b more/1,a")).labels.tolist() == [1, 0]


def test_an_empty_class_folder_is_named_and_a_looping_link_refused(tmp_path):
    (make(tmp_path, "a/1.png", "b/2.png") / "c").mkdir()
    assert catalogue(tmp_path).notes[0] == "These folders hold no images: c."
    (tmp_path / "c" / "up").symlink_to(tmp_path)
    with pytest.raises(InputError, match="up is a link that leads back to a folder that holds it"):
        catalogue(tmp_path)


def test_links_that_lead_to_each_other_are_refused(tmp_path):
    make(tmp_path, "cat/1.png", "dog/2.png")
    (tmp_path / "cat/linked").symlink_to("../dog")
    (tmp_path / "dog/linked").symlink_to("../cat")
    with pytest.raises(InputError, match="linked is a link"):
        catalogue(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids such names")
@pytest.mark.parametrize("mark", ["\r", "\n", "\u2028"])
def test_a_line_break_in_a_name_is_kept(tmp_path, mark):
    make(tmp_path, name := f"a{mark}b.png", "c.png")
    (tmp_path / "t.csv").write_bytes(f'file,label\n"{name}",cat\nc.png,dog\n'.encode())
    assert by_file(tmp_path) == {name: "cat", "c.png": "dog"}


def by_file(folder):
    """Each file's class, or None."""
    found = catalogue(folder)
    names = (None if label == UNLABELLED else found.classes[label] for label in found.labels)
    return dict(zip(found.files, names, strict=True))


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("train", "test"),
        ("train/train", "test/test"),
        ("train/train", "test1"),
        ("set/train/images", "set/test"),
        ("train", "test/images"),
        ("train", "test/unknown"),
    ],
)
def test_a_test_side_with_no_labels_is_listed_but_not_learnt_from(tmp_path, train, test):
    files = {f"{train}/cat/1.png": "cat", f"{train}/dog/2.png": "dog", f"{test}/3.png": None}
    assert by_file(make(tmp_path, *files)) == files
    usable = catalogue(tmp_path).require_classes(1)
    assert (usable.labels.tolist(), usable.classes) == ([0, 1], ("cat", "dog"))
    assert "test images have no labels" in usable.notes[-1]


def test_unknown_is_a_class_if_training_has_it(tmp_path):
    make(tmp_path, "train/cat/1.png", "train/unknown/2.png", "test/unknown/3.png")
    assert by_file(tmp_path)["test/unknown/3.png"] == "unknown"


@pytest.mark.parametrize("loose", ["test/4.png", "train/4.png"])
def test_other_missing_labels_stop_training(tmp_path, loose):
    found = catalogue(make(tmp_path, "train/a/1.png", "train/b/2.png", "test/a/3.png", loose))
    with pytest.raises(InputError, match=f"no label: {loose}"):
        found.require_classes(1)


@pytest.mark.parametrize(
    "text",
    ["ImageId,Class 3,Cat 4,dog", "file,pet,age 3,cat,1 4,dog,2", "file,cat,dog 3,1,0 4,0,1"],
)
def test_folders_label_one_side_and_a_table_another(tmp_path, text):
    make(
        tmp_path, "train/cat/0.png", "train/cat/1.png", "train/dog/2.png", "val/3.png", "val/4.png"
    )
    found = catalogue(written(tmp_path, val=text))
    assert (found.classes, found.labels.tolist()) == (("cat", "dog"), [0, 0, 1, 0, 1])


def test_folders_are_not_added_to_a_table_that_names_its_classes_otherwise(tmp_path):
    make(tmp_path, "train/cat/1.png", "train/dog/2.png", "val/3.png", "val/4.png")
    found = catalogue(written(tmp_path, val="file,label 3,0 4,1"))
    assert found.labels.tolist() == [UNLABELLED, UNLABELLED, 0, 1]
    assert "no table has such labels: cat, dog" in str(found.notes)


@pytest.mark.parametrize(
    "text",
    [
        "file,Cat,person 1,1,0 2,0,1 3,0,0",
        "file,Cat,person,owl 1,1.0,0.0,0.0 2,0.0,1.0,0.0 3,0.0,0.0,0.0",
        "file;Cat;person 1;TRUE;FALSE 2;FALSE;TRUE 3;FALSE;FALSE",
        "file,Cat,person 1,1.00e+00,0.00e+00 2,0E+00,1E+00 3,NA,#N/A",
        "file,Cat,person 1,x, 2,,x 3,,",
        "file,age,Cat,person,Unlabeled 1,31,1,0,0 2,45,0,1,0 3,52,0,0,1",
    ],
)
def test_a_column_for_each_class(numbered, text):
    found = catalogue(written(numbered, t=text))
    assert (found.classes, found.labels.tolist()) == (("Cat", "person"), [0, 1, UNLABELLED])
    assert not found.patients_from


def test_each_side_may_have_its_own_class_columns(tmp_path):
    files = {
        "train/1.jpg": "cat",
        "train/2.jpg": "target",
        "valid/1.jpg": "owl",
        "test/1.jpg": "cat",
    }
    make(tmp_path, *files)
    written(tmp_path / "train", _classes="filename,cat,target 1.jpg,1,0 2.jpg,0,1")
    written(tmp_path / "valid", _classes="filename,owl,cat 1.jpg,1,0")
    written(tmp_path / "test", _classes="filename,cat 1.jpg,1")
    assert by_file(tmp_path) == files


def test_columns_of_yes_and_no_do_not_replace_other_labels(tmp_path):
    make(tmp_path, "a/1.png", "a/2.png", "b/3.png", "b/4.png")
    written(tmp_path, sex="file,male,female 1,1,0 2,0,1 3,1,0 4,0,1")
    assert catalogue(tmp_path).classes == ("a", "b")
    assert catalogue(written(tmp_path, t="file,label 1,c 2,c 3,d 4,d")).classes == ("c", "d")


def test_a_table_that_could_be_read_two_ways_is_refused(tmp_path):
    make(tmp_path, "1.png", "2.png", "3.png", "4.png")
    with pytest.raises(InputError, match="more than one of cat, dog for 2"):
        catalogue(written(tmp_path, t="file,cat,dog 1,1,0 2,1,1 3,0,1 4,0,1"))
    assert catalogue(tmp_path, Hints(label_column="cat")).labels.tolist() == [1, 1, 0, 0]
    with pytest.raises(InputError, match="any of breed, female, male"):
        catalogue(written(tmp_path, t="file,breed,male,female 1,a,1,0 2,a,0,1 3,b,1,0 4,b,0,1"))


@pytest.mark.parametrize(
    "text",
    [
        "file,label 1,nevus 2,carcinoma,basal 3,nevus",
        "file,label, 1,nevus, 2,carcinoma,basal, 3,nevus,",
        "file;label;patient 1;nevus;7 2;carcinoma;basal;8 3;nevus;9",
    ],
)
def test_more_cells_than_headings_are_refused(numbered, text):
    with pytest.raises(InputError, match=r"t\.csv has more cells than headings in line 3\."):
        catalogue(written(numbered, t=text))


@pytest.mark.parametrize(
    "text",
    [
        *(f"file,label 1,0 2,1.0 3,{gap}" for gap in ("", "NA", "nan", "NULL", "None", "?")),
        "file,label 1,FALSE 2,TRUE 3,NA",
        "file,label 1,a 2,b 3,#N/A",
        "file,label,notes 1,a,,, 2,b 3",
        '"","file","label" "1","1.png","a" "2","2.png","b" "3","3.png",NA',
    ],
)
def test_a_missing_label_is_no_class(numbered, text):
    assert catalogue(written(numbered, t=text)).labels.tolist() == [0, 1, UNLABELLED]


def test_na_among_words_is_a_class_with_a_note(numbered):
    found = catalogue(written(numbered, t="file,label 1,EU 2,NA 3,None"))
    assert found.classes == ("EU", "NA", "None")
    assert "Read as a class: NA, None" in str(found.notes)


@pytest.fixture
def case_sensitive(tmp_path):
    if (tmp_path.parent / tmp_path.name.upper()).exists():
        pytest.skip("this disk ignores letter case")
    return tmp_path


def test_folders_side_by_side_are_different_classes(case_sensitive):
    names = ["train/A", "train/a", "train/Cat", "test/a", "test/cat"]
    found = by_file(make(case_sensitive, *(f"{name}/1.png" for name in names)))
    assert [found[f"{name}/1.png"] for name in ("train/A", "train/a", "test/a")] == ["A", "a", "a"]
    assert found["train/Cat/1.png"] == found["test/cat/1.png"]


def test_a_table_may_name_letters_in_both_cases(case_sensitive):
    files = {f"{letter}/1.png": letter for letter in "AaBb"}
    rows = (f"{file},{letter}" for file, letter in files.items())
    assert by_file(written(make(case_sensitive, *files), t=f"file,label {' '.join(rows)}")) == files


@pytest.mark.parametrize(
    "names",
    [
        ("benign", "benign.", "benign ", "be-nign", "Benign", "benign-", "benign\u200b", "'benign"),
        ("no tumor", "no_tumor", "notumor"),
        ("1", "1."),
        ("B+", "B+ "),
    ],
)
def test_names_that_differ_by_a_stray_mark(names):
    assert near_duplicate_names(["other", *names]) == [names]


def test_marks_that_mean_something():
    names = (
        "B+ B- B b AB- AB -1 1 1.5 15 1-5 -100 100 10.5 105 C C# C++ HER2+ HER2- <50 >50 . , कि का"
    )
    assert near_duplicate_names(names.split()) == []
