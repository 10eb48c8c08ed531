"""Estimates with 95% intervals. A classifier's allow for errors that come in clusters."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import norm, t

from secondlook.evaluation.statistics import Statistic


class Estimate(NamedTuple):
    """A value, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:z.1f} ({self.low:z.1f} to {self.high:z.1f})".replace("-", "−")


NOT_RUN = Estimate(np.nan, np.nan, np.nan)


def interval(statistic: Statistic) -> Estimate:
    """In percent: Wilson's interval, for a simple sample that would have the same variance.

    Few clusters give only a rough variance, so the sample then counts as smaller still (Korn and
    Graubard, 1998). It never counts as more than the `images`: copies add no evidence.
    """
    share, errors, weights, images = statistic
    if np.isnan(share):
        return NOT_RUN
    # A few large clusters decide the variance, so they count as fewer (Satterthwaite, 1946).
    size, clusters = 1.0, (weights**2).sum() ** 2 / (weights**4).sum()
    if len(weights) > 1:
        variance = (errors**2).sum()
        size = min(images, share * (1 - share) / variance if variance > 1e-20 else np.inf)
        sure, rough = t.ppf(0.975, np.maximum([images - 1, clusters - 1], 1))
        size *= min(1, sure / rough) ** 2
    z = norm.ppf(0.975)  # SciPy's own Wilson interval takes only whole counts
    centre = (share + z**2 / (2 * size)) / (1 + z**2 / size)
    reach = z * np.sqrt(share * (1 - share) / size + z**2 / (4 * size**2)) / (1 + z**2 / size)
    low, high = np.clip([centre - reach, centre + reach], [0, share], [share, 1]).tolist()
    return Estimate(100 * share, 100 * low, 100 * high)


def difference(after: Statistic, before: Statistic) -> Estimate:
    """In points, paired by cluster.

    Newcombe's method combines the two intervals. Unlike a bootstrap, it does not shrink to nothing
    when both scores are perfect.
    """
    new, old = interval(after), interval(before)
    if np.isnan(gain := new.value - old.value):
        return NOT_RUN
    a, b = after.errors.align(before.errors, fill_value=0)
    spread = np.sqrt((a**2).sum() * (b**2).sum())
    covariance = (a * b).sum()
    covariance -= np.clip(covariance, 0, 0.5 / after.images**2)  # Newcombe's continuity correction
    correlation = covariance / spread if spread else 0

    def reach(x: float, y: float) -> float:
        return max(x**2 + y**2 - 2 * correlation * x * y, 0) ** 0.5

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


def mean(values: np.ndarray | pd.Series) -> Estimate:
    """The mean of independent measurements, with Student's interval."""
    values = np.asarray(values, float)
    reach = t.ppf(0.975, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
    return Estimate(*(float(values.mean() + side * reach) for side in (0, -1, 1)))
