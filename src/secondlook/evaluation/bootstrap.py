"""The bootstrap, with whole groups of twins drawn again. A draw is a weight for each row."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from secondlook.evaluation.intervals import NOT_RUN, Estimate
from secondlook.evaluation.predictions import clusters

RESAMPLES = 2000


def draws(groups: np.ndarray) -> np.ndarray:
    """A row of ones, and then a row for each draw."""
    names, numbers = np.unique(groups, return_inverse=True)
    return _times_drawn(len(names))[:, numbers]


def confusions(tables: Sequence[pd.DataFrame], classes: int) -> list[np.ndarray]:
    """For each table of predictions, a confusion matrix for each of the same `draws`."""
    names, matrices = np.unique(np.concatenate([clusters(table) for table in tables])), []
    for table in tables:
        counts = np.zeros((len(names), classes, classes))
        np.add.at(
            counts, (names.searchsorted(clusters(table)), table["label"], table["predicted"]), 1
        )
        matrices.append(np.tensordot(_times_drawn(len(names)), counts, 1))
    return matrices


@lru_cache(maxsize=2)
def _times_drawn(groups: int) -> np.ndarray:
    drawn = np.random.default_rng(0).multinomial(groups, np.full(groups, 1 / groups), RESAMPLES)
    return np.vstack([np.ones(groups), drawn])


def interval(values: np.ndarray) -> Estimate:
    """A statistic's value under the ones, and the middle 95% of the draws that define it."""
    if np.isnan(values[0]):
        return NOT_RUN
    return Estimate(float(values[0]), *np.nanpercentile(values[1:], [2.5, 97.5]).tolist())


def kappa(confusion: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Cohen's kappa times 100, given the cost of each kind of mistake."""
    totals = confusion.sum((-2, -1), keepdims=True)
    by_chance = confusion.sum(-1, keepdims=True) * confusion.sum(-2, keepdims=True) / totals
    observed, expected = ((counts * costs).sum((-2, -1)) for counts in (confusion, by_chance))
    return 100 * (1 - observed / expected)
