"""Intervals, against SciPy and by simulation."""

import numpy as np
import pytest
from scipy.stats import binomtest

from secondlook.evaluation.intervals import difference, interval
from secondlook.evaluation.statistics import ratio


def statistic(correct, clusters, images):
    return ratio(correct, np.ones(len(correct)), clusters, images)


def proportion(*arguments):
    return interval(statistic(*arguments))


def outcomes(right, total):
    return np.arange(total) < right, np.arange(total)


@pytest.mark.parametrize("right", [0, 37, 199, 200])
def test_independent_predictions_get_wilsons_interval(right):
    wilson = binomtest(right, 200).proportion_ci(method="wilson")
    expected = right / 2, 100 * wilson.low, 100 * wilson.high
    assert proportion(*outcomes(right, 200), 200) == pytest.approx(expected, abs=0.03)


def test_copies_add_no_evidence():
    for right in (45, 60):
        correct, clusters = outcomes(right, 60)
        copied = proportion(correct.repeat(4), clusters.repeat(4), 60)
        assert copied == pytest.approx(proportion(correct, clusters, 60))


def test_intervals_cover_the_truth_when_errors_cluster():
    rng, clusters = np.random.default_rng(0), np.arange(60).repeat(8)
    covered = []
    for _ in range(300):
        ease = rng.beta(0.8, 0.2, 60)[clusters]
        before, after = rng.random(480) < ease, rng.random(480) < 0.5 + ease / 2
        level = proportion(before, clusters, 480)
        gain = difference(statistic(after, clusters, 480), statistic(before, clusters, 480))
        covered.append([level.low < 80 < level.high, gain.low < 10 < gain.high])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.035)


def test_two_perfect_scores_leave_room_for_a_difference():
    reach = 100 * 1.96**2 / (100 + 1.96**2)
    gain = difference(*2 * [statistic(*outcomes(100, 100), 100)])
    assert gain == pytest.approx((0, -reach, reach), abs=0.01)
