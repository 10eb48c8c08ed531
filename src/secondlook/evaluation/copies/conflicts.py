"""Where two pictures that have been lined up show different things.

Two objects on one background, or two scenes under one caption, share most of their detail. What
tells them from copies is the rest: a copy differs from its original only where it was erased.
"""

import cv2
import numpy as np

from secondlook.evaluation.copies.pictures import blur

# In grey levels: a change that no change of tone explains.
CLEAR_CHANGE = 16
TONES = 32
# Of a patch of fewer pixels than this, the rounded corners are much of the outline.
SMALL_PATCH = 400


def opposed_slopes(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, bool]:
    """A mask of where brightness rises in different directions, and whether a patch is erased.

    No change of tone turns a slope, so this tells copies from different scenes under one caption,
    or from different objects on one background.
    """
    (slope, plain), (other_slope, other_plain) = _slope(one), _slope(other)
    apart = (slope * other_slope).sum(axis=0) < 0.5  # by over 60 degrees
    opposed = apart & slope.any(axis=0) & other_slope.any(axis=0)
    return _without_specks(opposed, 3), bool((plain != other_plain).mean() > 0.005)


def _slope(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit gradients (2, height, width), and a mask of what is flat or pure speckle.

    A gradient is zero where noise or an erased patch could explain it.
    """
    gradient = np.stack(np.gradient(blur(picture, 1.6)))
    steepness = np.sqrt((gradient**2).sum(axis=0))
    # JPEG leaves ripples beside a strong edge, so a small patch is never quite flat.
    flat = _spread(picture, 5) <= np.clip(_spread(picture, 11) // 12, 1, 4)
    grain, speckled, flat_under_noise = _grain_and_speckle(picture)
    patch_edge = (_widened(flat, 15) | _widened(flat_under_noise, 23)) & (steepness > 1.5)
    trusted = (steepness**2 > 0.005 + 0.08 * grain) & ~patch_edge & ~_widened(speckled, 11)
    return np.where(trusted, gradient / (steepness + 1e-6), 0), flat | speckled


def replaced(one: np.ndarray, other: np.ndarray, agreeing: np.ndarray, upright: bool) -> np.ndarray:
    """A mask of where one picture shows something that the other does not.

    `agreeing` marks where their detail is the same. A patch of noise, or of one colour, was erased
    and not replaced. In `upright` pictures it must have upright edges, or it is a plain object.
    """
    smooth, known = (blur(one, 1), blur(other, 1)), _widened(agreeing, 9)
    if known.sum() < 4 * TONES:
        return np.zeros_like(agreeing)
    change = np.minimum(_beyond_tone(*smooth, known), _beyond_tone(*smooth[::-1], known))
    changed = ~agreeing & (change > CLEAR_CHANGE)
    erased = np.zeros_like(changed)
    for picture in (one, other):
        plain = _spread(picture, 3) <= np.clip(_spread(picture, 11) // 8, 1, 10)
        plain = cv2.medianBlur(plain.astype(np.uint8), 5) > 0
        if upright:
            plain = _upright_patches(plain, changed)
        _, speckled, flat_under_noise = _grain_and_speckle(picture)
        erased |= _widened(plain | speckled, 9) | _widened(flat_under_noise & changed, 15)
    return _without_specks(changed & ~erased, 3)


def _beyond_tone(source: np.ndarray, target: np.ndarray, known: np.ndarray) -> np.ndarray:
    """How far the target is from what goes with the source's grey level in the `known` places."""
    order = np.argsort(source[known])
    bands = order[: len(order) // TONES * TONES].reshape(TONES, -1)
    levels, usual = (np.median(own[known][bands], axis=1) for own in (source, target))
    return np.abs(target - np.interp(source, levels, usual))


def _upright_patches(plain: np.ndarray, changed: np.ndarray) -> np.ndarray:
    """The `plain` patches whose outline, beside what has changed, runs straight across or down."""
    count, patches = cv2.connectedComponents(plain.astype(np.uint8), connectivity=4)
    down, across = (np.abs(slope) for slope in np.gradient(blur(plain, 1.2)))
    steeper, flatter = np.maximum(down, across), np.minimum(down, across)
    outline = plain & (steeper > 0.15) & _widened(changed, 5)
    upright = outline & (flatter < 0.3 * steeper)
    whole, straight = (np.bincount(patches[mask], minlength=count) for mask in (outline, upright))
    needed = np.where(np.bincount(patches.ravel().astype(int)) < SMALL_PATCH, 0.3, 0.55)
    return np.isin(patches, np.flatnonzero(straight > needed * whole))


def _grain_and_speckle(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The local variance of the grain, and masks of pure speckle and of noise on a flat patch."""
    smooth = blur(picture, 1.6)
    grain = cv2.blur((picture - blur(picture, 0.8)) ** 2, (7, 7))
    shapes = cv2.blur((smooth - blur(smooth, 2.8)) ** 2, (7, 7))
    return grain, grain > 20 + 6 * shapes, grain > 0.1 + 20 * shapes


def _without_specks(mask: np.ndarray, width: int) -> np.ndarray:
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((width, width))) > 0


def _spread(picture: np.ndarray, width: int) -> np.ndarray:
    """The brightest minus the darkest value in a square around each pixel."""
    return cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((width, width)))


def _widened(mask: np.ndarray, width: int) -> np.ndarray:
    return cv2.dilate(mask.astype(np.uint8), np.ones((width, width))) > 0
