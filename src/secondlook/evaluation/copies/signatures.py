"""The fast search, for whole copies: resized, saved again, mirrored or turned by quarters.

Images of one kind, such as retinas, have nearly equal thumbnails, so we compare fine detail. It is
kept as cosine (DCT) coefficients, in which a mirror only changes signs and a turn also transposes.
"""

from typing import NamedTuple

import cv2
import numpy as np

from secondlook._support.progress import parallel_map
from secondlook.evaluation.copies.alignment import scaling
from secondlook.evaluation.copies.pictures import resize

COPY_CORRELATION = 0.9
SIDE, WAVES, BLOCK, SHORTLIST = 64, 28, 128, 32
# Detail that is fainter than this many grey levels may be noise, and is not amplified.
FAINTEST = 1.5
# Edges above this count for less: the strongest are often a frame that many images share.
STRONG = 20

_SIGNS = (np.ones(WAVES, np.float32), np.resize(np.array([1, -1], np.float32), WAVES))
_MIRRORS = np.stack([np.outer(down, across) for down in _SIGNS for across in _SIGNS])


class Lookalike(NamedTuple):
    first: int
    second: int
    correlation: float
    view: int  # which of the eight mirrors and turns of the first looks like the second


def signature(rgb: np.ndarray) -> np.ndarray:
    """An image's detail (WAVES, WAVES), with a length of 1. Zero if it has none."""
    small = resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32), SIDE, SIDE)
    detail = small - cv2.GaussianBlur(small, (0, 0), 1.5)
    contrast = np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 2))
    even = detail / (FAINTEST + contrast + contrast**2 / STRONG)
    waves = cv2.dct(even)[:WAVES, :WAVES]
    length = np.linalg.norm(waves)
    return waves / length if length > 0.01 else np.zeros_like(waves)


def lookalikes(
    signatures: np.ndarray, queries: np.ndarray, groups: np.ndarray, limit: float
) -> list[Lookalike]:
    """For each query, the most alike image outside its group, if that correlates above `limit`."""
    # No mirror or turn changes these sizes, and by the Cauchy-Schwarz inequality their dot product
    # is at least the correlation under any of them. So they rule out most pairs cheaply.
    upper, lower = np.triu_indices(WAVES)
    sizes = np.empty((len(signatures), len(upper)), np.float32)
    for size, waves in zip(sizes, signatures, strict=True):
        size[:] = np.hypot(waves[upper, lower], waves[lower, upper] * (upper != lower))

    def search(block: np.ndarray) -> list[Lookalike]:
        found = []
        for query, bounds in zip(block, sizes[block] @ sizes.T, strict=True):
            others = np.flatnonzero((bounds > limit) & (groups != groups[query]))
            if len(others) > SHORTLIST:
                others = others[np.argpartition(-bounds[others], SHORTLIST)[:SHORTLIST]]
            if len(others):
                own = signatures[query]
                views = np.concatenate([own * _MIRRORS, own.T * _MIRRORS]).reshape(8, -1)
                alike = signatures[others].reshape(len(others), -1) @ views.T
                best, view = divmod(int(alike.argmax()), 8)
                if alike.max() > limit:
                    found.append(
                        Lookalike(query, int(others[best]), min(float(alike.max()), 1), view)
                    )
        return found

    blocks = [queries[start : start + BLOCK] for start in range(0, len(queries), BLOCK)]
    return [pair for found in parallel_map(search, blocks, "Comparing images") for pair in found]


def transform_of(view: int, shape: tuple[int, ...], other: tuple[int, ...]) -> np.ndarray:
    """A lookalike's view, as a transform from a picture of this shape to one of the other."""
    transposed, upside_down, mirrored = np.unravel_index(view, (2, 2, 2))
    swap = np.eye(3)[[1, 0, 2]] if transposed else np.eye(3)
    flip = np.diag([-1 if mirrored else 1, -1 if upside_down else 1, 1])
    # A frame of one pixel has its centre at the origin, which flips and swaps leave in place.
    return scaling((1, 1), other) @ flip @ swap @ scaling(shape, (1, 1))
