"""Scores of grades, against scikit-learn and cases worked by hand."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, cohen_kappa_score

from secondlook.evaluation.metrics import accuracy, accuracy_gain
from secondlook.evaluation.predictions import make_predictions
from secondlook.studies.retina import published, referral


def graded(seed, count=300):
    random = np.random.default_rng(seed)
    grades = random.choice(5, count, p=[0.45, 0.1, 0.25, 0.1, 0.1])
    predicted = np.clip(np.round(grades + random.normal(0, 0.8, count)), 0, 4).astype(int)
    return pd.DataFrame({"label": grades, "predicted": predicted, "group": range(count)})


def sklearn_kappa(trials):
    return 100 * cohen_kappa_score(trials["label"], trials["predicted"], weights="quadratic")


def test_kappa_and_mean_recall_equal_scikit_learns():
    trials = graded(0)
    assert referral.kappa(trials).value == pytest.approx(sklearn_kappa(trials))
    recall = 100 * balanced_accuracy_score(trials["label"], trials["predicted"])
    assert referral.mean_recall(trials).value == pytest.approx(recall)
    assert referral.overall(trials)["recall"] == pytest.approx(recall)


def test_kappas_interval_covers_the_truth():
    truth = sklearn_kappa(graded(1000, 200_000))
    intervals = [referral.kappa(graded(seed, 200)) for seed in range(60)]
    assert 52 <= sum(low <= truth <= high for _, low, high in intervals) < 60


def test_copies_do_not_narrow_an_interval_and_pairing_does():
    trials = graded(0)
    assert referral.kappa(pd.concat([trials] * 9)) == pytest.approx(referral.kappa(trials))
    assert referral.kappa_gain(trials, trials[::-1]) == pytest.approx((0, 0, 0))


def test_referral_starts_at_grade_two():
    trials = pd.DataFrame(
        {"label": [0, 1, 1, 1, 2, 2, 3, 4, 4], "predicted": [1, 0, 2, 1, 1, 4, 2, 0, 4]}
    ).assign(group=range(9))
    assert referral.sensitivity(trials).value == pytest.approx(100 * 3 / 5)
    assert referral.specificity(trials).value == pytest.approx(100 * 3 / 4)


def test_calibration_worked_by_hand():
    low, high = [0.5, 0.4, 0.1, 0, 0], [0, 0, 0.5, 0.25, 0.25]
    grades, rows = np.array([0, 1, 0, 2, 2, 3]), np.arange(6)
    bins = referral.reliability(
        make_predictions(rows, grades, rows, np.array([low] * 4 + [high] * 2))
    )
    assert bins[["predicted", "observed"]].to_numpy().ravel() == pytest.approx([10, 25, 100, 100])
    assert referral.calibration_error(bins) == pytest.approx(15 * 4 / 6)


def test_a_scenario_that_was_not_run_decides_no_claim():
    nothing = graded(0).head(0)
    claim = published.GAINS[published.BOTH, published.CLAHE]
    assert claim.published == 10.3
    for estimate in (accuracy(nothing), accuracy_gain(nothing, graded(0))):
        assert claim.verdict(estimate, estimate) == "not tested"
