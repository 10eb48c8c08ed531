import pandas as pd
import pytest
from scipy.stats import binomtest, ttest_1samp

import secondlook

TRUTH, GUESSES = ["a"] * 40, ["a"] * 31 + ["b"] * 9


def test_independent_images_get_about_wilsons_interval_and_groups_a_wider_one():
    wilson = binomtest(31, 40).proportion_ci(method="wilson")
    alone = secondlook.accuracy_interval(pd.Series(TRUTH, range(100, 140)), GUESSES)
    assert alone == pytest.approx((77.5, 100 * wilson.low, 100 * wilson.high), abs=0.3)
    grouped = secondlook.accuracy_interval(TRUTH, GUESSES, [f"p{n // 4}" for n in range(40)])
    assert grouped.low < alone.low - 5


def test_a_gain_and_a_mean():
    gain = secondlook.gain_interval(TRUTH, after=TRUTH, before=GUESSES)
    assert 0 < gain.low < gain.value == 22.5
    expected = ttest_1samp([1, 2, 6], 0).confidence_interval()
    assert secondlook.mean_interval([1, 2, 6]) == pytest.approx((3, *expected))


@pytest.mark.parametrize(
    ("labels", "predicted", "message"),
    [
        ([0, 1], [0], "2 labels, 1 predictions"),
        ([0, 1], [[0], [1]], "one list"),
        ([0, 1], [0, None], "no gaps"),
        ([0, 1], ["0", "1"], "both be numbers"),
        ([0, 1], [0.2, 0.9], "not probabilities"),
    ],
)
def test_lists_that_do_not_match_are_refused(labels, predicted, message):
    with pytest.raises(secondlook.InputError, match=message):
        secondlook.accuracy_interval(labels, predicted)
