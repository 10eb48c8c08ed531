"""Is a candidate better than a rival? From predictions on the same images, folds and seeds."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import norm, t

from secondlook.evaluation.intervals import Estimate, widened
from secondlook.evaluation.metrics import accuracy
from secondlook.evaluation.predictions import is_correct, where

BETTER, WORSE, UNDECIDED = "better", "worse", "undecided"
SAME = "The two give the same answer for every image."
# In points. Below this the measured gap is mostly noise, and no guide to what would decide.
SMALLEST_GAP = 1.0


class Comparison(NamedTuple):
    difference: float
    difference_low: float
    difference_high: float
    answer: str
    to_decide: str


def compare(candidate: pd.DataFrame, rival: pd.DataFrame) -> Comparison:
    """The interval allows for the choice of test images, and for the luck of training."""
    keys = ["seed", "fold", "file"]
    ours, theirs = (own.set_index(keys).sort_index() for own in (candidate, rival))
    on_images = accuracy.gain(candidate, rival)
    reach = (on_images.high - on_images.low) / 2
    luck = training_luck(100 * is_correct(ours) - 100 * is_correct(theirs), reach)
    gain = widened(on_images, luck / norm.ppf(0.975))
    if gain.low > 0 or gain.high < 0:
        return Comparison(*gain, BETTER if gain.low > 0 else WORSE, "")
    if ours["predicted"].equals(theirs["predicted"]):
        return Comparison(*gain, UNDECIDED, SAME)
    counts = candidate["file"].nunique(), candidate["seed"].nunique()
    return Comparison(*gain, UNDECIDED, what_would_decide(gain.value, reach, luck, *counts))


def training_luck(gaps: pd.Series, reach: float) -> float:
    """What training adds to each side of the interval of each image's `gaps`, in points.

    With several seeds, that comes from how they differ on the same fold. With one, the folds'
    own interval holds both errors, and the images' `reach` is taken out of it.
    """
    runs = gaps.groupby(["fold", "seed"]).mean()
    folds = runs.index.get_level_values("fold").nunique()
    if len(runs) > folds:
        error = np.sqrt(runs.groupby("fold").var().mean() / len(runs))
        return float(t.ppf(0.975, len(runs) - folds) * error)
    if folds == 1:
        return 0.0
    return float(np.sqrt(max((t.ppf(0.975, folds - 1) * runs.sem()) ** 2 - reach**2, 0)))


def what_would_decide(gap: float, reach: float, luck: float, images: int, seeds: int) -> str:
    """`reach` and `luck` are what the images and the training add to each side of the interval.

    Each shrinks with the root of their number. Seeds are cheaper, but cannot shrink the first.
    """
    size = max(abs(gap), SMALLEST_GAP)
    subject = "A gap of this size" if abs(gap) >= SMALLEST_GAP else "A gap of one point"
    if np.hypot(reach, luck) < SMALLEST_GAP:
        return "Any difference is likely to be under two points."
    if reach < 0.9 * size and luck:
        needed = _seeds(math.ceil(seeds * luck**2 / (size**2 - reach**2)) - seeds)
    else:
        share = max((reach**2 + luck**2) / size**2 - 1, 0.1)
        needed = f"{float(f'{share * images:.2g}'):,.0f} more test images"
        if luck > size / 2:  # no number of images would shrink that enough
            needed += f" and {_seeds(math.ceil(share * seeds))}"
    return f"{subject} would take about {needed} to decide."


def answers(predictions: pd.DataFrame, candidates: Sequence[str]) -> pd.DataFrame:
    """A row for each candidate beside each other `experiment`, which are its rivals."""
    rivals = [name for name in predictions["experiment"].unique() if name not in candidates]
    rows = []
    for name in candidates:
        own = where(predictions, experiment=name)
        for rival in rivals:
            other = where(predictions, experiment=rival)
            rows.append((name, *accuracy(own), rival, accuracy(other).value, *compare(own, other)))
    columns = ["candidate", "accuracy", "low", "high", "rival", "rival_accuracy"]
    return pd.DataFrame(rows, columns=[*columns, *Comparison._fields])


def sentences(table: pd.DataFrame) -> list[str]:
    """For each candidate in a table of `answers`, against its first rival, the paper's method."""
    told = []
    for row in table.drop_duplicates("candidate").to_dict("records"):
        score = Estimate(row["accuracy"], row["low"], row["high"])
        gain = Estimate(row["difference"], row["difference_low"], row["difference_high"])
        told.append(
            f"{row['candidate']} has an accuracy of {score} percent, against "
            f"{row['rival_accuracy']:.1f} for {row['rival']}. "
            f"The difference is {gain} points: {row['answer']}. "
            f"{row['to_decide'] if pd.notna(row['to_decide']) else ''}".strip()
        )
        own = table[table["candidate"] == row["candidate"]]
        for control in own["rival"][1:][own["to_decide"][1:] == SAME]:
            told[-1] += f" It makes no difference from {control}: does it alter its image at all?"
    return told


def _seeds(count: int) -> str:
    return f"{count:,} more seeds" if count > 1 else "one more seed"
