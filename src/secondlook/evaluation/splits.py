"""Cross-validation folds, as pairs of index arrays: training, test."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, PredefinedSplit, StratifiedGroupKFold, StratifiedKFold

from secondlook.errors import InputError

Folds = list[tuple[np.ndarray, np.ndarray]]


def shuffled_folds(labels: np.ndarray, count: int, seed: int, stratified: bool = True) -> Folds:
    """The usual folds, which know nothing of twins or copies."""
    splitter = StratifiedKFold if stratified else KFold
    return list(splitter(count, shuffle=True, random_state=seed).split(labels, labels))


def shuffled_group_folds(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> Folds:
    """Folds with similar shares of each class, in which no group of twins is split."""
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # that a small class misses some folds
        folds = list(splitter.split(labels, labels, groups))
    if not all(len(test) for _, test in folds):
        raise InputError(f"Too few images are distinct from one another to fill {count} folds.")
    return folds


def hold_out(
    rows: np.ndarray, labels: np.ndarray, groups: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to train on, with every class, and a tenth to validate on; more, in a small set."""
    count = min(10, pd.Series(groups[rows]).groupby(labels[rows]).nunique().max())
    folds = shuffled_group_folds(labels[rows], groups[rows], count, seed) if count > 1 else []
    for train, validation in folds:
        if set(labels[rows[train]]) == set(labels):
            return rows[train], rows[validation]
    raise InputError("A class has too few distinct images or patients to train, validate and test.")


def split_by_shares(
    labels: np.ndarray, groups: np.ndarray, shares: Sequence[float], seed: int
) -> np.ndarray:
    """Each image's side, as an index into `shares`. Each class is shared out, a group at a time.

    A group goes to a side that lacks its rarest class, or else to the one that is furthest behind.
    """
    numbers = pd.factorize(groups)[0]
    members = pd.Series(labels).groupby(numbers).agg(list)
    totals, wanted = np.bincount(labels), np.flatnonzero(shares)
    filled, sides = np.zeros((len(totals), len(wanted))), np.empty(len(members), int)
    # Groups with several classes go first, so that the others can make up for them.
    order = np.random.default_rng(seed).permutation(len(members))
    for group in sorted(order, key=lambda group: len(set(members[group])) == 1):
        rarest = min(members[group], key=lambda label: totals[label])
        progress = (filled[rarest] + members[group].count(rarest) / 2) / np.take(shares, wanted)
        side = np.lexsort((progress, filled[rarest] > 0))[0]
        np.add.at(filled[:, side], members[group], 1)
        sides[group] = wanted[side]
    return sides[numbers]


def twin_safe_folds(labels: np.ndarray, groups: np.ndarray, count: int) -> Folds:
    """Deal each class's twin groups to the folds in turn, so that no group is ever split.

    A class that is a single group cannot be tested without training on a twin, so it stays on
    the training side of every fold.
    """
    group_class = pd.Series(labels).groupby(groups, sort=False).first()
    by_class = group_class.groupby(group_class)
    group_fold = (by_class.cumcount() % count).where(by_class.transform("size") > 1, -1)
    splitter = PredefinedSplit(group_fold.loc[groups])
    if splitter.get_n_splits() < count:
        raise InputError(f"{count} folds need a class with {count} images that are not twins.")
    return list(splitter.split())
