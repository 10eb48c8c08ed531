"""The audit of a user's set: twins, leaks, conflicting labels, shortcuts, and sound folds."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook.auditing import problems
from secondlook.auditing.shortcuts import shortcuts
from secondlook.data.catalogue import NO_HINTS, UNLABELLED, Catalogue, catalogue
from secondlook.data.grouping import groups_by_class, joined
from secondlook.data.labels.roles import Hints
from secondlook.errors import listing
from secondlook.evaluation.copies import Copies, find_copies
from secondlook.evaluation.splits import shuffled_group_folds


@dataclass(frozen=True, repr=False)
class Audit:
    """What the folders and tables say (`found`), and what the pixels show (`seen`)."""

    found: Catalogue
    seen: Copies
    fold_count: int
    seed: int
    exact: bool

    def __repr__(self) -> str:
        return f"<Audit of {len(self.found):,} images, with {len(self.findings())} findings>"

    @cached_property
    def images(self) -> pd.DataFrame:
        """A row for each image: `file`, `label`, `side`, `twins`, `patient`, `fold` and `group`.

        `twins` is a number from 1, or 0 for an image that has none. A `group` is what no split may
        part: twins, and the images of one patient. It has its first twins' number, if it has any.
        """
        found, twins = self.found, self.seen.groups
        has_twin, numbers = np.bincount(twins)[twins] > 1, np.zeros(len(found), int)
        numbers[has_twin] = pd.factorize(twins[has_twin])[0] + 1
        together = joined(twins, found.patients)
        spare = numbers.max() + np.cumsum(~has_twin)  # new numbers, for the images with no twin
        groups = pd.Series(np.where(has_twin, numbers, spare)).groupby(together).transform("min")
        return pd.DataFrame(
            {
                "file": found.files,
                "label": np.where(
                    found.labels == UNLABELLED, "", np.take(found.classes, found.labels)
                ),
                "side": found.sides,
                "twins": numbers,
                "patient": found.patients,
                "fold": self._folds(together),
                "group": groups,
            }
        )

    @cached_property
    def actions(self) -> pd.DataFrame:
        """A row for each file and problem, the worst first, with what to do about it."""
        return problems.actions(self.images, self.found.classes)

    @cached_property
    def shortcuts(self) -> pd.DataFrame:
        """How well the labels follow from what should not matter, beside the commonest label."""
        clues = {"image size": self.seen.sizes, "brightness": self.seen.brightness[:, None]}
        return shortcuts(self.images, clues, self.seed)

    def twins(self) -> pd.DataFrame:
        """The rows of `images` that have a twin, group by group."""
        return self.images[self.images["twins"] > 0].sort_values("twins", kind="stable")

    def findings(self) -> list[str]:
        """Each flaw in a sentence."""
        flaws = problems.sentences(self.images, self.actions)
        scores = self.shortcuts.to_dict("records")
        flaws += [
            f"The {row['clue']} alone gives {row['accuracy']:.1f}% of the labels; "
            f"always giving the commonest gets {scores[0]['accuracy']:.1f}%."
            for row in scores
            if row["predicts"]
        ]
        classes = self.found.classes
        distinct = groups_by_class(self.found.labels, self.images["group"].to_numpy(), len(classes))
        counts = zip(classes, distinct, strict=True)
        if small := [f"{name or 'the set'} has {n}" for name, n in counts if n < self.fold_count]:
            flaws.append(
                f"Too small to split into {self.fold_count} folds, counting twins and each "
                f"patient once: {listing(small)}."
            )
        return flaws

    def _folds(self, groups: np.ndarray) -> np.ndarray:
        """Each image's fold, from 1. A set that cannot be split is one fold."""
        labels, folds = pd.factorize(self.found.labels, sort=True)[0], np.ones(len(groups), int)
        count = min(self.fold_count, len(set(groups)), int(np.bincount(labels).max()))
        if count > 1:
            for fold, (_, rows) in enumerate(
                shuffled_group_folds(labels, groups, count, self.seed), 1
            ):
                folds[rows] = fold
        return folds


def audit(
    folder: Path, hints: Hints = NO_HINTS, folds: int = 5, seed: int = 0, exact: bool = False
) -> Audit:
    """With `exact`, the search is faster, and finds only whole copies."""
    found = catalogue(folder, hints)
    return Audit(found, find_copies(found.paths.tolist(), exact, found.white), folds, seed, exact)
