"""Metrics of each class, against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from secondlook.evaluation import per_class
from secondlook.evaluation.predictions import make_predictions, probabilities

CLASSES = list("abcd")


@pytest.fixture(scope="module")
def predictions():
    random = np.random.default_rng(0)
    labels = random.choice(4, 150, p=[0.4, 0.3, 0.2, 0.1])
    # Whole numbers, so that scores tie.
    votes = random.integers(1, 6, (150, 4)) + 2 * np.eye(4)[labels]
    return make_predictions(
        np.arange(150), labels, np.arange(150), votes / votes.sum(1, keepdims=True)
    )


def measured(predictions):
    return per_class.class_metrics(predictions, CLASSES).set_index(["scope", "metric"])


@pytest.mark.parametrize("average", ["macro", "micro", "weighted", None])
def test_every_metric_equals_scikit_learns(predictions, average):
    truth, called = predictions["label"], predictions["predicted"]
    *expected, _ = metrics.precision_recall_fscore_support(truth, called, average=average)
    expected.append(
        metrics.roc_auc_score(np.eye(4)[truth], probabilities(predictions), average=average)
    )
    ours = measured(predictions)["value"].unstack().loc[average or CLASSES]
    np.testing.assert_allclose(ours[["precision", "recall", "f1", "auc"]].T / 100, expected)


def test_kappa_and_specificity(predictions):
    truth, called, ours = predictions["label"], predictions["predicted"], measured(predictions)
    value = ours["value"] / 100
    assert value["overall", "kappa"] == pytest.approx(metrics.cohen_kappa_score(truth, called))
    assert value["b", "specificity"] == pytest.approx(metrics.recall_score(truth != 1, called != 1))
    assert ((ours["low"] < ours["value"]) & (ours["value"] < ours["high"])).all()


def test_copies_of_the_test_images_do_not_narrow_an_interval(predictions):
    pd.testing.assert_frame_equal(measured(pd.concat(3 * [predictions])), measured(predictions))


def test_a_class_with_no_test_image_is_left_out_of_the_averages(predictions):
    ours = measured(predictions[predictions["label"] < 3])["value"]
    assert np.isnan(ours["d", "recall"])
    assert ours["macro", "recall"] == pytest.approx(np.mean([ours[c, "recall"] for c in "abc"]))


def test_a_precision_recall_curve_worked_by_hand():
    first = np.array([0.9, 0.8, 0.7, 0.1])
    rows = np.arange(4)
    predictions = make_predictions(rows, rows % 2, rows, np.column_stack([first, 1 - first]))
    curve = per_class.precision_recall(predictions, "ab").set_index(["class", "recall"])[
        "precision"
    ]
    assert [curve["a", 50], curve["a", 100]] == pytest.approx([100, 200 / 3])
