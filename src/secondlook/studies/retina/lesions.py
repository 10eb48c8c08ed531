"""What an enhancement does to small round spots, the shape of the earliest lesions."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import ndimage
from skimage.feature import peak_local_max

PATCH = 112
# The width at half height in pixels, and the change in brightness as a share.
KINDS = list(product((1.5, 3, 5), (-0.1, -0.05, 0.05, 0.1)))
SPOT_SIGMA, VISIBLE = 1.2, 20


def middle(images: np.ndarray) -> np.ndarray:
    """The central square of each image, which is all retina."""
    start = (images.shape[1] - PATCH) // 2
    return np.ascontiguousarray(images[:, start : start + PATCH, start : start + PATCH])


def plant(grey: np.ndarray, seed: int) -> tuple[np.ndarray, pd.DataFrame]:
    """The images with two spots of each kind in their `middle`, and where in it each one is."""
    random, spots = np.random.default_rng(seed), []
    places = np.array(list(product(range(16, PATCH - 15, 20), repeat=2)))
    down, across = np.indices(grey.shape[1:]) - (grey.shape[1] - PATCH) // 2
    planted = grey.astype(float)
    for number, image in enumerate(planted):
        for (width, change), (y, x) in zip(2 * KINDS, random.permutation(places), strict=False):
            image *= 1 + change * 0.5 ** (((down - y) ** 2 + (across - x) ** 2) / (width / 2) ** 2)
            spots.append((number, y, x, width, change))
    table = pd.DataFrame(spots, columns=["image", "y", "x", "width", "change"])
    return planted.round().clip(0, 255).astype(np.uint8), table


def contrast(spots: pd.DataFrame, planted: np.ndarray, clean: np.ndarray) -> np.ndarray:
    """The grey levels that each spot adds at its centre, in the direction that it was planted."""
    centres = spots["image"], spots["y"], spots["x"]
    return np.sign(spots["change"].to_numpy()) * (planted[centres].astype(float) - clean[centres])


def spot_strength(image: np.ndarray) -> np.ndarray:
    """Height in grey levels of a dark (first) or bright (second) round spot at each pixel.

    It is the weaker of the two principal curvatures, so a vessel, flat along its length, gets 0.
    """
    yy, xy, xx = (
        ndimage.gaussian_filter(image.astype(float), SPOT_SIGMA, order)
        for order in ((2, 0), (1, 1), (0, 2))
    )
    mean, gap = (yy + xx) / 2, np.hypot((yy - xx) / 2, xy)
    return 4 * SPOT_SIGMA**2 * np.stack([mean - gap, -mean - gap]).clip(min=0)


def lost_spots(images: np.ndarray, others: np.ndarray) -> tuple[int, int]:
    """How many visible spots `images` have, and how many are under half as strong in `others`."""
    seen = lost = 0
    for image, other in zip(images, others, strict=True):
        for here, there in zip(spot_strength(image), spot_strength(other), strict=True):
            peaks = tuple(peak_local_max(here, 2, VISIBLE, exclude_border=6).T)
            seen += len(peaks[0])
            lost += int((ndimage.maximum_filter(there, 3)[peaks] < here[peaks] / 2).sum())
    return seen, lost
