"""From trials, one row for each prediction, to the chapter's tables.

A trial has a `fold`, the `source` image that the tested sample was made from, its true `motif`
and the `predicted` one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from secondlook.evaluation.claims import PROTOCOLS, Claim
from secondlook.evaluation.metrics import Estimate, accuracy, accuracy_gain
from secondlook.studies.batik import published


@dataclass(frozen=True)
class Samples:
    """Feature vectors, each with the image that it came from."""

    features: np.ndarray
    sources: np.ndarray
    is_copy: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.features[rows], self.sources[rows], self.is_copy[rows])

    def with_copies(self, features: np.ndarray, sources: np.ndarray) -> Self:
        return type(self)(
            np.vstack([self.features, features.reshape(len(sources), -1)]),
            np.concatenate([self.sources, sources]),
            np.concatenate([self.is_copy, np.ones(len(sources), bool)]),
        )


def correct(trials: pd.DataFrame) -> pd.Series:
    return trials["motif"] == trials["predicted"]


def estimate(trials: pd.DataFrame) -> Estimate:
    return accuracy(*_outcomes(trials), trials["source"].nunique())


def accuracies(trials: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """`accuracy`, `low` and `high` for each combination of the columns `by`."""
    rows = [(*key, *estimate(group)) for key, group in trials.groupby(list(by), sort=False)]
    return pd.DataFrame(rows, columns=[*by, "accuracy", "low", "high"])


def table_2(trials: pd.DataFrame) -> pd.DataFrame:
    """The paper's columns, then the interval, and what kind of image was tested."""
    by = ["reading", "protocol", "augmentation"]
    percent = trials.assign(correct=100 * correct(trials), leaked=100 * trials["leaked"])
    folds = percent.pivot_table("correct", by, "fold").set_axis(published.FOLDS, axis=1)
    kinds = percent.pivot_table("correct", by, "is_copy").reindex(columns=[False, True])
    details = folds.assign(
        mean=folds.mean(axis=1),
        std=folds.std(axis=1, ddof=0),
        on_originals=kinds[False],
        on_copies=kinds[True],
        leaked=percent.groupby(by)["leaked"].mean(),
    )
    return accuracies(trials, by).join(details, on=by)


def gain(trials: pd.DataFrame, augmentation: str) -> Estimate:
    """Points over no augmentation, in the trials of one reading and protocol."""
    after, before = (trials[trials["augmentation"] == name] for name in (augmentation, "none"))
    return accuracy_gain(_outcomes(after), _outcomes(before), before["source"].nunique())


def rivals_in_stability(trials: pd.DataFrame, seed: int) -> Estimate:
    """How many other rows vary over folds no more than the DCGAN's. Motifs are resampled."""
    cells = correct(trials).groupby([trials[key] for key in ("motif", "augmentation", "fold")])
    right, tested = (count.unstack([1, 2], fill_value=0) for count in (cells.sum(), cells.size()))
    motifs = len(right)
    draws = np.random.default_rng(seed).multinomial(motifs, np.full(motifs, 1 / motifs), 1000)
    weights = np.vstack([np.ones(motifs), draws])
    shares = (right.T @ weights.T) / (tested.T @ weights.T)
    spread = shares.groupby(level="augmentation").std(ddof=0).round(9)
    rivals = (spread.drop("dcgan") <= spread.loc["dcgan"]).sum().to_numpy(float)
    low, high = np.percentile(rivals[1:], [2.5, 97.5])
    return Estimate(rivals[0], min(low, rivals[0]), max(high, rivals[0]))


def measure_claims(trials: pd.DataFrame, seed: int) -> dict[Claim, dict[str, Estimate]]:
    """Each claim under each protocol, from the trials of one reading."""
    parts = {protocol: trials[trials["protocol"] == protocol] for protocol in PROTOCOLS}
    baseline = {p: estimate(part[part["augmentation"] == "none"]) for p, part in parts.items()}
    return {
        published.BASELINE: baseline,
        **{
            claim: {p: gain(part, augmentation) for p, part in parts.items()}
            for augmentation, claim in published.GAINS.items()
        },
        published.STABILITY: {p: rivals_in_stability(part, seed) for p, part in parts.items()},
    }


def agreement_with_paper(table: pd.DataFrame) -> pd.DataFrame:
    """For each reading in a `table_2`: how near its as-published column comes to the paper's."""
    ours = table[table["protocol"] == "as_published"]
    means = ours.pivot(index="augmentation", columns="reading", values="mean")
    printed = published.table_2()["mean"]
    complete = means.reindex(printed.index).dropna(axis=1)
    varied = complete.loc[:, complete.nunique() > 1]
    return pd.DataFrame(
        {
            "no augmentation": means.loc["none"],
            "mean gap": complete.sub(printed, axis=0).abs().mean(),
            "rank correlation": varied.corrwith(printed, method="spearman"),
        }
    ).reindex(ours["reading"].unique())


def confusions(trials: pd.DataFrame) -> pd.DataFrame:
    """The cells of each augmentation's confusion matrix that are not zero."""
    return trials.groupby(["augmentation", "motif", "predicted"]).size().reset_index(name="count")


def _outcomes(trials: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return correct(trials).to_numpy(), trials["motif"].to_numpy()
