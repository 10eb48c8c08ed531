"""Folds that keep twins together."""

import numpy as np
import pytest

from secondlook.errors import InputError
from secondlook.evaluation.splits import twin_safe_folds


@pytest.mark.parametrize("seed", range(10))
def test_folds_never_split_a_group(seed):
    rng = np.random.default_rng(seed)
    groups = np.append(rng.integers(60, size=150), [99, 99])
    labels = np.where(groups == 99, 9, groups % 5)
    folds = twin_safe_folds(labels, groups, 4)
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        assert set(labels[train]) == set(labels)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(150))


def test_too_few_groups_for_the_folds():
    with pytest.raises(InputError, match="not twins"):
        twin_safe_folds(np.array([0, 0, 1, 1]), np.array([0, 0, 1, 2]), 4)
