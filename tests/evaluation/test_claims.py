from math import nan

import pytest

from secondlook.evaluation.claims import AtMost, Claim, Evidence, judge
from secondlook.evaluation.intervals import Estimate, widened

SCORE, GAIN = Claim("It scores 80", 80, 5), Claim("It adds 10", 10, 3, central=True)
COST, HELPS = Claim("It costs 10", -10, 3), Claim("It helps", nan, 1)
GUESSES = AtMost("A detector guesses", 50, 10)


@pytest.mark.parametrize(
    ("measured", "answer"),
    [
        ((81, 78, 84), "matches"),
        ((99, 97, 100), "higher"),
        ((60, 55, 65), "lower"),
        ((88, 84, 92), "inconclusive"),
        ((80, 40, 95), "inconclusive"),
    ],
)
def test_does_the_number_come_back(measured, answer):
    assert SCORE.number(Estimate(*measured)) == answer


@pytest.mark.parametrize(
    ("claim", "measured", "answer"),
    [
        (SCORE, (99, 97, 100), "supported"),  # to do better is no failure
        (SCORE, (60, 55, 65), "smaller"),
        (SCORE, (74, 70, 78), "inconclusive"),
        (GAIN, (9, 6, 12), "supported"),
        (GAIN, (9, 1, 17), "inconclusive"),
        (GAIN, (2, 1, 2.5), "smaller"),
        (GAIN, (1, -4, 6), "smaller"),
        (GAIN, (0.5, -1, 2), "no effect"),
        (GAIN, (-4, -9, 1), "no effect"),
        (GAIN, (-2, -3, -1), "reversed"),
        (GAIN, (4, -4, 12), "inconclusive"),
        (COST, (-9, -12, -6), "supported"),
        (COST, (2, 1, 3), "reversed"),
        (HELPS, (2, 0.5, 3.5), "supported"),
        (HELPS, (0.1, -0.6, 0.8), "no effect"),
        (HELPS, (0.5, -1, 2), "inconclusive"),
        (GUESSES, (52, 45, 59), "supported"),
        (GUESSES, (97, 80, 100), "reversed"),
        (GUESSES, (58, 45, 70), "inconclusive"),
    ],
)
def test_does_the_conclusion_stand(claim, measured, answer):
    assert claim.conclusion(Estimate(*measured)) == answer


def test_each_protocol_answers_its_own_question():
    evidence = Evidence(Estimate(10, 8, 12), Estimate(0, -1, 1), "scaled down")
    table = judge({GAIN: evidence}, gives_verdicts=True)
    assert list(table) == [
        *("claim", "published", "measured", "low", "high", "protocol", "verdict"),
        *("tolerance", "fidelity", "central"),
    ]
    assert table.drop(columns=["claim", "low", "high"]).to_numpy().tolist() == [
        [10, 10, "as_published", "matches", 3, "scaled down", True],
        [10, 0, "sound", "no effect", 3, "scaled down", True],
    ]
    assert set(judge({GAIN: evidence}, gives_verdicts=False)["verdict"]) == {"not judged"}


def test_a_model_of_ours_that_failed_counts_against_no_paper():
    evidence = Evidence(Estimate(25, 21, 29), Estimate(81, 78, 84), "scaled down", (True, False))
    assert judge({SCORE: evidence}, True)["verdict"].tolist() == ["inconclusive", "supported"]


def test_the_luck_of_the_seed_widens_an_interval():
    assert widened(Estimate(1, -2, 4), 4 / 1.959964) == pytest.approx((1, -4, 6))
    assert widened(Estimate(1, -2, 4), nan) == (1, -2, 4)
