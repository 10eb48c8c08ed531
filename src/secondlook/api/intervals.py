"""95% intervals. Each function returns an `Estimate`, with a `value`, a `low` and a `high`."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from secondlook.errors import InputError
from secondlook.evaluation import intervals, metrics
from secondlook.evaluation.intervals import Estimate


def accuracy_interval(
    labels: ArrayLike, predicted: ArrayLike, groups: ArrayLike | None = None
) -> Estimate:
    """Accuracy in percent, with Wilson's interval. Each argument has one value for each image.

    Images that share one of the `groups`, such as a patient, count as less evidence.
    """
    return metrics.accuracy(_predictions(labels, predicted, groups))


def gain_interval(
    labels: ArrayLike, after: ArrayLike, before: ArrayLike, groups: ArrayLike | None = None
) -> Estimate:
    """The points of accuracy by which the predictions `after` beat those `before`.

    Both are of the same images, in the same order. The interval is Newcombe's, paired by group.
    """
    tables = (_predictions(labels, predicted, groups) for predicted in (after, before))
    return metrics.accuracy_gain(*tables)


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean of two or more independent measurements, with Student's interval."""
    column = _column(values, "values")
    if len(column) < 2 or not pd.api.types.is_numeric_dtype(column):
        raise InputError("An interval of a mean needs two or more numbers.")
    return intervals.mean(column)


def _predictions(labels: ArrayLike, predicted: ArrayLike, groups: ArrayLike | None) -> pd.DataFrame:
    truth, guesses = _column(labels, "labels"), _column(predicted, "predictions")
    together = truth.index.to_series() if groups is None else _column(groups, "groups")
    if not len(truth) == len(guesses) == len(together):
        raise InputError(
            f"There are {len(truth)} labels, {len(guesses)} predictions and {len(together)} groups."
        )
    if pd.api.types.is_numeric_dtype(truth) != pd.api.types.is_numeric_dtype(guesses):
        raise InputError("The labels and the predictions must both be numbers, or both be text.")
    if pd.api.types.is_float_dtype(guesses) and (guesses % 1).any() and not (truth % 1).any():
        raise InputError("The predictions must be classes, not probabilities.")
    return pd.DataFrame({"label": truth, "predicted": guesses, "group": pd.factorize(together)[0]})


def _column(values: ArrayLike, name: str) -> pd.Series:
    array = np.asarray(values, dtype=object)
    if array.ndim != 1 or not array.size or pd.isna(array).any():
        raise InputError(f"The {name} must be one list with no gaps; their shape is {array.shape}.")
    return pd.Series(array).infer_objects()
