"""Twins among fundus photographs: copies of a file, and second photographs of one eye.

Thumbnails of different eyes are nearly equal, so we compare the vessels, which are as individual
as a fingerprint.
"""

from hashlib import sha256
from itertools import product

import cv2
import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from secondlook._support.cache import cached
from secondlook.data.images import resize
from secondlook.studies.retina import fundus
from secondlook.studies.retina.grades import REFERABLE

SAME_EYE_CORRELATION = 0.45
SIDE, MARGIN, MOST_SHIFT = 48, 10, 4


def vessel_pattern(image: np.ndarray) -> np.ndarray:
    """Fine detail of the green channel, at equal contrast everywhere."""
    green = resize(fundus.crop(image)[..., 1], 2 * SIDE).astype(np.float32)
    detail = cv2.GaussianBlur(green, (0, 0), 1) - cv2.GaussianBlur(green, (0, 0), 2.5)
    return resize(detail / (np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 4)) + 1e-3), SIDE)


@cached
def same_eye_groups(images: np.ndarray) -> np.ndarray:
    """A group number for each image. The eye may have moved a little between photographs."""
    patterns = np.stack([vessel_pattern(image) for image in images])

    def middles(down: int, right: int) -> np.ndarray:
        part = patterns[:, MARGIN + down : down - MARGIN, MARGIN + right : right - MARGIN]
        vectors = (part - part.mean((1, 2), keepdims=True)).reshape(len(part), -1)
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)

    unshifted, identical = middles(0, 0), identical_groups(images)
    alike = identical[:, None] == identical
    # Shifting one image up is shifting the other down, so half of the shifts are enough.
    for shift in product(range(MOST_SHIFT + 1), range(-MOST_SHIFT, MOST_SHIFT + 1)):
        alike |= unshifted @ middles(*shift).T > SAME_EYE_CORRELATION
    return connected_components(csr_array(alike), directed=False)[1]


def identical_groups(images: np.ndarray) -> np.ndarray:
    """A group number for each image, shared by those that are equal pixel for pixel."""
    return pd.factorize(np.array([sha256(image.tobytes()).hexdigest() for image in images]))[0]


def summary(groups: np.ndarray, grades: np.ndarray) -> dict[str, float]:
    """How many images have a twin, and how often the grades of twins differ."""
    each = pd.Series(grades).groupby(groups).agg(["size", "min", "max"]).query("size > 1")
    across = (each["min"] < REFERABLE) & (each["max"] >= REFERABLE)
    return {
        "groups": len(each),
        "images": each["size"].sum(),
        "groups with conflicting grades": (each["min"] < each["max"]).sum(),
        "of those, across the referral line": across.sum(),
    }
