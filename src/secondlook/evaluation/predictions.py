"""A table of predictions, from which every score is computed. It has a row for each tested image.

| Column | Meaning |
|---|---|
| `source` | The row of the data set that the tested image is, or is a copy of |
| `label`, `predicted` | The true and the predicted class, as numbers |
| `group` | Shared by twins, which count as one piece of evidence |
| `cluster` | Optional: larger units whose errors come together, such as a motif or a patient |
| `p0`, `p1`, ... | Optional: each class's probability |
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from secondlook.data.labels.tables import PROBABILITY


def make_predictions(
    sources: np.ndarray, labels: np.ndarray, groups: np.ndarray, probabilities: np.ndarray
) -> pd.DataFrame:
    """`probabilities` is (sources, classes). `labels` and `groups` are those of the whole set."""
    table = pd.DataFrame(probabilities).add_prefix("p")
    return table.assign(
        source=sources,
        label=labels[sources],
        group=groups[sources],
        predicted=probabilities.argmax(1),
    )


def probabilities(predictions: pd.DataFrame) -> np.ndarray:
    """(rows, classes)."""
    return predictions.filter(regex=r"^p\d+$").to_numpy()


def clusters(predictions: pd.DataFrame) -> np.ndarray:
    """The units that an interval counts as independent."""
    return predictions["cluster" if "cluster" in predictions else "group"].to_numpy()


def with_names(
    files: pd.Series,
    labels: pd.Series,
    groups: pd.Series,
    fold: int,
    chances: np.ndarray,
    classes: Sequence[str],
) -> pd.DataFrame:
    """The table as it is saved: `file, label, group, fold, predicted`, and the probabilities."""
    table = pd.DataFrame(
        {
            "file": files.to_numpy(),
            "label": np.take(classes, labels.to_numpy()),
            "group": groups.to_numpy(),
            "fold": fold,
            "predicted": np.take(classes, chances.argmax(1)),
        }
    )
    return table.join(pd.DataFrame(chances, columns=list(classes)).add_prefix(PROBABILITY))


def with_numbers(saved: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """The reverse of `with_names`: the classes are numbered, in the columns and their headings."""
    names = pd.Index(classes)
    headings = {PROBABILITY + name: f"p{number}" for number, name in enumerate(classes)}
    numbers = {column: names.get_indexer(saved[column]) for column in ("label", "predicted")}
    return saved.assign(**numbers).rename(columns=headings)


def is_correct(predictions: pd.DataFrame) -> pd.Series:
    return predictions["predicted"] == predictions["label"]


def where(predictions: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that have these values in these columns."""
    return predictions[(predictions[list(values)] == pd.Series(values)).all(axis=1)]
