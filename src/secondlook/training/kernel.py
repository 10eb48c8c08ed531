"""A kernel model: it classes an image by the training images whose features resemble it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import StandardScaler

from secondlook._support.cache import cached

KERNEL_WIDTH, MOST_DEVIATIONS = 4, 5


@dataclass(frozen=True)
class KernelModel:
    """Kernel ridge regression scores each class; a logistic regression makes them probabilities.

    An image has one feature vector from each of several backbones, and they count equally.
    """

    known: list[np.ndarray]  # the training images' features
    weights: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit(
        cls, features: list[np.ndarray], labels: np.ndarray, groups: np.ndarray, penalty: float
    ) -> Self:
        """`features` holds an (images, features) array for each backbone. `groups` are twins."""
        targets = np.eye(labels.max() + 1)[labels]
        kernel = similarities(features, features)
        weights, left_out = ridge(kernel, targets - targets.mean(0), groups, penalty)
        calibration = LogisticRegression(alpha=0.1, max_iter=300).fit(left_out, labels)
        slopes, offsets = for_every_class(calibration)
        return cls(features, weights @ slopes.T, offsets)

    def probabilities(self, features: list[np.ndarray]) -> np.ndarray:
        return softmax(similarities(features, self.known) @ self.weights + self.offsets, 1)


def for_every_class(linear: Any) -> tuple[np.ndarray, np.ndarray]:
    """A linear model's slopes and offsets. With two classes, scikit-learn has only the second's."""
    slopes, offsets = linear.coef_, linear.intercept_
    if len(slopes) == 1:
        return np.vstack([0 * slopes, slopes]), np.concatenate([0 * offsets, offsets])
    return slopes, offsets


def similarities(new: list[np.ndarray], known: list[np.ndarray]) -> np.ndarray:
    """A Gaussian kernel, with every feature scaled as it varies among the `known` images."""
    distances = np.zeros((len(new[0]), len(known[0])))
    for pair in zip(new, known, strict=True):
        scaler = StandardScaler().fit(pair[1])
        scaled = [scaler.transform(part).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS) for part in pair]
        distances += euclidean_distances(*scaled, squared=True) / pair[1].shape[1]
    return np.exp(-distances / len(known) / KERNEL_WIDTH)


def ridge(
    kernel: np.ndarray, targets: np.ndarray, groups: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and what each row would score had its group been left out, with no refitting."""
    inverse = np.linalg.inv(kernel + penalty * np.eye(len(kernel)))
    weights, left_out = inverse @ targets, targets.copy()
    for rows in pd.Series(groups).groupby(groups).indices.values():
        left_out[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], weights[rows])
    return weights, left_out


@cached
def kernel_probabilities(
    features: list[np.ndarray],
    labels: np.ndarray,
    groups: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    penalty: float,
) -> np.ndarray:
    """Fit a `KernelModel` to the `train` rows. Returns (test rows, classes)."""
    known = [part[train] for part in features]
    model = KernelModel.fit(known, labels[train], groups[train], penalty)
    return model.probabilities([part[test] for part in features])
