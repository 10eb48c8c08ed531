"""Whether an image is like the training images: its Mahalanobis distance from them.

A classifier must pick one of its classes, and can be sure of it for an image of anything at all.
So this check does not ask the classifier. It has its own features, the same for every recipe.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from secondlook.training.backbones import Backbone
from secondlook.training.features import extract
from secondlook.training.hardware import Hardware
from secondlook.training.recipe import Recipe

# The last layer says what an image shows. At 126 pixels, it confuses paintings with other things.
NETWORK, SIZE, LAYERS = "vit_small_patch14_dinov2.lvd142m", 224, (11,)
MOST_IMAGES, FOLDS = 1000, 10
# Added to the variance in every direction, since a small set shows only some of them.
RIDGE = 0.003
# Other kinds of image are farther than this, even from a set whose images are nearly all the same.
LOWEST_LIMIT = 0.55


class Gaussian(NamedTuple):
    """The training images' mean features, and how they vary."""

    mean: np.ndarray  # (channels,)
    whitening: np.ndarray  # (channels, channels): it shrinks the directions in which they vary

    @classmethod
    def fit(cls, features: np.ndarray, weights: np.ndarray) -> Self:
        """`features` is (images, channels), and each image has one of the `weights`."""
        covariance = np.cov(features, rowvar=False, aweights=weights, bias=True)
        variances, directions = np.linalg.eigh(covariance)
        whitening = directions * np.sqrt(RIDGE / (variances + RIDGE))
        mean = np.average(features, axis=0, weights=weights)
        return cls(mean.astype(np.float32), whitening.astype(np.float32))

    def distances(self, features: np.ndarray) -> np.ndarray:
        """One for each row of (images, channels). It is about 1 for an unrelated image."""
        return np.linalg.norm((features - self.mean) @ self.whitening, axis=1)


class Region(NamedTuple):
    """Where the familiar images are: within the limit of any of these Gaussians."""

    means: np.ndarray  # (gaussians, channels)
    whitenings: np.ndarray  # (gaussians, channels, channels)
    limits: tuple[float, ...]

    def excludes(self, features: np.ndarray) -> np.ndarray:
        """True for each row of (images, channels) that is unfamiliar."""
        parts = zip(self.means, self.whitenings, self.limits, strict=True)
        beyond = [
            Gaussian(mean, whitening).distances(features) > limit
            for mean, whitening, limit in parts
        ]
        return np.all(beyond, axis=0)


def load_backbone(hardware: Hardware) -> Backbone:
    return Backbone.pretrained(NETWORK, SIZE, hardware, "as pretrained", LAYERS)


def embed(images: np.ndarray, backbone: Backbone) -> np.ndarray:
    """Features of length 1, as (images, channels), for 8-bit (images, size, size, 3)."""
    return normalize(extract(backbone, images).values)


def embed_views(images: np.ndarray, recipe: Recipe, backbone: Backbone, seed: int) -> np.ndarray:
    """The same for each image and the recipe's other views of it: (images, views, channels)."""
    views = [images, *recipe.other_views(images, seed)]
    return np.stack([embed(view, backbone) for view in views], axis=1)


def sample(rows: np.ndarray, labels: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """At most `MOST_IMAGES` of the rows, from as many classes and groups as can be."""
    table = pd.DataFrame({"label": labels, "group": groups}).loc[rows]
    table = table.sample(frac=1, random_state=seed)
    table["turn in group"] = table.groupby(["label", "group"]).cumcount()
    table = table.sort_values("turn in group", kind="stable")
    turn_in_class = table.groupby("label").cumcount()
    return np.sort(turn_in_class.nsmallest(MOST_IMAGES).index)


def fit(features: np.ndarray, groups: np.ndarray) -> Region:
    """The region around (images, views, channels), whose first view is the image itself."""
    _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    weights = 1 / sizes[numbers]  # a group counts once, however large it is
    originals, (_, views, channels) = features[:, 0], features.shape
    gaussians = [Gaussian.fit(originals, weights)]
    limits = [_limit(originals, weights, folds=numbers % FOLDS)]
    if views > 1:
        # Altered copies stray so far that a limit wide enough for all would admit other kinds.
        gaussians.append(Gaussian.fit(features.reshape(-1, channels), weights.repeat(views)))
        limits.append(LOWEST_LIMIT)
    means, whitenings = map(np.stack, zip(*gaussians, strict=True))
    return Region(means, whitenings, tuple(limits))


def _limit(features: np.ndarray, weights: np.ndarray, folds: np.ndarray) -> float:
    """From the distances of images whose whole group was left out, as a new image's would be.

    A twin that was left in would make the limit too tight.
    """
    distances = np.empty(len(features))
    for fold in np.unique(folds):
        out = folds == fold
        distances[out] = Gaussian.fit(features[~out], weights[~out]).distances(features[out])
    # Not the largest distance: one stray image in the training set would let everything in.
    far = _weighted_quantile(distances, weights, 0.95)
    margin = 1.05 + 0.5 / np.sqrt(len(features))  # a small set tells less of how far images stray
    return float(max(margin * far, LOWEST_LIMIT))


def _weighted_quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = np.argsort(values)
    below = np.cumsum(weights[order]) - weights[order]
    return float(np.interp(share * below[-1], below, values[order]))
