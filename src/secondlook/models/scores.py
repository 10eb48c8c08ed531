"""A model's scores, from held-out predictions with a `label`, `predicted`, `group` and `fold`."""

from collections.abc import Sequence

import pandas as pd

from secondlook.data.labels.folders import TEST
from secondlook.evaluation.metrics import accuracy

# A larger confusion matrix does not fit a terminal.
MOST_CLASSES_SHOWN = 12


def accuracies(predictions: pd.DataFrame) -> pd.DataFrame:
    """A row for each `test`, with its `accuracy` (%), `low`, `high` and `images`."""
    known, held_out = _cross_validated(predictions), predictions[predictions["fold"] == TEST]
    parts = {
        f"sound score: {known['fold'].nunique()} folds, twins and patients kept together": known,
        "always the commonest label": known.assign(predicted=known["label"].mode()[0]),
        "your test images with no twin or patient in training": held_out[
            ~held_out["group"].isin(known["group"])
        ],
    }
    rows = [(name, *accuracy(part), len(part)) for name, part in parts.items() if len(part)]
    return pd.DataFrame(rows, columns=["test", "accuracy", "low", "high", "images"])


def recalls(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """A row for each `label`, with its cross-validated `recall` (%), `low`, `high` and `images`."""
    parts = dict(list(_cross_validated(predictions).groupby("label")))
    rows = [(name, *accuracy(parts[name]), len(parts[name])) for name in classes]
    return pd.DataFrame(rows, columns=["label", "recall", "low", "high", "images"])


def confusion(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """Cross-validated counts: a row for each true class, and a column for each predicted one."""
    known = _cross_validated(predictions)
    counts = pd.crosstab(known["label"], known["predicted"])
    return counts.reindex(index=list(classes), columns=list(classes), fill_value=0)


def confusion_text(counts: pd.DataFrame) -> str:
    """The matrix for a terminal or, with many classes, its commonest mistakes."""
    if len(counts) <= MOST_CLASSES_SHOWN:
        numbers = range(1, len(counts) + 1)
        names = [f"  {number:>2} {name}" for number, name in enumerate(counts.index, 1)]
        table = pd.DataFrame(counts.to_numpy(), names, numbers).to_string(col_space=4)
        return f"Confusion matrix (rows are true classes, columns are predicted):\n{table}"
    lines = [
        f"  {count:,} of {label} taken for {predicted}"
        for (label, predicted), count in counts.stack().sort_values(ascending=False).items()
        if count and label != predicted
    ]
    return "\n".join(["The commonest confusions:", *(lines[:MOST_CLASSES_SHOWN] or ["  none"])])


def _cross_validated(predictions: pd.DataFrame) -> pd.DataFrame:
    return predictions[predictions["fold"] != TEST]
