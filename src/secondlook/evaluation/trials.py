"""A table of trials: a row for each tested image, with its `label`, `predicted` and `group`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from secondlook.evaluation import metrics
from secondlook.evaluation.metrics import NOT_RUN, Estimate


def make_trials(
    sources: np.ndarray, labels: np.ndarray, groups: np.ndarray, probabilities: np.ndarray
) -> pd.DataFrame:
    """For the images at `sources`, or copies of them. `p0`, `p1`, ... are the probabilities."""
    table = pd.DataFrame(probabilities).add_prefix("p")
    return table.assign(
        source=sources,
        label=labels[sources],
        group=groups[sources],
        predicted=probabilities.argmax(1),
    )


def probabilities(trials: pd.DataFrame) -> np.ndarray:
    return trials.filter(regex=r"^p\d+$").to_numpy()


def share(hits: pd.Series, trials: pd.DataFrame) -> Estimate:
    """The percent of the trials that are hits."""
    if trials.empty:
        return NOT_RUN
    return metrics.accuracy(hits.to_numpy(), trials["group"].to_numpy(), trials["group"].nunique())


def accuracy(trials: pd.DataFrame) -> Estimate:
    return share(trials["predicted"] == trials["label"], trials)


def accuracy_gain(after: pd.DataFrame, before: pd.DataFrame) -> Estimate:
    if after.empty or before.empty:
        return NOT_RUN
    new, old = (((t["predicted"] == t["label"]).to_numpy(), t["group"]) for t in (after, before))
    return metrics.accuracy_gain(new, old, after["group"].nunique())


def accuracies(trials: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """A row for each value of the columns `by`."""
    parts = trials.groupby(list(by), sort=False)
    rows = [(*key, *accuracy(part), len(part)) for key, part in parts]
    return pd.DataFrame(rows, columns=[*by, "accuracy", "low", "high", "images"])


def where(trials: pd.DataFrame, **values: object) -> pd.DataFrame:
    return trials[(trials[list(values)] == pd.Series(values)).all(axis=1)]
