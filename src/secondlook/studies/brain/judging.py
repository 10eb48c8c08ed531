"""What the claims need besides scores: a fair rival, failed trainings, and the luck of the seed."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from secondlook.evaluation.claims import PROTOCOLS, Claim
from secondlook.evaluation.predictions import is_correct, where
from secondlook.runs.experiments.results import Results
from secondlook.studies.brain import published
from secondlook.studies.brain.architectures import SSDHR
from secondlook.studies.brain.plan import OFFICIAL, OTHER_SEEDS

WHOLE = ("", "whole")  # the variants of the ablation from which nothing is removed


def validation_errors(results: Results, split: str) -> pd.Series:
    """For each model, the share of wrong answers after the last epoch, over its folds."""
    history = where(results.table("history", ["validation_error"]), split=split)
    kept = history.groupby(["model", "variant", "fold", "seed"])["validation_error"].last()
    return kept.astype(float).groupby("model").mean()


def rivals(results: Results, split: str) -> list[str]:
    """The baselines, the strongest first. Test images play no part in their order."""
    return list(validation_errors(results, split).drop(SSDHR, errors="ignore").sort_values().index)


def has_failed(results: Results, model: str, split: str) -> bool:
    """Whether a network stayed near guessing, with over half of its validation images wrong."""
    return bool(validation_errors(results, split).get(model, 0) > 0.5)


def seed_deviations(ssdhr: pd.DataFrame, ablated: pd.DataFrame) -> dict[str, float]:
    """For each protocol, the standard deviation in points that the seed gives SSDHR's accuracy.

    Until the folds are repeated, they borrow that of the official split, whose test set is smaller.
    """
    seeds = where(ssdhr, split=OFFICIAL)
    official = pooled = is_correct(seeds).groupby(seeds["seed"]).mean().std()
    repeats = ablated[ablated["variant"].isin([*WHOLE, OTHER_SEEDS])]
    if repeats["variant"].nunique() > 1:
        folds = is_correct(repeats).groupby([repeats["fold"], repeats["variant"]]).mean()
        variances = folds.groupby("fold").var()
        pooled = np.sqrt(variances.sum()) / len(variances)
    return dict(zip(PROTOCOLS, (100 * official, 100 * pooled), strict=True))


def spread(claims: Iterable[Claim], deviations: dict[str, float]) -> pd.DataFrame:
    """Each claim's `deviation`. Other models borrow SSDHR's, and a gap between two has √2 of it."""
    scores = published.ACCURACIES.values()
    rows = [
        (claim.text, protocol, deviation if claim in scores else np.sqrt(2) * deviation)
        for claim in claims
        for protocol, deviation in deviations.items()
    ]
    return pd.DataFrame(rows, columns=["claim", "protocol", "deviation"])
