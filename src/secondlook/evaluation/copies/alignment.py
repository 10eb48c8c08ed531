"""Lining two pictures up. A transform is a 3 × 3 matrix from (x, y, 1) in one to the other."""

import cv2
import numpy as np

from secondlook.evaluation.copies.keypoints import LENGTH, MIRROR, Keypoints
from secondlook.evaluation.copies.pictures import even_contrast

FEWEST_MATCHES = 5
MOST_ZOOM = 4


def match(one: Keypoints, other: Keypoints) -> list[np.ndarray]:
    """The affine transforms that the keypoints support, unmirrored or mirrored, the best first."""
    if min(len(one.places), len(other.places)) < FEWEST_MATCHES:
        return []
    found = []
    for signs, handedness in ((1, 1), (MIRROR, -1)):
        alike = one.descriptors.astype(np.float32) @ (other.descriptors * signs).T
        nearest = alike.argmax(axis=1)
        mutual = alike.argmax(axis=0)[nearest] == np.arange(len(nearest))
        good = mutual & (alike.max(axis=1) > 0.7 * LENGTH**2)
        if good.sum() < FEWEST_MATCHES:
            continue
        here = one.places[good].astype(np.float32)
        there = other.places[nearest[good]].astype(np.float32)
        # True matches are all turned by about the same angle, which leaves RANSAC little to do.
        turns = here[:, 2] - handedness * there[:, 2]
        agree = np.abs((turns[:, None] - turns + 180) % 360 - 180) < 25
        kept = agree[agree.sum(axis=1).argmax()]
        if kept.sum() < FEWEST_MATCHES:
            continue
        # OpenCV's RANSAC starts from the same seed on every call.
        affine, inliers = cv2.estimateAffine2D(here[kept, :2], there[kept, :2], maxIters=300)
        if affine is not None and inliers.sum() >= FEWEST_MATCHES:
            found.append((int(inliers.sum()), np.vstack([affine, [0, 0, 1]])))
    found.sort(key=lambda pair: -pair[0])
    return [
        transform for count, transform in found if 2 * count > found[0][0] and plausible(transform)
    ]


def plausible(transform: np.ndarray) -> bool:
    """Whether it stretches and shrinks no more than an augmentation would."""
    if not np.isfinite(transform).all() or not transform[2, 2]:
        return False
    most, least = np.linalg.svd(transform[:2, :2] / transform[2, 2], compute_uv=False)
    return bool(least > 1 / MOST_ZOOM and most < MOST_ZOOM and np.linalg.det(transform))


def refine(one: np.ndarray, other: np.ndarray, transform: np.ndarray) -> np.ndarray:
    """A rough transform made exact, with perspective, by tracking a grid of small patches."""
    rows, columns = np.nonzero(overlap(one.shape, other.shape, transform)[8::16, 8::16])
    if len(rows) < 12:
        return transform
    grid = (8 + 16 * np.column_stack([columns, rows])).astype(np.float32)
    moved, tracked, _ = cv2.calcOpticalFlowPyrLK(
        even_contrast(one),
        even_contrast(warp(other, transform, one.shape)),
        grid,
        grid.copy(),
        winSize=(16, 16),
        maxLevel=1,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
    )
    kept = tracked.ravel() > 0
    if kept.sum() < 12:
        return transform
    correction, _ = cv2.findHomography(grid[kept], moved[kept], cv2.RANSAC, 1.0, maxIters=100)
    if correction is None or not plausible(transform @ correction):
        return transform
    return transform @ correction


def warp(
    other: np.ndarray,
    transform: np.ndarray,
    shape: tuple[int, ...],
    border: int = cv2.BORDER_REPLICATE,
) -> np.ndarray:
    """The other picture, as it lies in the frame of the one, which has this shape."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(other, transform, shape[1::-1], flags=flags, borderMode=border)


def overlap(shape: tuple[int, ...], other: tuple[int, ...], transform: np.ndarray) -> np.ndarray:
    """A mask of this shape: where a picture of the other shape lies, less a margin for filters."""
    covered = warp(np.ones(other, np.uint8), transform, shape, cv2.BORDER_CONSTANT)
    return cv2.erode(covered, np.ones((7, 7), np.uint8), borderValue=(0,)) > 0


def scaling(shape: tuple[int, ...], other: tuple[int, ...]) -> np.ndarray:
    """The transform that stretches a frame of this shape over one of the other shape."""
    down, across = other[0] / shape[0], other[1] / shape[1]
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
