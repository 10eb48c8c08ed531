"""Scores of graded images. Trials have a `grade`, a `predicted` grade and a `group` of twins."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from secondlook.evaluation import metrics
from secondlook.evaluation.metrics import Estimate
from secondlook.retina.grades import GRADES, REFERABLE, SQUARED_GAPS

PROBABILITIES = [f"p{grade}" for grade in range(len(GRADES))]
NOT_RUN = Estimate(np.nan, np.nan, np.nan)
RESAMPLES = 2000


def trials(
    sources: np.ndarray, grades: np.ndarray, groups: np.ndarray, probabilities: np.ndarray
) -> pd.DataFrame:
    """A row for each test image, which is the original at `sources` or a copy of it."""
    return pd.DataFrame(probabilities, columns=PROBABILITIES).assign(
        source=sources,
        grade=grades[sources],
        group=groups[sources],
        predicted=probabilities.argmax(1),
    )


def accuracy(trials: pd.DataFrame) -> Estimate:
    return _share(trials["predicted"] == trials["grade"], trials)


def sensitivity(trials: pd.DataFrame) -> Estimate:
    """Percent of referable eyes that are called referable."""
    ill = trials[trials["grade"] >= REFERABLE]
    return _share(ill["predicted"] >= REFERABLE, ill)


def specificity(trials: pd.DataFrame) -> Estimate:
    others = trials[trials["grade"] < REFERABLE]
    return _share(others["predicted"] < REFERABLE, others)


def kappa(trials: pd.DataFrame) -> Estimate:
    """Quadratic weighted kappa, times 100."""
    return _bootstrap(_kappa, trials)


def mean_recall(trials: pd.DataFrame) -> Estimate:
    """The accuracy, were all grades equally common."""
    return _bootstrap(_mean_recall, trials)


def accuracy_gain(after: pd.DataFrame, before: pd.DataFrame) -> Estimate:
    if after.empty or before.empty:
        return NOT_RUN
    new, old = (((t["predicted"] == t["grade"]).to_numpy(), t["group"]) for t in (after, before))
    return metrics.accuracy_gain(new, old, after["group"].nunique())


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


def per_grade(trials: pd.DataFrame) -> pd.DataFrame:
    """Precision, recall and F1 in percent, and the number of test images."""
    *shares, images = precision_recall_fscore_support(
        trials["grade"], trials["predicted"], labels=range(len(GRADES)), zero_division=0
    )
    table = pd.DataFrame(100 * np.transpose(shares), GRADES, ["precision", "recall", "f1"])
    return table.assign(images=images).rename_axis("grade")


def overall(trials: pd.DataFrame) -> pd.Series:
    """The paper's four numbers. Each grade counts equally in the first three."""
    means = per_grade(trials).query("images > 0").drop(columns="images").mean()
    return pd.Series({**means, "accuracy": accuracy(trials).value}).rename_axis("metric")


def reliability(trials: pd.DataFrame, bins: int = 5) -> pd.DataFrame:
    """In bins of the predicted risk of referable disease: its mean, and how often it came true."""
    risk = trials[PROBABILITIES[REFERABLE:]].sum(axis=1)
    rows = [
        (100 * risk[part.index].mean(), *_share(part["grade"] >= REFERABLE, part), len(part))
        for _, part in trials.groupby(np.minimum(risk * bins, bins - 1).astype(int))
    ]
    return pd.DataFrame(rows, columns=["predicted", "observed", "low", "high", "images"])


def calibration_error(bins: pd.DataFrame) -> float:
    """The mean gap in points between predicted and observed risk."""
    return float(np.average((bins["predicted"] - bins["observed"]).abs(), weights=bins["images"]))


def _share(hits: pd.Series, trials: pd.DataFrame) -> Estimate:
    if trials.empty:
        return NOT_RUN
    return metrics.accuracy(hits.to_numpy(), trials["group"].to_numpy(), trials["group"].nunique())


def _kappa(confusion: np.ndarray) -> np.ndarray:
    totals = confusion.sum((-2, -1), keepdims=True)
    by_chance = confusion.sum(-1, keepdims=True) * confusion.sum(-2, keepdims=True) / totals
    observed, expected = (
        (counts * SQUARED_GAPS).sum((-2, -1)) for counts in (confusion, by_chance)
    )
    return 100 * (1 - observed / expected)


def _mean_recall(confusion: np.ndarray) -> np.ndarray:
    return 100 * np.nanmean(np.diagonal(confusion, 0, -2, -1) / confusion.sum(-1), -1)


def _bootstrap(statistic: Callable[..., np.ndarray], *trials: pd.DataFrame) -> Estimate:
    """A statistic of confusion matrices, with whole groups drawn again, the same for each."""
    groups = np.unique(np.concatenate([part["group"] for part in trials]))
    chances = np.full(len(groups), 1 / len(groups))
    draws = np.random.default_rng(0).multinomial(len(groups), chances, RESAMPLES)
    weights, matrices = np.vstack([np.ones(len(groups)), draws]), []
    for part in trials:
        counts = np.zeros((len(groups), *SQUARED_GAPS.shape))
        np.add.at(counts, (groups.searchsorted(part["group"]), part["grade"], part["predicted"]), 1)
        matrices.append(np.tensordot(weights, counts, 1))
    with np.errstate(invalid="ignore"):  # a draw may lack a grade
        value, *again = statistic(*matrices)
    return Estimate(float(value), *np.nanpercentile(again, [2.5, 97.5]).tolist())
