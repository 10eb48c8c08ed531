"""Metrics. Each takes a table of predictions, and gives a percentage with its 95% interval."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from secondlook.evaluation import bootstrap, intervals
from secondlook.evaluation.intervals import NOT_RUN, Estimate
from secondlook.evaluation.predictions import clusters, is_correct

Metric = Callable[[pd.DataFrame], Estimate]


def share(hits: pd.Series, predictions: pd.DataFrame) -> Estimate:
    """The percent of the predictions for which `hits` is true."""
    if predictions.empty:
        return NOT_RUN
    independent = predictions["group"].nunique()
    return intervals.proportion(hits.to_numpy(), clusters(predictions), independent)


def accuracy(predictions: pd.DataFrame) -> Estimate:
    """The percent that are right, with an interval that allows for twins and clusters."""
    return share(is_correct(predictions), predictions)


def mean_recall(predictions: pd.DataFrame) -> Estimate:
    """The accuracy, were all classes equally common."""
    return _resampled(_mean_recall, predictions)


def quadratic_kappa(predictions: pd.DataFrame) -> Estimate:
    """Quadratic weighted kappa (QWK) times 100, for classes that have an order."""
    return _resampled(_quadratic_kappa, predictions)


def accuracy_gain(after: pd.DataFrame, before: pd.DataFrame) -> Estimate:
    """The difference in points, paired by group."""
    if after.empty or before.empty:
        return NOT_RUN
    new, old = ((is_correct(part).to_numpy(), clusters(part)) for part in (after, before))
    return intervals.difference(new, old, after["group"].nunique())


def kappa_gain(after: pd.DataFrame, before: pd.DataFrame) -> Estimate:
    """The difference in quadratic weighted kappa, paired by group."""
    if after.empty or before.empty:
        return NOT_RUN
    return _resampled(lambda new, old: _quadratic_kappa(new) - _quadratic_kappa(old), after, before)


def score(
    predictions: pd.DataFrame, by: Sequence[str], metrics: Mapping[str, Metric] | None = None
) -> pd.DataFrame:
    """A row for each value of the columns `by` and each named metric; by default, accuracy.

    The other columns are `measure`, `value`, `low` and `high`.
    """
    rows = [
        (*key, name, *metric(part))
        for key, part in predictions.groupby(list(by), sort=False)
        for name, metric in (metrics or {"accuracy": accuracy}).items()
    ]
    return pd.DataFrame(rows, columns=[*by, "measure", "value", "low", "high"])


def accuracies(predictions: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """`score` for accuracy alone, with the columns `accuracy`, `low`, `high` and `images`."""
    table = score(predictions, by).drop(columns="measure").rename(columns={"value": "accuracy"})
    return table.assign(images=predictions.groupby(list(by), sort=False).size().to_numpy())


def _quadratic_kappa(confusion: np.ndarray) -> np.ndarray:
    classes = np.arange(confusion.shape[-1])
    return bootstrap.kappa(confusion, np.subtract.outer(classes, classes) ** 2)


def _mean_recall(confusion: np.ndarray) -> np.ndarray:
    return 100 * np.nanmean(np.diagonal(confusion, 0, -2, -1) / confusion.sum(-1), -1)


def _resampled(statistic: Callable[..., np.ndarray], *tables: pd.DataFrame) -> Estimate:
    """A statistic of each table's confusion matrix, with its bootstrap interval."""
    classes = 1 + max(table[["label", "predicted"]].to_numpy().max() for table in tables)
    matrices = bootstrap.confusions(tables, classes)
    with np.errstate(invalid="ignore"):  # a draw may lack a class
        return bootstrap.interval(statistic(*matrices))
