"""Referral and calibration, worked by hand."""

import numpy as np
import pandas as pd
import pytest

from secondlook.evaluation.predictions import make_predictions
from secondlook.studies.retina import referral


def test_referral_starts_at_grade_two():
    predictions = pd.DataFrame(
        {"label": [0, 1, 1, 1, 2, 2, 3, 4, 4], "predicted": [1, 0, 2, 1, 1, 4, 2, 0, 4]}
    ).assign(group=range(9))
    assert referral.sensitivity(predictions).value == pytest.approx(100 * 3 / 5)
    assert referral.specificity(predictions).value == pytest.approx(100 * 3 / 4)


def test_calibration_worked_by_hand():
    low, high = [0.5, 0.4, 0.1, 0, 0], [0, 0, 0.5, 0.25, 0.25]
    grades, rows = np.array([0, 1, 0, 2, 2, 3]), np.arange(6)
    bins = referral.reliability(
        make_predictions(rows, grades, rows, np.array([low] * 4 + [high] * 2))
    )
    assert bins[["predicted", "observed"]].to_numpy().ravel() == pytest.approx([10, 25, 100, 100])
    assert referral.calibration_error(bins) == pytest.approx(15 * 4 / 6)
