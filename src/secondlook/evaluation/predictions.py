"""A table of predictions, from which every score is computed. It has a row for each tested image.

| Column | Meaning |
|---|---|
| `source` | The row of the data set that the tested image is, or is a copy of |
| `label`, `predicted` | The true and the predicted class, as numbers |
| `group` | Shared by twins, which count as one piece of evidence |
| `cluster` | Optional: larger units whose errors come together, such as a batik motif |
| `p0`, `p1`, ... | Optional: each class's probability |
"""

import numpy as np
import pandas as pd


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


def is_correct(predictions: pd.DataFrame) -> pd.Series:
    return predictions["predicted"] == predictions["label"]


def where(predictions: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that have these values in these columns."""
    return predictions[(predictions[list(values)] == pd.Series(values)).all(axis=1)]
