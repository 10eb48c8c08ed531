"""Metrics of ordered classes, against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, cohen_kappa_score

from secondlook.evaluation.metrics import (
    kappa_gain,
    mean_recall,
    quadratic_kappa,
)
from secondlook.evaluation.per_class import macro_report


def graded(seed, count=300):
    random = np.random.default_rng(seed)
    grades = random.choice(5, count, p=[0.45, 0.1, 0.25, 0.1, 0.1])
    predicted = np.clip(np.round(grades + random.normal(0, 0.8, count)), 0, 4).astype(int)
    return pd.DataFrame({"label": grades, "predicted": predicted, "group": range(count)})


def sklearn_kappa(predictions):
    return 100 * cohen_kappa_score(
        predictions["label"], predictions["predicted"], weights="quadratic"
    )


def test_kappa_and_mean_recall_equal_scikit_learns():
    predictions = graded(0)
    assert quadratic_kappa(predictions).value == pytest.approx(sklearn_kappa(predictions))
    recall = 100 * balanced_accuracy_score(predictions["label"], predictions["predicted"])
    assert mean_recall(predictions).value == pytest.approx(recall)
    assert macro_report(predictions, range(5))["recall"] == pytest.approx(recall)


def test_kappas_interval_covers_the_truth():
    truth = sklearn_kappa(graded(1000, 200_000))
    intervals = [quadratic_kappa(graded(seed, 200)) for seed in range(60)]
    assert 52 <= sum(low <= truth <= high for _, low, high in intervals) < 60


def test_copies_do_not_narrow_an_interval_and_pairing_does():
    predictions = graded(0)
    assert quadratic_kappa(pd.concat([predictions] * 9)) == pytest.approx(
        quadratic_kappa(predictions)
    )
    assert kappa_gain(predictions, predictions[::-1]) == pytest.approx((0, 0, 0), abs=1)
