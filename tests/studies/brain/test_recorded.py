"""The recorded experiments, checked by other means than the code that made them."""

import pytest

from secondlook.evaluation.splits import shuffled_group_folds
from secondlook.runs.experiments.store import all_in
from secondlook.runs.reference import open_reference
from secondlook.studies.brain import patients

REFERENCE = open_reference("brain")


def test_no_recorded_fold_of_patients_parts_a_patient_or_a_twin():
    people, twins = (patients.shipped(name) for name in ("patients", "twins"))
    recorded = [own for own in all_in(REFERENCE.path) if own.experiment.split == "patients"]
    assert len(recorded) >= 10
    for own in recorded:
        tested = own.table("predictions")["file"]
        for known, column in ((people, "patient"), (twins, "twins")):
            assert known["file"].isin(tested).groupby(known[column]).nunique().max() == 1


def test_todays_folds_are_the_recorded_ones():
    (files,) = (
        own.table("files") for own in all_in(REFERENCE.path) if own.path.endswith("full/files/all")
    )
    sound = REFERENCE["predictions"].query("experiment == 'sound'")
    folds = shuffled_group_folds(files["number"].to_numpy(), files["patients"].to_numpy(), 5, 0)
    for number, (_, test) in enumerate(folds, 1):
        assert set(files["file"][test]) == set(sound.query(f"fold == {number}")["file"])


def test_the_headline_scores_follow_from_the_files_own_folders():
    table = REFERENCE["predictions"]
    right = table["predicted"] == table["file"].str.split("/").str[1]
    scores = 100 * right.groupby(table["experiment"]).mean()
    assert table.groupby("experiment")["file"].nunique().tolist() == [394, 3264, 3264]
    assert REFERENCE["best"]["accuracy"][0] == pytest.approx(scores["best"], 1e-5)
    claim = REFERENCE["claims"].query("claim.str.startswith('SSDHR reaches')")["measured"]
    assert claim.tolist() == pytest.approx(
        [REFERENCE["seeds"]["accuracy"].mean(), scores["sound"]], 1e-5
    )
