"""Verdicts on claims."""

import pytest

from secondlook.evaluation.claims import Claim, judge
from secondlook.evaluation.intervals import Estimate

NEAR, FAR, UNSURE = Estimate(82, 74, 88), Estimate(60, 55, 65), Estimate(70, 60, 78)


@pytest.mark.parametrize(
    ("as_published", "sound", "verdict"),
    [
        (NEAR, NEAR, "reproduced"),
        (FAR, NEAR, "reproduced"),
        (NEAR, FAR, "reproduced only with leakage"),
        (FAR, FAR, "not reproduced"),
        (NEAR, UNSURE, "not tested"),
        (NEAR, Estimate(80, 40, 95), "not tested"),
        (UNSURE, FAR, "not tested"),
    ],
)
def test_verdicts(as_published, sound, verdict):
    measured = {Claim("It scores 80", 80, 5): {"as_published": as_published, "sound": sound}}
    assert judge(measured, comparable=True)["verdict"].tolist() == [verdict] * 2
    assert set(judge(measured, comparable=False)["verdict"]) == {"not tested"}
