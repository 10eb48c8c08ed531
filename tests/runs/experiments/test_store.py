"""An experiment's folder, and which recorded experiments a page reads."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from secondlook.errors import InputError
from secondlook.evaluation.predictions import probabilities, with_names, with_numbers
from secondlook.runs.experiments import recorded, recording, store
from secondlook.runs.experiments.plan import experiments_in, named
from secondlook.runs.experiments.results import Results
from secondlook.runs.experiments.store import Finished, Outcome
from secondlook.studies import STUDIES

BRAIN = STUDIES["brain"]


def planned(profile, topic="SSDHR"):
    return BRAIN.settings.resolve({"profile": profile}).plan()[topic].experiments


def finished(experiment, profile="full", rows=(1, 2), **more):
    about = {"profile": profile, "data": {"origin": "official"}, "edited": False} | more
    outcome = Outcome({"scores": pd.DataFrame({"value": [1]})}, (np.array(rows),))
    return Finished.of(experiment, outcome, about)


@pytest.fixture
def results(tmp_path, monkeypatch):
    monkeypatch.setattr(recorded, "RESULTS", tmp_path)
    return tmp_path / "brain"


def test_any_names_of_classes_and_files_come_back_as_they_were(tmp_path):
    classes, names = ["007", "-", "NA", "=1+1"], pd.Series(["1", "@a.png", "b,c.png", "é\n.png"])
    chances = np.eye(4)[::-1] * 0.6 + 0.1
    table = with_names(names, pd.Series(range(4)), pd.Series(range(4)), 1, chances, classes)
    experiment = planned("full")[0]
    Finished.of(experiment, Outcome({"predictions": table}), {"profile": "full"}).save(tmp_path)
    back = with_numbers(store.find(tmp_path, "full", experiment).table("predictions"), classes)
    assert back["file"].tolist() == names.tolist()
    assert (back["label"].tolist(), back["predicted"].tolist()) == ([0, 1, 2, 3], [3, 2, 1, 0])
    assert probabilities(back) == pytest.approx(chances)
    assert store.find(tmp_path, "full", replace(experiment, settings={"epochs": 1})) is None


@pytest.mark.parametrize("profile", ["smoke", "quick", "full", "paper"])
def test_no_two_experiments_share_a_name(profile):
    every = experiments_in(BRAIN.settings.resolve({"profile": profile}).plan())
    assert len({own.name for own in every}) == len(every)


def test_experiments_are_chosen_by_name():
    every = experiments_in(BRAIN.settings.resolve({"profile": "full"}).plan())
    assert len(named(every, ["SSDHR"])) == 3 + 3 * 5
    assert len(named(every, ["*-contest", "ssdhr-contest"])) == 10
    assert [
        own.fold for own in named(every, ["best/patients-fold2*", "best/patients-fold4-seed3"])
    ] == [2, 4]


def test_only_what_is_not_recorded_is_missing(results):
    first, *rest = planned("full")
    recording.add_experiments(BRAIN, [finished(first)], replace=False)
    given = {"profile": "full", "experiments": "ssdhr", "missing": "true"}
    assert recorded.chosen(BRAIN.settings.resolve(given)) == rest


def test_a_model_counts_on_a_split_only_with_all_its_folds():
    part = BRAIN.settings.resolve({"profile": "full"}).plan()["SSDHR"]
    found = {own: finished(own) for own in part.experiments[:7]}
    assert Results.of(part, found).table("scores")["split"].tolist() == 3 * ["official"]


def test_the_papers_size_is_read_once_it_covers_the_full_one_and_never_mixed_with_it(results):
    def read():
        part, found = recorded.read_part(BRAIN.settings, "SSDHR")
        return part.fidelity, [own.settings["size"] for own in found]

    recording.add_experiments(BRAIN, [finished(own) for own in planned("full")[:2]], False)
    first, second = (finished(own, "paper") for own in planned("paper")[:2])
    recording.add_experiments(BRAIN, [first], False)
    assert read() == ("scaled down", [128, 128])
    recording.add_experiments(BRAIN, [second], False)
    assert read() == ("paper's scale", [224, 224])


@pytest.mark.parametrize(
    ("unfit", "message"),
    [
        (finished(planned("quick")[0], "quick"), "neither a full nor a paper"),
        (finished(planned("paper")[1]), "other settings"),
        (finished(planned("full")[1], edited=True), "edited"),
        (finished(planned("full")[1], data={"origin": "own"}), "paper's data"),
        (finished(planned("full")[1], rows=(2, 3)), "another split"),
    ],
)
def test_an_unfit_experiment_is_refused_and_nothing_is_recorded(results, snapshot, unfit, message):
    recording.add_experiments(BRAIN, [finished(planned("full")[0])], False)
    before = snapshot(results)
    with pytest.raises(InputError, match=message):
        recording.add_experiments(BRAIN, [finished(planned("full")[2]), unfit], False)
    assert snapshot(results) == before


def test_a_changed_plan_blocks_no_recording_and_its_leftovers_can_be_removed(results):
    finished(replace(planned("full")[0], settings={"epochs": 1})).save(results)
    recording.add_experiments(BRAIN, [finished(planned("full")[1])], False)
    assert len(recording.remove_unplanned(BRAIN)) == 1
    assert [own.experiment for own in store.all_in(results)] == [planned("full")[1]]


def test_weights_that_are_too_large_to_record_are_not_kept():
    for side, is_kept in [(1500, True), (1600, False)]:
        outcome = Outcome({}, weights={"kernel": np.ones((side, side), np.float32)})
        assert bool(Finished.of(planned("paper")[0], outcome, {}).weights()) == is_kept


@pytest.mark.parametrize(
    ("given", "message"),
    [({}, "holds a limited run"), ({"experiments": "ssdhr", "epochs": 3}, "with other settings")],
)
def test_no_run_replaces_experiments_that_are_not_recorded_yet(tmp_path, given, message):
    finished(planned("full")[0]).save(tmp_path)
    settings = BRAIN.settings.resolve({"profile": "full", "out_dir": tmp_path, **given})
    with pytest.raises(InputError, match=message):
        recorded.check_out_dir(settings)


def test_other_settings_get_another_folder_by_default():
    changes = [{}, {"profile": "quick"}, {"epochs": 3}, {"epochs": 4}, {"seed": 1}]
    given = [{"profile": "full", "experiments": "best"} | change for change in changes]
    folders = [BRAIN.settings.resolve(own).out_dir.name for own in given]
    assert (folders[0], len(set(folders))) == ("brain-full-experiments", 5)


def test_a_recorded_experiment_is_replaced_only_when_asked(results):
    experiment = planned("full")[0]
    for seconds, is_asked, kept in [(1, False, 1), (2, False, 1), (3, True, 3)]:
        recording.add_experiments(BRAIN, [finished(experiment, seconds=seconds)], is_asked)
        assert store.find(results, "full", experiment).record["seconds"] == kept
