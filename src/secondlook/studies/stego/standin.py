"""Drawn faces and splashes, for when the real images cannot be had."""

import cv2
import numpy as np

from secondlook.data.images import resize
from secondlook.data.imageset import ImageSet
from secondlook.data.loading import generated_set

SIDE, KINDS = 256, ("secrets", "covers")


def stand_in(count: int, size: int) -> ImageSet:
    """Half are faces, and half splashes."""
    each = count // 2
    images = np.stack([resize(draw(n), size) for draw in (_face, _splashes) for n in range(each)])
    return generated_set(images, np.repeat([0, 1], each), KINDS)


def _face(seed: int) -> np.ndarray:
    random = np.random.default_rng([0, seed])
    image = np.full((SIDE, SIDE, 3), random.integers(256, size=3), np.uint8)
    x, y, wide, tall = random.integers([108, 120, 55, 75], [148, 145, 80, 100]).tolist()
    hair, skin = random.integers(140, size=3), random.uniform(0.5, 1) * np.array([250, 205, 175])
    cv2.ellipse(image, (x, y - 18), (wide + 16, tall + 8), 0, 0, 360, hair.tolist(), -1)
    cv2.ellipse(image, (x, y), (wide, tall), 0, 0, 360, skin.tolist(), -1)
    for eye in (x - wide // 2, x + wide // 2):
        cv2.circle(image, (eye, y - 15), 9, (30, 30, 40), -1)
    cv2.ellipse(image, (x, y + 35), (28, int(random.integers(3, 24))), 0, 0, 180, (150, 30, 40), 6)
    return cv2.GaussianBlur(image, (0, 0), 1.5)


def _splashes(seed: int) -> np.ndarray:
    random = np.random.default_rng([1, seed])
    ground, *paints = random.integers(256, size=(4, 3)).tolist()
    image = np.full((SIDE, SIDE, 3), ground, np.uint8)
    for stroke in range(30):
        path = random.integers(SIDE, size=2) + random.integers(-45, 46, (5, 2)).cumsum(0)
        width = int(random.integers(2, 14))
        cv2.polylines(image, [path.astype(np.int32)], False, paints[stroke % 3], width)
    return cv2.GaussianBlur(image, (0, 0), 1)
