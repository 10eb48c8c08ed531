"""The audit of a user's set: twins, leaks, conflicting labels, shortcuts, and sound folds."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from secondlook.data.catalogue import NO_HINTS, Catalogue, catalogue
from secondlook.data.grouping import groups_by_class, joined
from secondlook.data.labels.folders import TRAIN
from secondlook.data.labels.statements import Hints
from secondlook.errors import InputError, listing
from secondlook.evaluation.metrics import accuracy, accuracy_gain
from secondlook.evaluation.splits import Folds, shuffled_group_folds
from secondlook.evaluation.survey import Survey, survey

FOLDS = 5


@dataclass(frozen=True)
class Audit:
    found: Catalogue
    seen: Survey
    fold_count: int
    seed: int

    @cached_property
    def groups(self) -> np.ndarray:
        """What no split may part: twins, and the images of one patient."""
        return joined(self.seen.twins, self.found.patients)

    @cached_property
    def folds(self) -> Folds:
        count = min(self.fold_count, len(set(self.groups)), np.bincount(self.found.labels).max())
        if count < 2:
            raise InputError(
                f"Too small to split: {self.found.folder} has one group in each class."
            )
        return shuffled_group_folds(self.found.labels, self.groups, count, self.seed)

    @cached_property
    def images(self) -> pd.DataFrame:
        """A row for each image. Its `twins` are a number from 1, or 0 if it has none."""
        found, twins = self.found, self.seen.twins
        numbers, folds = np.zeros((2, len(found)), int)
        has_twin = np.bincount(twins)[twins] > 1
        numbers[has_twin] = pd.factorize(twins[has_twin])[0] + 1
        for fold, (_, rows) in enumerate(self.folds, 1):
            folds[rows] = fold
        columns = {"file": found.files, "label": np.take(found.classes, found.labels)}
        return pd.DataFrame(columns).assign(side=found.sides, twins=numbers, fold=folds)

    def twins(self, differing_in: str = "file") -> pd.DataFrame:
        """The images of the groups of twins that differ in a column, such as `label` or `side`."""
        twins = self.images[self.images["twins"] > 0]
        differ = twins.groupby("twins")[differing_in].transform("nunique") > 1
        return twins[differ].sort_values("twins", kind="stable")

    def leaked(self, groups: np.ndarray) -> np.ndarray:
        """The files held out by the user that share one of the `groups` with a training image."""
        training = self.found.sides == TRAIN
        return self.found.files[~training & np.isin(groups, groups[training])]

    @cached_property
    def shortcuts(self) -> pd.DataFrame:
        """How well the labels follow from what should not matter, beside the commonest label."""
        labels, brightness = self.found.labels, self.seen.brightness[:, None]
        tree = DecisionTreeClassifier(
            min_samples_leaf=max(2, len(labels) // 500), max_leaf_nodes=64, random_state=self.seed
        )

        commonest = np.bincount(labels).argmax()
        always = pd.DataFrame({"label": labels, "predicted": commonest, "group": self.groups})
        rows = [("always the commonest label", *accuracy(always), False)]
        for name, clues in {"image size": self.seen.sizes, "brightness": brightness}.items():
            guesses = always.assign(predicted=cross_val_predict(tree, clues, labels, cv=self.folds))
            rows.append((name, *accuracy(guesses), accuracy_gain(guesses, always).low > 0))
        return pd.DataFrame(rows, columns=["clue", "accuracy", "low", "high", "predicts"])

    def findings(self) -> list[str]:
        """Each flaw in a sentence."""
        found, flaws = self.found, []
        if len(twins := self.twins()):
            flaws.append(
                f"{len(twins):,} images, in {twins['twins'].nunique():,} groups, have a twin."
            )
        held_out = f"of the {np.sum(found.sides != TRAIN):,} held-out images"
        if len(files := self.leaked(self.seen.twins)):
            flaws.append(f"{len(files):,} {held_out} have a twin in training.")
        if len(files := self.leaked(found.patients)):
            flaws.append(
                f"{len(files):,} {held_out} share a patient with training: {listing(files)}."
            )
        if len(torn := self.twins("label")):
            flaws.append(f"{len(torn):,} images have a twin with another label.")
        commonest = self.shortcuts["accuracy"][0]
        flaws += [
            f"The {row['clue']} alone gives {row['accuracy']:.1f}% of the labels; "
            f"always giving the commonest gets {commonest:.1f}%."
            for row in self.shortcuts.query("predicts").to_dict("records")
        ]
        distinct = groups_by_class(found.labels, self.groups, len(found.classes))
        counts = zip(found.classes, distinct, strict=True)
        if small := [f"{name or 'the set'} has {n}" for name, n in counts if n < self.fold_count]:
            flaws.append(
                f"Too small to split into {self.fold_count} folds, counting twins and each "
                f"patient once: {listing(small)}."
            )
        return flaws


def audit(folder: Path, hints: Hints = NO_HINTS, folds: int = FOLDS, seed: int = 0) -> Audit:
    found = catalogue(folder, hints)
    found.require_labels()
    return Audit(found, survey(found.paths.tolist()), folds, seed)
