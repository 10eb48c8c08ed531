"""Resizing images, and making them grey."""

import cv2
import numpy as np


def resize(image: np.ndarray, size: int) -> np.ndarray:
    """To size x size: by area when shrinking, which does not alias, and bicubic when enlarging."""
    shrinking = min(image.shape[:2]) >= size
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return cv2.resize(image, (size, size), interpolation=method)


def resize_all(images: np.ndarray, size: int) -> np.ndarray:
    """(images, height, width) or (images, height, width, 3), each to size x size."""
    return np.stack([resize(image, size) for image in images])


def to_grey(images: np.ndarray) -> np.ndarray:
    """8-bit luma of one RGB image or of a stack."""
    rows = images.reshape(-1, *images.shape[-2:])
    return cv2.cvtColor(rows, cv2.COLOR_RGB2GRAY).reshape(images.shape[:-1])
