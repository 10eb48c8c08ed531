"""The brain chapter's metrics against scikit-learn's, and the check of the paper's tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from secondlook.evaluation import per_class
from secondlook.evaluation.predictions import make_predictions, probabilities
from secondlook.studies.brain import origins, published

CLASSES = list("abcd")


@pytest.fixture(scope="module")
def trials():
    random = np.random.default_rng(0)
    labels = random.choice(4, 150, p=[0.4, 0.3, 0.2, 0.1])
    # Whole numbers, so that scores tie.
    votes = random.integers(1, 6, (150, 4)) + 2 * np.eye(4)[labels]
    return make_predictions(
        np.arange(150), labels, np.arange(150), votes / votes.sum(1, keepdims=True)
    )


def measured(trials):
    return per_class.measure(trials, CLASSES).set_index(["scope", "metric"])


@pytest.mark.parametrize("average", [*per_class.AVERAGES, None])
def test_every_metric_equals_scikit_learns(trials, average):
    truth, called = trials["label"], trials["predicted"]
    *expected, _ = metrics.precision_recall_fscore_support(truth, called, average=average)
    expected.append(metrics.roc_auc_score(np.eye(4)[truth], probabilities(trials), average=average))
    ours = measured(trials)["value"].unstack().loc[average or CLASSES]
    np.testing.assert_allclose(ours[["precision", "recall", "f1", "auc"]].T / 100, expected)


def test_kappa_and_specificity(trials):
    truth, called, ours = trials["label"], trials["predicted"], measured(trials)
    value = ours["value"] / 100
    assert value["overall", "kappa"] == pytest.approx(metrics.cohen_kappa_score(truth, called))
    assert value["b", "specificity"] == pytest.approx(metrics.recall_score(truth != 1, called != 1))
    assert ((ours["low"] < ours["value"]) & (ours["value"] < ours["high"])).all()


def test_copies_of_the_test_images_do_not_narrow_an_interval(trials):
    pd.testing.assert_frame_equal(measured(pd.concat(3 * [trials])), measured(trials))


def test_a_class_with_no_test_image_is_left_out_of_the_averages(trials):
    ours = measured(trials[trials["label"] < 3])["value"]
    assert np.isnan(ours["d", "recall"])
    assert ours["macro", "recall"] == pytest.approx(np.mean([ours[c, "recall"] for c in "abc"]))


def test_a_precision_recall_curve_worked_by_hand():
    first = np.array([0.9, 0.8, 0.7, 0.1])
    rows = np.arange(4)
    trials = make_predictions(rows, rows % 2, rows, np.column_stack([first, 1 - first]))
    curve = per_class.precision_recall(trials, "ab").set_index(["class", "recall"])["precision"]
    assert [curve["a", 50], curve["a", 100]] == pytest.approx([100, 200 / 3])


def test_the_check_finds_the_papers_impossible_rows_and_spares_sound_ones():
    found = set(published.check()[["table", "metric", "model"]].itertuples(index=False, name=None))
    assert (3, "recall", "LeNet-5") in found
    assert (3, "recall", "SSDHR") in found
    table = published.table(1)
    above_both = table.index[table["f1"] > table[["precision", "recall"]].max(axis=1) + 1]
    assert len(above_both)
    assert {(1, "f1", model) for model in above_both} <= found
    assert (1, "f1", "Inception-ResNet-v2") not in found


def test_clues_to_the_source_worked_by_hand():
    grey = np.zeros((2, 10, 10), np.uint8)
    grey[0, 2:7, 1:5] = 100
    clues = origins.clues(grey, np.array([[512, 512], [512, 300]]))
    assert clues.to_numpy().tolist() == [[100, 20, 100], [0, 100, 0]]
