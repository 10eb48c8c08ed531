"""Metrics of each class and their averages, in percent, from a table of predictions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve, precision_recall_fscore_support

from secondlook.evaluation import bootstrap
from secondlook.evaluation.intervals import Estimate
from secondlook.evaluation.metrics import accuracy
from secondlook.evaluation.predictions import clusters, probabilities

ESTIMATE = ["value", "low", "high"]
RECALLS = np.linspace(0, 1, 41)


def class_metrics(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """A row for each metric and `scope`, which is a class, an average over them, or `overall`.

    A class that is never predicted has a precision of 0. One with no test image is left out.
    """
    scores, truth = (
        probabilities(predictions),
        np.eye(len(classes), dtype=bool)[predictions["label"]],
    )
    weights = bootstrap.draws(clusters(predictions))
    (counts,) = bootstrap.confusions([predictions], len(classes))
    hits, present, called = np.diagonal(counts, 0, 1, 2), counts.sum(2), counts.sum(1)
    others = present.sum(1, keepdims=True) - present
    with np.errstate(invalid="ignore"):  # a draw may lack a class
        each = {
            "precision": np.where(present > 0, hits / np.maximum(called, 1), np.nan),
            "recall": hits / present,
            "f1": np.where(present > 0, 2 * hits / (present + called), np.nan),
            "auc": np.stack(
                [_auc(*pair, weights) for pair in zip(truth.T, scores.T, strict=True)], 1
            ),
            "specificity": 1 - (called - hits) / others,
        }
        kappa = bootstrap.kappa(counts, 1 - np.eye(len(classes))) / 100
        values = {("overall", "kappa"): kappa}
        for metric, shares in each.items():
            values |= {(name, metric): shares[:, k] for k, name in enumerate(classes)}
            values["macro", metric] = np.nansum(shares, 1) / np.isfinite(shares).sum(1)
            values["weighted", metric] = np.nansum(shares * present, 1) / present.sum(1)
    values["micro", "auc"] = _auc(truth.ravel(), scores.ravel(), weights.repeat(len(classes), 1))
    rows = {key: bootstrap.interval(100 * draws) for key, draws in values.items()}
    # With one label an image, these are all the accuracy.
    same = [("overall", "accuracy"), *(("micro", name) for name in ("precision", "recall", "f1"))]
    rows |= dict.fromkeys([*same, ("weighted", "recall")], accuracy(predictions))
    return pd.DataFrame(
        [(*key, *estimate) for key, estimate in rows.items()],
        columns=["scope", "metric", *ESTIMATE],
    )


def class_report(predictions: pd.DataFrame, classes: Sequence[object]) -> pd.DataFrame:
    """Each class's `precision`, `recall`, `f1` and number of test `images`, with no intervals."""
    *shares, images = precision_recall_fscore_support(
        predictions["label"],
        predictions["predicted"],
        labels=range(len(classes)),
        average=None,
        zero_division=0,
    )
    table = pd.DataFrame(100 * np.transpose(shares), classes, ["precision", "recall", "f1"])
    return table.assign(images=images)


def macro_report(predictions: pd.DataFrame, classes: Sequence[object]) -> pd.Series:
    """Precision, recall and F1 with each tested class counting equally, and then the accuracy."""
    means = class_report(predictions, classes).query("images > 0").drop(columns="images").mean()
    return pd.Series({**means, "accuracy": accuracy(predictions).value}).rename_axis("metric")


def precision_recall(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """For each class, the best precision that a threshold gives with at least each recall."""
    rows = []
    for label in np.unique(predictions["label"]):
        curve = precision_recall_curve(
            predictions["label"] == label, probabilities(predictions)[:, label]
        )
        rows += [(classes[label], 100 * r, 100 * curve[0][curve[1] >= r].max()) for r in RECALLS]
    return pd.DataFrame(rows, columns=["class", "recall", "precision"])


def binary_auc(predictions: pd.DataFrame, positive: pd.Series, scores: pd.Series) -> Estimate:
    """The chance, in percent, that a `positive` row outscores another."""
    weights = bootstrap.draws(clusters(predictions))
    with np.errstate(invalid="ignore"):  # a draw may lack a side
        return bootstrap.interval(100 * _auc(positive.to_numpy(), scores.to_numpy(), weights))


def _auc(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row of weights, the chance that a positive outscores a negative. A tie is half."""
    order = np.argsort(scores[~positive])
    negatives = scores[~positive][order]
    up_to = np.pad(weights[:, ~positive][:, order], [(0, 0), (1, 0)]).cumsum(1)
    below, through = (negatives.searchsorted(scores[positive], side) for side in ("left", "right"))
    wins = (weights[:, positive] * (up_to[:, below] + up_to[:, through])).sum(1) / 2
    return wins / (weights[:, positive].sum(1) * up_to[:, -1])
