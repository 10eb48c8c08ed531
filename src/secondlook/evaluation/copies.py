"""Copies of a picture: resized, saved again, mirrored or turned by quarters.

Images of one kind, such as retinas, have nearly equal thumbnails, so we compare fine detail. It is
kept as cosine (DCT) coefficients, in which a mirror only changes signs and a turn also transposes.
"""

import cv2
import numpy as np
import pandas as pd

from secondlook._support.progress import progress
from secondlook.data.images import resize

COPY_CORRELATION = 0.9
SIDE, WAVES, BLOCK = 64, 28, 512
# Detail that is fainter than this many grey levels may be noise, and is not amplified.
FAINTEST = 1.5
# Edges above this count for less: the strongest are often a frame that many images share.
STRONG = 20

_SIGNS = (np.ones(WAVES, np.float32), np.resize(np.array([1, -1], np.float32), WAVES))
_MIRRORS = np.stack([np.outer(down, across) for down in _SIGNS for across in _SIGNS])


def signature(grey: np.ndarray) -> np.ndarray:
    """An image's detail, at equal contrast everywhere, with a length of 1. Zero if it has none."""
    small = resize(grey.astype(np.float32), SIDE)
    detail = small - cv2.GaussianBlur(small, (0, 0), 1.5)
    contrast = np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 2))
    even = detail / (FAINTEST + contrast + contrast**2 / STRONG)
    waves = cv2.dct(even)[:WAVES, :WAVES]
    length = np.linalg.norm(waves)
    return waves / length if length > 0.01 else np.zeros_like(waves)


def copy_groups(signatures: np.ndarray, limit: float = COPY_CORRELATION) -> np.ndarray:
    """A group number for each signature. A copy of a copy is in the same group."""
    # No mirror or turn changes these sizes, and by the Cauchy-Schwarz inequality their dot product
    # is at least the correlation under any of them. So they lose no pair, and rule out most.
    upper, lower = np.triu_indices(WAVES)
    sizes = np.hypot(signatures[:, upper, lower], signatures[:, lower, upper] * (upper != lower))
    flat, groups = signatures.reshape(len(signatures), -1), np.arange(len(signatures))
    for start in progress(range(0, len(sizes), BLOCK), "Comparing images", leave=False):
        possible = sizes[start : start + BLOCK] @ sizes[start:].T > limit
        for row, candidates in enumerate(possible, start):
            others = start + np.flatnonzero(candidates)
            if len(others := others[groups[others] != groups[row]]):
                own = signatures[row]
                views = np.concatenate([own * _MIRRORS, own.T * _MIRRORS]).reshape(8, -1)
                if len(copies := others[(flat[others] @ views.T).max(1) > limit]):
                    groups[np.isin(groups, groups[copies])] = groups[row]
    return pd.factorize(groups)[0]
