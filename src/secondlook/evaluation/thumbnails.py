"""Look-alikes: images whose thumbnails are nearly equal."""

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import connected_components

from secondlook.data.images import resize_all, to_grey

TWIN_CORRELATION = 0.98


def thumbnails(grey: np.ndarray, side: int = 32) -> np.ndarray:
    """Thumbnails as centred unit vectors, so that a dot product is a correlation."""
    vectors = resize_all(grey, side).reshape(len(grey), -1).astype(np.float32)
    vectors -= vectors.mean(axis=1, keepdims=True)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def similar_thumbnails(images: np.ndarray, threshold: float = TWIN_CORRELATION) -> np.ndarray:
    """A group number for each RGB image. A look-alike of a look-alike is in the same group."""
    vectors = thumbnails(to_grey(images))
    blocks = np.array_split(vectors, len(vectors) // 1024 + 1)
    alike = vstack([csr_array(block @ vectors.T > threshold) for block in blocks])
    return connected_components(alike, directed=False)[1]


def most_alike(
    grey: np.ndarray, candidates: np.ndarray, side: int = 32
) -> tuple[np.ndarray, np.ndarray]:
    """For each image, the candidate that it correlates with most, and that correlation."""
    correlations = thumbnails(grey, side) @ thumbnails(candidates, side).T
    return correlations.argmax(axis=1), correlations.max(axis=1)
