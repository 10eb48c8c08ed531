"""Metrics of each class and their averages, in percent, from a table of predictions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve, precision_recall_fscore_support

from secondlook.evaluation import statistics
from secondlook.evaluation.intervals import interval
from secondlook.evaluation.metrics import accuracy, auc_of, kappa, share_of
from secondlook.evaluation.predictions import clusters, probabilities
from secondlook.evaluation.statistics import UNDEFINED, Statistic

ESTIMATE = ["value", "low", "high"]
RECALLS = np.linspace(0, 1, 41)


def class_metrics(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """A row for each metric and `scope`, which is a class, an average over them, or `overall`.

    A class that is never predicted has a precision of 0. One with no test image is left out.
    """
    each = [_of_one_class(predictions, number) for number in range(len(classes))]
    sizes = np.bincount(predictions["label"], minlength=len(classes))
    rows = {("overall", "kappa"): kappa(predictions)}
    for metric in each[0]:
        parts = [own[metric] for own in each]
        rows |= {(name, metric): interval(own) for name, own in zip(classes, parts, strict=True)}
        rows["macro", metric] = interval(statistics.average(parts))
        rows["weighted", metric] = interval(statistics.average(parts, sizes))
    truth = np.eye(len(classes), dtype=bool)[predictions["label"]].ravel()
    pooled = truth, probabilities(predictions).ravel(), clusters(predictions).repeat(len(classes))
    images = predictions["group"].nunique() * len(classes)
    rows["micro", "auc"] = interval(statistics.auc(*pooled, images))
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


def _of_one_class(predictions: pd.DataFrame, number: int) -> dict[str, Statistic]:
    present, called = predictions["label"] == number, predictions["predicted"] == number
    if not present.any():
        return dict.fromkeys(("precision", "recall", "f1", "auc", "specificity"), UNDEFINED)
    recall = share_of(called[present], predictions[present])
    precision = share_of(present[called], predictions[called]) if called.any() else recall
    involved = np.add(present, called, dtype=int)
    images = predictions.loc[present | called, "group"].nunique()
    return {
        "precision": precision,
        "recall": recall,
        "f1": statistics.ratio(2 * (present & called), involved, clusters(predictions), 2 * images),
        "auc": auc_of(present, predictions[f"p{number}"], predictions),
        "specificity": share_of(~called[~present], predictions[~present]),
    }
