"""Scores between 0 and 1, each with what every cluster of images adds to its error.

Images of one patient tend to fail together. So a score's variance is summed over such clusters,
and not over the images: a jackknife, in which each cluster's effect is worked out, not refitted.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import rankdata


class Statistic(NamedTuple):
    value: float
    errors: pd.Series  # by cluster: how far the value would fall without it
    weights: pd.Series  # each cluster's share of the evidence
    images: float  # as many independent images would say as much, at best


UNDEFINED = Statistic(np.nan, pd.Series(dtype=float), pd.Series(dtype=float), 0)


def ratio(top: ArrayLike, bottom: ArrayLike, clusters: np.ndarray, images: float) -> Statistic:
    """The sum of `top` over that of `bottom`, which both have a value for each row."""
    top, bottom = np.asarray(top, float), np.asarray(bottom, float)
    if not bottom.any():
        return UNDEFINED
    value, counted = top.sum() / bottom.sum(), bottom > 0
    errors = (top - value * bottom)[counted] / bottom.sum()
    return _by_cluster(value, errors, bottom[counted] / bottom.sum(), clusters[counted], images)


def average(parts: Sequence[Statistic], sizes: ArrayLike | None = None) -> Statistic:
    """Of those that are defined, with equal weights or by their `sizes`."""
    sizes = np.ones(len(parts)) if sizes is None else np.asarray(sizes, float)
    defined = [(own, size) for own, size in zip(parts, sizes, strict=True) if own.images]
    if not (total := sum(size for _, size in defined)):
        return UNDEFINED
    shared = [(own, size / total) for own, size in defined]
    return Statistic(
        sum(share * own.value for own, share in shared),
        pd.concat([share * own.errors for own, share in shared]).groupby(level=0).sum(),
        pd.concat([share * own.weights for own, share in shared]).groupby(level=0).sum(),
        1 / sum(share**2 / own.images for own, share in shared),
    )


def kappa(
    labels: np.ndarray,
    predicted: np.ndarray,
    costs: np.ndarray,
    clusters: np.ndarray,
    images: float,
) -> Statistic:
    """(1 + κ) / 2, for Cohen's κ = 1 − observed cost / cost by chance. `costs` is by class."""
    present, called = (
        np.bincount(own, minlength=len(costs)) / len(own) for own in (labels, predicted)
    )
    each = costs[labels, predicted]
    observed, by_chance = each.mean(), present @ costs @ called
    if not by_chance:
        return UNDEFINED
    chance_errors = (costs @ called)[labels] + (present @ costs)[predicted] - 2 * by_chance
    errors = (observed / by_chance * chance_errors - (each - observed)) / by_chance / 2
    rows = np.full(len(labels), 1 / len(labels))
    value = 1 - observed / by_chance / 2
    return _by_cluster(value, rows * errors, rows, clusters, 2 * by_chance * images)


def auc(positive: np.ndarray, scores: np.ndarray, clusters: np.ndarray, images: float) -> Statistic:
    """The chance that a positive outscores a negative, with DeLong's errors. A tie is half."""
    if positive.all() or not positive.any():
        return UNDEFINED
    others_below = rankdata(scores)
    for side in (positive, ~positive):
        others_below[side] -= rankdata(scores[side])
    own_side = np.where(positive, positive.sum(), (~positive).sum())
    share_below = others_below / (len(scores) - own_side)
    wins = np.where(positive, share_below, 1 - share_below)
    value, balance = wins[positive].mean(), 4 * positive.mean() * (1 - positive.mean())
    errors = (wins - value) / own_side
    return _by_cluster(value, errors, 1 / own_side, clusters, balance * images)


def _by_cluster(
    value: float, errors: np.ndarray, shares: np.ndarray, clusters: np.ndarray, images: float
) -> Statistic:
    """Each row has one of the `errors`, and is one of the `shares` of a mean."""
    numbers, names = pd.factorize(clusters)
    errors, shares = np.bincount(numbers, errors), np.bincount(numbers, shares)
    # A large cluster pulls the mean towards itself, which hides part of its error.
    errors = errors / (1 - shares).clip(1 / max(len(names), 2)) * np.sqrt(1 - 1 / len(names))
    weights = shares / shares.sum()
    return Statistic(float(value), pd.Series(errors, names), pd.Series(weights, names), images)
