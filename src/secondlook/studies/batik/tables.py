"""The chapter's tables and claims, from a table of predictions whose `label` is the motif."""

import numpy as np
import pandas as pd

from secondlook.evaluation.claims import PROTOCOLS, Claim, Evidence
from secondlook.evaluation.fidelity import Fidelity
from secondlook.evaluation.intervals import Estimate
from secondlook.evaluation.metrics import accuracies, accuracy, accuracy_gain
from secondlook.evaluation.predictions import is_correct
from secondlook.studies.batik import published


def table_2(predictions: pd.DataFrame) -> pd.DataFrame:
    """The paper's columns, then the interval, and what kind of image was tested."""
    by = ["reading", "protocol", "augmentation"]
    percent = predictions.assign(
        correct=100 * is_correct(predictions), leaked=100 * predictions["leaked"]
    )
    folds = percent.pivot_table("correct", by, "fold").set_axis(published.FOLDS, axis=1)
    kinds = percent.pivot_table("correct", by, "is_copy").reindex(columns=[False, True])
    details = folds.assign(
        mean=folds.mean(axis=1),
        std=folds.std(axis=1, ddof=0),
        on_originals=kinds[False],
        on_copies=kinds[True],
        leaked=percent.groupby(by)["leaked"].mean(),
    )
    return accuracies(predictions, by).drop(columns="images").join(details, on=by)


def gain(predictions: pd.DataFrame, augmentation: str) -> Estimate:
    """Points over no augmentation, in the predictions of one reading and protocol."""
    after, before = (
        predictions[predictions["augmentation"] == name] for name in (augmentation, "none")
    )
    return accuracy_gain(after, before)


def rivals_in_stability(predictions: pd.DataFrame, seed: int) -> Estimate:
    """How many other rows vary over folds no more than the DCGAN's. Motifs are resampled."""
    cells = is_correct(predictions).groupby(
        [predictions[key] for key in ("label", "augmentation", "fold")]
    )
    right, tested = (count.unstack([1, 2], fill_value=0) for count in (cells.sum(), cells.size()))
    motifs = len(right)
    draws = np.random.default_rng(seed).multinomial(motifs, np.full(motifs, 1 / motifs), 1000)
    weights = np.vstack([np.ones(motifs), draws])
    shares = (right.T @ weights.T) / (tested.T @ weights.T)
    spread = shares.groupby(level="augmentation").std(ddof=0).round(9)
    rivals = (spread.drop("dcgan") <= spread.loc["dcgan"]).sum().to_numpy(float)
    low, high = np.percentile(rivals[1:], [2.5, 97.5])
    return Estimate(rivals[0], min(low, rivals[0]), max(high, rivals[0]))


def measure_claims(predictions: pd.DataFrame, seed: int, gan: Fidelity) -> dict[Claim, Evidence]:
    """From the predictions of one reading. Only the `gan` can be smaller than the paper's."""
    parts = {protocol: predictions[predictions["protocol"] == protocol] for protocol in PROTOCOLS}
    baseline = {p: accuracy(part[part["augmentation"] == "none"]) for p, part in parts.items()}
    measured = {
        published.BASELINE: baseline,
        **{
            claim: {p: gain(part, augmentation) for p, part in parts.items()}
            for augmentation, claim in published.GAINS.items()
        },
        published.STABILITY: {p: rivals_in_stability(part, seed) for p, part in parts.items()},
    }
    of_the_gan = published.GAINS["dcgan"], published.STABILITY
    return {
        claim: Evidence(
            own["as_published"], own["sound"], gan if claim in of_the_gan else "paper's scale"
        )
        for claim, own in measured.items()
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


def confusions(predictions: pd.DataFrame) -> pd.DataFrame:
    """The cells of each augmentation's confusion matrix that are not zero."""
    counts = predictions.groupby(["augmentation", "label", "predicted"]).size()
    return counts.reset_index(name="count").rename(columns={"label": "motif"})
