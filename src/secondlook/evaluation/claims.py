"""Verdicts on a paper's claims, computed from measurements."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from secondlook.evaluation.intervals import Estimate

PROTOCOLS = ("as_published", "sound")
COLUMNS = ["claim", "published", "measured", "low", "high", "protocol", "verdict"]
NOT_TESTED = "not tested"


@dataclass(frozen=True)
class Claim:
    """Something that a paper says, its number, and how near to that a measurement must come."""

    text: str
    published: float
    tolerance: float

    def holds(self, measured: Estimate) -> bool | None:
        """True if the value is within the tolerance and its interval within twice that.

        False if the whole interval is outside the tolerance; otherwise unknown.
        """
        low, high = self.published - self.tolerance, self.published + self.tolerance
        precise = low - self.tolerance <= measured.low and measured.high <= high + self.tolerance
        if low <= measured.value <= high and precise:
            return True
        return False if measured.high < low or measured.low > high else None

    def verdict(self, as_published: Estimate, sound: Estimate) -> str:
        soundly, with_leakage = self.holds(sound), self.holds(as_published)
        if soundly:
            return "reproduced"
        if soundly is None or with_leakage is None:
            return NOT_TESTED
        return "reproduced only with leakage" if with_leakage else "not reproduced"


class Asserted(Claim):
    """A claim for which the paper shows no experiment, so that only `sound` can decide it."""

    def verdict(self, as_published: Estimate, sound: Estimate) -> str:
        return super().verdict(sound, sound)


class Helps(Asserted):
    """That something helps. It holds if the gain's whole interval is above zero, and fails if
    that is below the tolerance."""

    def holds(self, measured: Estimate) -> bool | None:
        if measured.low > 0:
            return True
        return False if measured.high < self.tolerance else None


def judge(measured: Mapping[Claim, Mapping[str, Estimate]], comparable: bool) -> pd.DataFrame:
    """A row for each claim and protocol. Only the paper's own data is `comparable` with it."""
    rows = []
    for claim, estimates in measured.items():
        verdict = claim.verdict(**estimates) if comparable else NOT_TESTED
        rows += [(claim.text, claim.published, *estimates[p], p, verdict) for p in PROTOCOLS]
    return pd.DataFrame(rows, columns=COLUMNS)
