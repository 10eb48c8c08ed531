"""The patients, the code that recovers them, and the folds that keep them together."""

import shutil

import numpy as np
import pandas as pd
import pytest

from secondlook.studies.brain import data_tables, dataset, matching, patients
from secondlook.studies.brain.standin import stand_in


def test_chengs_own_files_give_patients_and_boxes(tmp_path):
    h5py = pytest.importorskip("h5py")
    data = stand_in(8, 128)
    mask = np.zeros((128, 128), np.uint8)
    mask[32:96, 16:48] = 1
    for number, (row, patient) in enumerate([(2, "MR01"), (5, "MR01B")], 1):
        with h5py.File(tmp_path / f"{number}.mat", "w") as file:
            file["cjdata/image"] = 9 * data.grey[row].astype(np.int16).T
            file["cjdata/tumorMask"] = mask.T
            file["cjdata/PID"] = np.array([[ord(letter)] for letter in patient], np.uint16)
            file["cjdata/label"] = [[float(number)]]
    found = matching.find_patients(data, *matching.read_slices(tmp_path))
    assert found.drop(columns="digest").to_numpy().tolist() == [
        [data.files[2], 1, "MR01", "meningioma", 0.25, 0.5, 0.25, 0.5],
        [data.files[5], 2, "MR01", "glioma", 0.25, 0.5, 0.25, 0.5],
    ]


def test_the_shipped_table_is_what_the_code_makes_and_what_the_source_says(real_data):
    data = dataset.load(real_data / "brain")
    made = matching.find_patients(data, *matching.read_slices(real_data / "figshare"))
    pd.testing.assert_frame_equal(made.reset_index(drop=True), patients.shipped("patients"))

    files = patients.describe_files(data)
    assert (files["patient"].count(), files["patient"].nunique()) == (2345, 202)
    assert (files["no_look_alike"].sum(), files["no_twin"].sum()) == (135, 121)
    wrong = data_tables.mislabelled(files)
    assert (len(wrong), wrong["in_test_folder"].sum(), wrong["patient"].nunique()) == (14, 10, 2)


def test_renamed_files_of_the_set_keep_their_patients(real_data, tmp_path):
    known = patients.shipped("patients").query("file.str.startswith('Training')")
    some = known.groupby("patient").head(2).query("source_label != 'pituitary'")
    some = some.groupby("source_label").head(20)
    for number, own in enumerate(some.itertuples()):
        (folder := tmp_path / own.source_label).mkdir(exist_ok=True)
        shutil.copy(real_data / "brain" / own.file, folder / f"scan{number:02}.jpg")
    files = patients.describe_files(dataset.load(tmp_path))
    assert sorted(files["patient"]) == sorted(some["patient"])
    assert files.groupby("patient")["patients"].nunique().max() == 1
    assert files["patients"].nunique() < files["twins"].nunique()


def test_crossings_worked_by_hand():
    files = pd.DataFrame({"file": [*"abcd"], "twins": [0, 0, 1, 2], "patient": [*"xxx", None]})
    tested = pd.DataFrame({"file": [*"abcd", "a"], "fold": [1, 1, 2, 2, 1]})
    table = data_tables.crossings(files, tested.assign(split=[*4 * ["twins"], "official"]))
    assert table.to_numpy().tolist() == [["twins", 0, 100], ["official folders", 100, 100]]
