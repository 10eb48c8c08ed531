"""The bootstrap, with whole groups of twins drawn again. A draw is a weight for each row."""

import numpy as np

from secondlook.evaluation.intervals import NOT_RUN, Estimate

RESAMPLES = 2000


def draws(*groups: np.ndarray) -> list[np.ndarray]:
    """For each list of groups, a row of ones and then a row for each draw, the same for all."""
    names = np.unique(np.concatenate(groups))
    chances = np.full(len(names), 1 / len(names))
    drawn = np.random.default_rng(0).multinomial(len(names), chances, RESAMPLES)
    weights = np.vstack([np.ones(len(names)), drawn])
    return [weights[:, names.searchsorted(part)] for part in groups]


def confusions(
    weights: np.ndarray, truth: np.ndarray, predicted: np.ndarray, classes: int
) -> np.ndarray:
    """A confusion matrix for each row of weights, with the true classes as its rows."""
    cells = np.eye(classes**2)[np.asarray(truth) * classes + np.asarray(predicted)]
    return (weights @ cells).reshape(-1, classes, classes)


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
