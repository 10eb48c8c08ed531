"""Scores of graded images. The `label` of a trial is its true grade."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from secondlook.evaluation import resampling
from secondlook.evaluation.metrics import NOT_RUN, Estimate
from secondlook.evaluation.trials import accuracy, probabilities, share
from secondlook.studies.retina.grades import GRADES, REFERABLE, SQUARED_GAPS


def sensitivity(trials: pd.DataFrame) -> Estimate:
    """Percent of referable eyes that are called referable."""
    ill = trials[trials["label"] >= REFERABLE]
    return share(ill["predicted"] >= REFERABLE, ill)


def specificity(trials: pd.DataFrame) -> Estimate:
    others = trials[trials["label"] < REFERABLE]
    return share(others["predicted"] < REFERABLE, others)


def kappa(trials: pd.DataFrame) -> Estimate:
    """Quadratic weighted kappa, times 100."""
    return _bootstrap(_kappa, trials)


def mean_recall(trials: pd.DataFrame) -> Estimate:
    """The accuracy, were all grades equally common."""
    return _bootstrap(_mean_recall, trials)


def kappa_gain(after: pd.DataFrame, before: pd.DataFrame) -> Estimate:
    if after.empty or before.empty:
        return NOT_RUN
    return _bootstrap(lambda new, old: _kappa(new) - _kappa(old), after, before)


CLINICAL = {
    "accuracy": accuracy,
    "mean recall": mean_recall,
    "QWK": kappa,
    "sensitivity": sensitivity,
    "specificity": specificity,
}


def summary(
    trials: pd.DataFrame, by: Sequence[str], measures: Sequence[str] = ("accuracy",)
) -> pd.DataFrame:
    """A row for each value of the columns `by` and each measure."""
    rows = [
        (*key, measure, *CLINICAL[measure](part))
        for key, part in trials.groupby(list(by), sort=False)
        for measure in measures
    ]
    return pd.DataFrame(rows, columns=[*by, "measure", "value", "low", "high"])


def per_grade(trials: pd.DataFrame, grades: Sequence[object] = GRADES) -> pd.DataFrame:
    """Precision, recall and F1 in percent, and the number of test images."""
    *shares, images = precision_recall_fscore_support(
        trials["label"], trials["predicted"], labels=range(len(grades)), zero_division=0
    )
    table = pd.DataFrame(100 * np.transpose(shares), grades, ["precision", "recall", "f1"])
    return table.assign(images=images).rename_axis("grade")


def overall(trials: pd.DataFrame) -> pd.Series:
    """The paper's four numbers. Each grade counts equally in the first three."""
    means = (
        per_grade(trials, range(_classes(trials))).query("images > 0").drop(columns="images").mean()
    )
    return pd.Series({**means, "accuracy": accuracy(trials).value}).rename_axis("metric")


def reliability(trials: pd.DataFrame, bins: int = 5) -> pd.DataFrame:
    """In bins of the predicted risk of referable disease: its mean, and how often it came true."""
    risk = pd.Series(probabilities(trials)[:, REFERABLE:].sum(1), trials.index)
    rows = [
        (100 * risk[part.index].mean(), *share(part["label"] >= REFERABLE, part), len(part))
        for _, part in trials.groupby(np.minimum(risk * bins, bins - 1).astype(int))
    ]
    return pd.DataFrame(rows, columns=["predicted", "observed", "low", "high", "images"])


def calibration_error(bins: pd.DataFrame) -> float:
    """The mean gap in points between predicted and observed risk."""
    return float(np.average((bins["predicted"] - bins["observed"]).abs(), weights=bins["images"]))


def _classes(*trials: pd.DataFrame) -> int:
    return 1 + max(part[["label", "predicted"]].to_numpy().max() for part in trials)


def _kappa(confusion: np.ndarray) -> np.ndarray:
    return resampling.kappa(confusion, SQUARED_GAPS[: confusion.shape[-1], : confusion.shape[-1]])


def _mean_recall(confusion: np.ndarray) -> np.ndarray:
    return 100 * np.nanmean(np.diagonal(confusion, 0, -2, -1) / confusion.sum(-1), -1)


def _bootstrap(statistic: Callable[..., np.ndarray], *trials: pd.DataFrame) -> Estimate:
    """A statistic of each set of trials' confusion matrix."""
    draws = resampling.draws(*(part["group"] for part in trials))
    matrices = [
        resampling.confusions(weights, part["label"], part["predicted"], _classes(*trials))
        for weights, part in zip(draws, trials, strict=True)
    ]
    with np.errstate(invalid="ignore"):  # a draw may lack a grade
        return resampling.interval(statistic(*matrices))
