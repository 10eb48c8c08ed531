"""The paper's ten hand-written augmentations, on 8-bit images. The eleventh is in `dcgan`.

Each docstring is that augmentation's row in Table 1. Whatever is masked or moved out of the
frame becomes black.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from secondlook.errors import InputError

Augmentation = Callable[[np.ndarray, Generator], np.ndarray]


def flip(image: np.ndarray, rng: Generator) -> np.ndarray:
    """Horizontally and vertically, each with probability 0.5"""
    return np.flip(image, tuple(axis for axis in (0, 1) if rng.random() < 0.5)).copy()


def rotate(image: np.ndarray, rng: Generator) -> np.ndarray:
    """−30° to 30°, in steps of 10°"""
    angle = 10.0 * rng.integers(-3, 4)
    return _warp(image, cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2])


def scale(image: np.ndarray, rng: Generator) -> np.ndarray:
    """0.8 to 1.2 times"""
    return _warp(image, rng.uniform(0.8, 1.2) * np.eye(2))


def shear(image: np.ndarray, rng: Generator) -> np.ndarray:
    """−15° to 15°"""
    return _warp(image, np.array([[1, np.tan(np.radians(rng.uniform(-15, 15)))], [0, 1]]))


def translate(image: np.ndarray, rng: Generator) -> np.ndarray:
    """Up to 10% along each axis"""
    return _warp(image, np.eye(2), np.rint(rng.uniform(-0.1, 0.1, 2) * image.shape[1::-1]))


def cutout(image: np.ndarray, rng: Generator) -> np.ndarray:
    """1 to 3 squares of 50x50 pixels"""
    result = image.copy()
    for _ in range(rng.integers(1, 4)):
        _somewhere(result, 50, 50, rng)[:] = 0
    return result


def grid_mask(image: np.ndarray, rng: Generator) -> np.ndarray:
    """Blocks of 10x10 pixels, each masked with probability 0.5"""
    return _mask_blocks(image, 10, rng.random(_blocks(image, 10)) < 0.5)


def hide_and_seek(image: np.ndarray, rng: Generator) -> np.ndarray:
    """Patches of 16x16 pixels, over 20% of the image"""
    rows, columns = _blocks(image, 16)
    order = rng.permutation(rows * columns).reshape(rows, columns)
    return _mask_blocks(image, 16, order < round(0.2 * order.size))


def random_erasing(image: np.ndarray, rng: Generator) -> np.ndarray:
    """A rectangle of 10 to 20% of the area, filled with noise"""
    share, aspect = rng.uniform(0.1, 0.2), 2 ** rng.uniform(-1, 1)
    height, width = np.rint(np.sqrt([share * aspect, share / aspect]) * image.shape[:2])
    result = image.copy()
    patch = _somewhere(result, int(height), int(width), rng)
    patch[:] = rng.integers(256, size=patch.shape, dtype=np.uint8)
    return result


def sample_pairing(image: np.ndarray, rng: Generator, partners: np.ndarray) -> np.ndarray:
    """Two images blended 50:50"""
    shuffled = (partners[index] for index in rng.permutation(len(partners)))
    partner = next((other for other in shuffled if not np.array_equal(other, image)), image)
    return cv2.addWeighted(image, 0.5, partner, 0.5, 0)


# These need nothing but the image, so a copy made once serves every fold.
SINGLE_IMAGE: dict[str, Augmentation] = {
    augmentation.__name__: augmentation
    for augmentation in (
        *(flip, rotate, scale, shear, translate),
        *(cutout, grid_mask, hide_and_seek, random_erasing),
    )
}


def _warp(image: np.ndarray, linear: np.ndarray, shift: np.ndarray | float = 0) -> np.ndarray:
    """Apply a 2x2 matrix about the centre, then shift."""
    height, width = image.shape[:2]
    centre = np.array([width - 1, height - 1]) / 2
    matrix = np.column_stack([linear, centre - linear @ centre + shift])
    return cv2.warpAffine(image, matrix, (width, height))


def _somewhere(image: np.ndarray, height: int, width: int, rng: Generator) -> np.ndarray:
    """A view of a random rectangle that lies wholly inside the image."""
    if height > len(image) or width > image.shape[1]:
        raise InputError(f"This augmentation needs images of at least {width}x{height} pixels.")
    top, left = rng.integers([len(image) - height + 1, image.shape[1] - width + 1])
    return image[top : top + height, left : left + width]


def _blocks(image: np.ndarray, side: int) -> tuple[int, int]:
    return -(-image.shape[0] // side), -(-image.shape[1] // side)


def _mask_blocks(image: np.ndarray, side: int, masked: np.ndarray) -> np.ndarray:
    kept = (~masked).repeat(side, 0).repeat(side, 1)[: image.shape[0], : image.shape[1]]
    return cv2.copyTo(image, np.ascontiguousarray(kept).view(np.uint8))
