"""Patients from the names of folders and files."""

import pytest

from secondlook.data.catalogue import catalogue


def listed(folder, files):
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()
    return catalogue(folder)


def groups(found):
    return dict(zip(found.files, found.patients, strict=True))


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        ("a/patient_07/1.png", "b/Patient 7/1.png", "b/patient_70/1.png"),
        ("a/patient00001/study1/v.jpg", "a/patient00001/study2/v.jpg", "b/patient2/study1/v.jpg"),
        ("a/subject12_slice3.png", "b/mri_subject12_slice4.png", "b/subject13_slice3.png"),
        ("a/sub-01/ses-1/x.png", "a/sub-01_T1w.png", "b/sub-02/ses-1/x.png"),
        ("a/P007/1.png", "a/P007_left.png", "b/P008/1.png"),
        ("a/person1_virus_6.jpeg", "a/person1_virus_7.jpeg", "b/person2_virus_6.jpeg"),
        ("a/PatientID-A12_1.png", "a/patient_a012_2.png", "b/patient_B12_1.png"),
        ("a/patient_3fa9c2/1.png", "a/patient_3fa9c2/2.png", "b/patient_3b0e11/1.png"),
        ("a/case_003/1.png", "a/case_003/2.png", "b/case_004/1.png"),
        ("a/p10/p10000032/1.png", "a/p10/p10000032/2.png", "b/p10/p10000764/1.png"),
        ("train/a/patient_1/1.png", "test/a/patient_1/2.png", "train/b/patient_2/1.png"),
        ("patient_1/a/1.png", "patient_1/b/2.png", "patient_2/b/1.png"),
        ("sub-1/ses-1/a/1.png", "sub-1/ses-2/b/2.png", "sub-2/ses-1/b/1.png"),
        ("subject1/a/patient2_1.png", "subject1/a/patient2_2.png", "subject1/b/patient3_1.png"),
    ],
)
def test_names_give_patients(tmp_path, one, same, other):
    found = listed(tmp_path, [one, same, other])
    assert groups(found)[one] == groups(found)[same] != groups(found)[other]
    assert (found.classes, found.patients_from) == (("a", "b"), ("names",))
    assert found.notes[-1] == "Found 2 patients, from names."


@pytest.mark.parametrize(
    "name",
    [
        *("img_00{}", "outpatient_{}", "out-patient {}", "patients_{}", "subjective{}", "p{}"),
        *("P101000{}", "phone_case_{}", "pt{}", "sub{}/x", "step_0{}_x", "patient_photo_{}"),
        "patient_x-ray_{}",
    ],
)
def test_other_names_give_none(tmp_path, name):
    files = [f"{c}/{name.format(n)}.png" for c, n in [("a", 1), ("a", 2), ("b", 1), ("b", 3)]]
    found = listed(tmp_path, files)
    assert (found.patients.tolist(), found.patients_from) == ([0, 1, 2, 3], ())
    assert "No patients are known" in found.notes[-1]


def test_a_file_named_after_its_class_is_no_patient(tmp_path):
    files = [f"{side}/{c}/{c}_1.png" for side in ("train", "test") for c in ("person", "car")]
    assert not listed(tmp_path, files).patients_from


@pytest.mark.parametrize("word", ["case_", "subject", "person "])
def test_cases_and_people_may_be_the_classes(tmp_path, word):
    found = listed(tmp_path, [f"{word}{n}/{i}.png" for n in (1, 2) for i in (1, 2)])
    assert (found.classes, found.patients_from) == ((f"{word}1", f"{word}2"), ())


@pytest.mark.parametrize("inner", ["{}", "study{}/x", "2020-01-0{}/x"])
def test_patients_and_their_visits_are_not_classes(tmp_path, inner):
    files = [f"patient_{n}/{inner.format(i)}.png" for n in (1, 2) for i in (1, 2)]
    found = listed(tmp_path, files)
    assert (found.classes, found.patients.tolist()) == (("",), [0, 0, 1, 1])


def test_numbers_that_start_again_in_each_class_are_joined(tmp_path):
    found = listed(tmp_path, [f"{c}/patient_{n}/1.png" for c in "ab" for n in (1, 2)])
    assert (found.classes, found.patients.tolist()) == (("a", "b"), [0, 1, 0, 1])


def test_names_and_a_table_are_joined(tmp_path):
    (tmp_path / "t.csv").write_text("file,breed,patient\n1,a,\n2,a,x\n3,b,x\n4,b,\n5,b,\n")
    files = [f"patient_{n}/{i}.png" for i, n in enumerate([1, 1, 2, 3], 1)]
    found = listed(tmp_path, [*files, "unsorted/5.png"])
    assert (found.patients.tolist(), found.patients_from) == ([0, 0, 0, 1, 2], ("a table", "names"))
    assert "None is known for 1 of the 5 images" in found.notes[-1]
