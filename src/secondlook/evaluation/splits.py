"""Cross-validation folds, as pairs of index arrays: training, test."""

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
    return list(splitter.split(labels, labels, groups))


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
