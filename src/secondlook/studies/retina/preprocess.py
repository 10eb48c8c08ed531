"""The paper's CLAHE and its class balancing."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from secondlook.errors import InputError

TILES, MOST_ZOOM = 8, 1.1


def clahe(grey: np.ndarray, clip_limit: float) -> np.ndarray:
    """Equalise a stack of 8-bit grey images, (images, height, width), each in 8x8 tiles."""
    if grey.ndim != 3 or grey.shape[-1] < TILES:
        raise InputError(f"This takes a stack of grey images, not an array of shape {grey.shape}.")
    equaliser = cv2.createCLAHE(clip_limit, (TILES, TILES))
    return np.stack([equaliser.apply(image) for image in grey])


def clipped_histogram(tile: np.ndarray, clip_limit: float) -> np.ndarray:
    """No bin may pass `clip_limit` times the mean; what is cut off is shared among all."""
    counts = np.bincount(tile.ravel(), minlength=256)
    kept = np.minimum(counts, max(int(clip_limit * tile.size / 256), 1))
    return kept + (counts - kept).sum() / 256


@dataclass(frozen=True)
class Pool:
    """Every original, then the copies that make each class as large as the largest."""

    sources: np.ndarray
    flips: np.ndarray  # (n, 2): left to right, top to bottom
    zooms: np.ndarray

    @classmethod
    def balanced(cls, labels: np.ndarray, seed: int) -> Self:
        random, counts = np.random.default_rng(seed), np.bincount(labels)
        # Each image in turn, so that any part of a class has its share of the copies.
        members = (random.permutation(np.flatnonzero(labels == c)) for c in range(len(counts)))
        copied = [np.resize(rows, counts.max() - len(rows)) for rows in members]
        sources = np.concatenate([np.arange(len(labels)), *copied])
        flips = random.random((len(sources), 2)) < 0.5
        zooms = random.uniform(1, MOST_ZOOM, len(sources))
        flips[: len(labels)], zooms[: len(labels)] = False, 1
        return cls(sources, flips, zooms)

    @property
    def is_copy(self) -> np.ndarray:
        return self.sources != np.arange(len(self.sources))

    def draw(self, originals: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """The pixels of these rows of the pool, or of all."""
        chosen: Iterable[int] = range(len(self.sources)) if rows is None else rows
        drawn = [alter(originals[self.sources[i]], self.flips[i], self.zooms[i]) for i in chosen]
        return np.stack(drawn)


def alter(image: np.ndarray, flips: np.ndarray, zoom: float) -> np.ndarray:
    """Flip and zoom about the centre."""
    size = np.array(image.shape[1::-1])
    scales = zoom * np.where(flips, -1, 1)
    matrix = np.column_stack([np.diag(scales), (1 - scales) * (size - 1) / 2])
    options = {"flags": cv2.INTER_CUBIC, "borderMode": cv2.BORDER_REPLICATE}
    return cv2.warpAffine(image, matrix, size.tolist(), **options)  # type: ignore[call-overload]
