"""Metrics. Each takes a table of predictions, and gives a percentage with its 95% interval."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from secondlook.evaluation import intervals, statistics
from secondlook.evaluation.intervals import NOT_RUN, Estimate
from secondlook.evaluation.predictions import clusters, is_correct
from secondlook.evaluation.statistics import Statistic

Metric = Callable[[pd.DataFrame], Estimate]


@dataclass(frozen=True)
class Measure:
    """A metric that can compare two tables. Its `statistic` is stretched from `lowest` to 100."""

    statistic: Callable[[pd.DataFrame], Statistic]
    lowest: float = 0

    def __call__(self, predictions: pd.DataFrame) -> Estimate:
        if predictions.empty:
            return NOT_RUN
        return self._stretched(intervals.interval(self.statistic(predictions)), self.lowest)

    def gain(self, after: pd.DataFrame, before: pd.DataFrame) -> Estimate:
        """The difference in points, paired by cluster."""
        if after.empty or before.empty:
            return NOT_RUN
        return self._stretched(intervals.difference(*map(self.statistic, (after, before))), 0)

    def _stretched(self, estimate: Estimate, start: float) -> Estimate:
        return Estimate(*(start + own * (1 - self.lowest / 100) for own in estimate))


def share_of(hits: pd.Series, predictions: pd.DataFrame) -> Statistic:
    """The share of the predictions for which `hits` is true."""
    images = predictions["group"].nunique()
    return statistics.ratio(hits, np.ones(len(hits)), clusters(predictions), images)


def share(hits: pd.Series, predictions: pd.DataFrame) -> Estimate:
    """The same in percent, with its interval."""
    return intervals.interval(share_of(hits, predictions))


def auc_of(positive: pd.Series, scores: pd.Series, predictions: pd.DataFrame) -> Statistic:
    """The chance that a `positive` row outscores another."""
    images = predictions["group"].nunique()
    return statistics.auc(positive.to_numpy(), scores.to_numpy(), clusters(predictions), images)


def _correct(predictions: pd.DataFrame) -> Statistic:
    return share_of(is_correct(predictions), predictions)


def _mean_recall(predictions: pd.DataFrame) -> Statistic:
    return statistics.average([_correct(own) for _, own in predictions.groupby("label")])


def _kappa(predictions: pd.DataFrame, is_quadratic: bool = False) -> Statistic:
    labels, predicted = predictions["label"].to_numpy(), predictions["predicted"].to_numpy()
    classes = np.arange(max(labels.max(), predicted.max()) + 1)
    gaps = np.subtract.outer(classes, classes)
    costs = np.array(gaps**2 if is_quadratic else gaps != 0, float)
    images = predictions["group"].nunique()
    return statistics.kappa(labels, predicted, costs, clusters(predictions), images)


accuracy = Measure(_correct)
mean_recall = Measure(_mean_recall)  # the accuracy, were all classes equally common
kappa = Measure(_kappa, lowest=-100)
quadratic_kappa = Measure(lambda own: _kappa(own, is_quadratic=True), lowest=-100)  # QWK
accuracy_gain, kappa_gain = accuracy.gain, quadratic_kappa.gain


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
