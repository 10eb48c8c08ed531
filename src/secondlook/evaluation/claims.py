"""Verdicts on a paper's claims, computed from measurements.

Each claim is asked three things. Does its number come back, as published? Does its conclusion
stand, under the sound protocol? And how close is our run to the paper's?
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from secondlook.evaluation.fidelity import Fidelity
from secondlook.evaluation.intervals import Estimate

PROTOCOLS = ("as_published", "sound")
COLUMNS = [
    *("claim", "published", "measured", "low", "high", "protocol", "verdict"),
    *("tolerance", "fidelity", "central"),
]
INCONCLUSIVE, NOT_JUDGED = "inconclusive", "not judged"


class Evidence(NamedTuple):
    """What we measured of a claim, under each protocol."""

    as_published: Estimate
    sound: Estimate
    fidelity: Fidelity
    # For each protocol, whether our model did not learn, which is not the paper's fault.
    failures: tuple[bool, bool] = (False, False)


@dataclass(frozen=True)
class Claim:
    """A score or a gain that a paper reports, and how near to it a measurement must come.

    `published` is NaN where the paper says that something helps, and gives no number.
    """

    text: str
    published: float
    tolerance: float
    central: bool = False

    def number(self, measured: Estimate) -> str:
        """Does the number come back?"""
        low, high = self.published - self.tolerance, self.published + self.tolerance
        if measured.low > high:
            return "higher"
        if measured.high < low:
            return "lower"
        precise = low - self.tolerance <= measured.low and measured.high <= high + self.tolerance
        return "matches" if low <= measured.value <= high and precise else INCONCLUSIVE

    def conclusion(self, measured: Estimate) -> str:
        """Does the conclusion stand? Its direction is asked first, and then its size."""
        value, low, high = measured
        if self.published < 0:  # a cost, turned into a gain
            value, low, high = -value, -high, -low
        claimed = abs(self.published)
        if high < 0:
            return "reversed"
        if low <= 0 and high < np.fmin(self.tolerance, claimed / 2):
            return "no effect"
        if np.isnan(claimed):
            return "supported" if low > 0 else INCONCLUSIVE
        least = claimed - self.tolerance
        if high < least:
            return "smaller"
        holds = value >= least and low > max(0, least - self.tolerance)
        return "supported" if holds else INCONCLUSIVE


class AtMost(Claim):
    """That something stays low, such as what a detector scores."""

    def conclusion(self, measured: Estimate) -> str:
        most = self.published + self.tolerance
        if measured.low > most:
            return "reversed"
        return "supported" if measured.high <= most else INCONCLUSIVE


def judge(evidence: Mapping[Claim, Evidence], gives_verdicts: bool) -> pd.DataFrame:
    """Two rows for each claim. That of `as_published` judges its number, `sound` its conclusion."""
    rows = []
    for claim, own in evidence.items():
        questions = (own.as_published, claim.number), (own.sound, claim.conclusion)
        for protocol, (measured, ask), failed in zip(
            PROTOCOLS, questions, own.failures, strict=True
        ):
            if not gives_verdicts:
                verdict = NOT_JUDGED
            elif np.isnan(measured.value):
                verdict = "not run"
            else:
                verdict = INCONCLUSIVE if failed else ask(measured)
            about = claim.tolerance, own.fidelity, claim.central
            rows.append((claim.text, claim.published, *measured, protocol, verdict, *about))
    return pd.DataFrame(rows, columns=COLUMNS)
