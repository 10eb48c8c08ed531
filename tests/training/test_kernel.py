"""The kernel model, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from secondlook.training.classifier import Split
from secondlook.training.kernel import kernel_probabilities, ridge

GRADES, GROUPS = np.arange(300) % 5, np.arange(300)
SPLIT = Split(*np.split(np.arange(300), [220, 250]))


def test_left_out_scores_equal_refitting_without_the_group():
    random = np.random.default_rng(0)
    kernel, targets = rbf_kernel(random.normal(size=(12, 3))), random.normal(size=(12, 2))
    groups = random.integers(5, size=12)
    _, left_out = ridge(kernel, targets, groups, 0.2)
    for out in groups == np.unique(groups)[:, None]:
        model = KernelRidge(0.2, kernel="precomputed")
        model.fit(kernel[np.ix_(~out, ~out)], targets[~out])
        assert left_out[out] == pytest.approx(model.predict(kernel[np.ix_(out, ~out)]))


def test_the_kernel_model_learns_and_takes_nothing_from_other_test_rows():
    features = np.random.default_rng(0).normal(size=(300, 5)) + 6 * np.eye(5)[GRADES]
    probabilities = kernel_probabilities([features], GRADES, GROUPS, SPLIT.train, SPLIT.test, 0.2)
    assert (probabilities.argmax(1) == GRADES[SPLIT.test]).all()
    grades = GRADES.copy()
    grades[SPLIT.test], features[SPLIT.test[1:]] = 0, 100
    assert kernel_probabilities([features], grades, GROUPS, SPLIT.train, SPLIT.test, 0.2)[
        0
    ] == pytest.approx(probabilities[0])


def test_the_kernel_model_takes_two_classes():
    labels = GRADES % 2
    features = np.random.default_rng(0).normal(size=(300, 2)) + 8 * np.eye(2)[labels]
    probabilities = kernel_probabilities([features], labels, GROUPS, SPLIT.train, SPLIT.test, 0.2)
    assert probabilities[np.arange(50), labels[SPLIT.test]].min() > 0.8
