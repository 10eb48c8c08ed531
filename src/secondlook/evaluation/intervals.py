"""Estimates with 95% intervals. Those of accuracy allow for errors coming in clusters."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import norm, t


class Estimate(NamedTuple):
    """A value, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:z.1f} ({self.low:z.1f} to {self.high:z.1f})".replace("-", "−")


NOT_RUN = Estimate(np.nan, np.nan, np.nan)


def proportion(correct: np.ndarray, clusters: np.ndarray, independent: int) -> Estimate:
    """Percent of `correct` that is true, with Wilson's interval at an effective sample size.

    Predictions in one cluster (a motif, a patient) tend to fail together, so the size is that of a
    simple sample with the same variance (Kish's design effect). It is at most `independent`,
    the number of distinct images: copies of an image add no evidence.
    """
    share = float(np.mean(correct))
    residuals = _cluster_residuals(correct, clusters)
    variance = (residuals**2).sum() * len(residuals) / max(len(residuals) - 1, 1)
    size = min(independent, len(correct), share * (1 - share) / variance if variance else np.inf)
    z = norm.ppf(0.975)  # SciPy's own Wilson interval takes only whole counts
    centre = (share + z**2 / (2 * size)) / (1 + z**2 / size)
    reach = z * np.sqrt(share * (1 - share) / size + z**2 / (4 * size**2)) / (1 + z**2 / size)
    low, high = np.clip([centre - reach, centre + reach], [0, share], [share, 1]).tolist()
    return Estimate(100 * share, 100 * low, 100 * high)


def difference(
    after: tuple[np.ndarray, np.ndarray], before: tuple[np.ndarray, np.ndarray], independent: int
) -> Estimate:
    """The difference in points between two (correct, clusters), paired by cluster.

    Newcombe's method combines the two Wilson intervals. Unlike a bootstrap, it does not shrink to
    nothing when both scores are perfect.
    """
    new, old = proportion(*after, independent), proportion(*before, independent)
    a, b = _cluster_residuals(*after).align(_cluster_residuals(*before), fill_value=0)
    spread = np.sqrt((a**2).sum() * (b**2).sum())
    covariance = (a * b).sum()
    covariance -= np.clip(covariance, 0, 0.5 / independent**2)  # Newcombe's continuity correction
    correlation = covariance / spread if spread else 0

    def reach(x: float, y: float) -> float:
        return max(x**2 + y**2 - 2 * correlation * x * y, 0) ** 0.5

    gain = new.value - old.value
    down = reach(new.value - new.low, old.high - old.value)
    up = reach(new.high - new.value, old.value - old.low)
    return Estimate(gain, gain - down, gain + up)


def widened(estimate: Estimate, deviation: float) -> Estimate:
    """With a further, independent error of this standard deviation; NaN adds none."""
    value, low, high = estimate
    more = norm.ppf(0.975) * np.nan_to_num(deviation)
    return Estimate(
        value, value - np.hypot(value - low, more), value + np.hypot(high - value, more)
    )


def _cluster_residuals(correct: np.ndarray, clusters: np.ndarray) -> pd.Series:
    """Each cluster's contribution to the error of the mean."""
    correct = np.asarray(correct, float)
    return pd.Series(correct - correct.mean()).groupby(np.asarray(clusters)).sum() / len(correct)


def mean(values: np.ndarray | pd.Series) -> Estimate:
    """The mean of independent measurements, with Student's interval."""
    values = np.asarray(values, float)
    reach = t.ppf(0.975, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
    return Estimate(*(float(values.mean() + side * reach) for side in (0, -1, 1)))
