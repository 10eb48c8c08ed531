"""Classifying by overall colour, for classes that need it.

The recipes give each channel of each image a mean of 0 and a standard deviation of 1. That makes
them blind to the lighting, but also to red against green. The six numbers that it removes go to a
linear discriminant here, whose scores are added to the recipe's only if that clearly helps.
"""

import cv2
import numpy as np

from secondlook.models.temperature import temperature
from secondlook.training.recipe import Weights

SLOPES, OFFSETS = "colour.slopes", "colour.offsets"
# Rounding and JPEG alone can move a colour by this share.
NOISE = 0.005
FEWEST_MENDED, SMALLEST_SHARE_MENDED = 2, 0.03


def features(images: np.ndarray) -> np.ndarray:
    """(images, 6) for 8-bit (images, size, size, 3).

    Of the channels' means, and again of their deviations: the logarithms of green, of red over
    green, and of blue over green. The two ratios do not change with the exposure.
    """
    statistics = np.array([cv2.meanStdDev(image) for image in images]).reshape(-1, 2, 3)
    red, green, blue = np.log1p(statistics).transpose(2, 0, 1)
    return np.hstack([green, red - green, blue - green])


def fit(colours: np.ndarray, labels: np.ndarray, weight: float = 1) -> Weights:
    """A linear discriminant of (images, 6), whose scores are multiplied by `weight`.

    It takes the classes as equally common, since the recipe's scores already know how common.
    """
    centres = np.array([colours[labels == label].mean(0) for label in range(labels.max() + 1)])
    covariance = np.cov(colours - centres[labels], rowvar=False)
    # The fewer the images, the less their correlations can be trusted.
    shrinkage = len(covariance) / (len(covariance) + len(colours))
    added = np.diag(shrinkage * covariance.diagonal() + NOISE**2)
    slopes = np.linalg.solve((1 - shrinkage) * covariance + added, centres.T).T
    offsets = -(slopes * centres).sum(1) / 2
    return {SLOPES: weight * slopes, OFFSETS: weight * offsets}


def scores(weights: Weights, colours: np.ndarray) -> np.ndarray:
    """Log-probabilities, as (images, classes), give or take a constant for each image."""
    return colours @ weights[SLOPES].T + weights[OFFSETS]


def choose_weight(by_recipe: np.ndarray, by_colour: np.ndarray, labels: np.ndarray) -> float:
    """How much of the scores by colour to add to the recipe's. Both are held-out (images, classes).

    It is 0 unless colour mends clearly more answers than it spoils, since a model that looks at
    colour can be misled by another lamp or camera.
    """
    # This puts both on one scale, on which each is as confident as it is right.
    weight = temperature(by_recipe, labels) / temperature(by_colour, labels)
    right_before = by_recipe.argmax(1) == labels
    right_after = (by_recipe + weight * by_colour).argmax(1) == labels
    mended, spoilt = np.sum(right_after & ~right_before), np.sum(right_before & ~right_after)
    needed = 2 * spoilt + max(FEWEST_MENDED, SMALLEST_SHARE_MENDED * len(labels))
    return weight if mended >= needed else 0.0
