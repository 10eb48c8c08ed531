"""Whether two pictures that have been lined up show the same thing.

Two slices of one brain, or two prints of one motif, share their shapes. Only copies share their
fine detail, so we correlate that. Blur and noise lower the correlation of true copies, and simple
pictures correlate by chance, so each pair gets a limit of its own.
"""

from typing import NamedTuple

import cv2
import numpy as np

from secondlook.evaluation.copies.alignment import overlap, warp
from secondlook.evaluation.copies.pictures import blur

# The variance of white noise in the detail, for each unit of it in the grain, with room to spare.
NOISE_IN_DETAIL = 0.14
# The variance that rounding and JPEG leave in the detail of any picture.
LEAST_NOISE = 0.06
# Detail with less variance than this is taken for none.
FAINTEST = 0.05
FEWEST_PIXELS = 200
# The conflict that two copies may reach if both are heavily altered.
MOST_CONFLICT = 3


class Agreement(NamedTuple):
    score: float  # the typical correlation of the detail, as a share of the ceiling
    ceiling: float  # the correlation that true copies with this noise would have; 0 without detail
    conflict: float  # the area that shows different things; up to 1 is normal for copies

    def passes(self, keypoints: float, leniency: float = 1, most_conflict: float = 1) -> bool:
        """Whether it is close enough for copies that have about this many keypoints each."""
        slack = 0.12 + 0.6 * (1 - self.ceiling)  # noise also makes the score less certain
        richness = np.clip((keypoints - 20) / 80, 0.1, 1)  # any two simple shapes are alike
        limit = max(1 - leniency * slack * richness, 0.5)
        return bool(self.score > limit and self.conflict <= most_conflict)


def compare(one: np.ndarray, other: np.ndarray, transform: np.ndarray) -> Agreement:
    """How well two grey pictures agree where the transform lays one over the other."""
    shared = overlap(one.shape, other.shape, transform)
    warped = warp(other, transform, one.shape)
    # The rims of any two retinas can be laid over each other, so an outline proves nothing.
    telling = shared & ~(_outlines(one) & _outlines(warped))
    score, ceiling, agreeing = _correlate(one, warped, telling)
    if ceiling and score < 0.4:
        return Agreement(score, ceiling, conflict=np.inf)

    reframed = shared.sum() < 0.98 * overlap(one.shape, one.shape, np.eye(3)).sum()
    middle = shared
    if reframed:  # then the corners may hold border fill, which can look like anything
        middle = shared & _ellipse(one.shape).astype(bool)
        middle &= warp(_ellipse(other.shape), transform, one.shape) > 0
    opposed, patched = _opposed(one, warped)
    # Fill and the edges of patches leave some false conflict behind.
    tolerance = 0.05 if reframed else (0.04 if patched else 0.01)
    conflict = (opposed & ~agreeing & middle).sum() / max(tolerance * (agreeing & middle).sum(), 1)

    if score < 0.95 and conflict < MOST_CONFLICT:  # one may be blurred: blur the other to match
        for sigma in (1, 1.8):
            for pair in ((blur(one, sigma), warped), (one, blur(warped, sigma))):
                score = max(score, _correlate(*pair, telling)[0])
    return Agreement(min(score, 1), ceiling, conflict)


def _correlate(
    one: np.ndarray, other: np.ndarray, telling: np.ndarray
) -> tuple[float, float, np.ndarray]:
    """The score, the ceiling, and a mask of where the detail agrees."""
    grains, details = zip(_bands(one), _bands(other), strict=True)
    correlation, variances = _local_correlation(*details)
    # An erased patch or a plain border has no detail, and counts neither for nor against.
    detailed = variances.min(axis=0) > FAINTEST
    used, agreeing = telling & detailed, detailed & (correlation > 0.5)
    if used.sum() < FEWEST_PIXELS:
        return 0, 0, agreeing

    # Noise is the grain that the two do not share, and that even their calm parts have.
    alike, grain = _local_correlation(*grains)
    unshared = grain[:, used] * (1 - alike[used].clip(0) ** 2)
    noise = LEAST_NOISE + NOISE_IN_DETAIL * np.quantile(unshared[:, ::4], 0.25, axis=1)
    ceiling = np.sqrt((1 - noise[:, None] / variances[:, used]).clip(0).prod(axis=0))
    clear = ceiling > 0.4
    if clear.sum() < FEWEST_PIXELS:
        return 0, 0, agreeing
    score = np.median(correlation[used][clear] / ceiling[clear])
    return float(score), float(np.median(ceiling[clear])), agreeing


def _outlines(picture: np.ndarray) -> np.ndarray:
    """A mask of strong, plain edges: where all the gradients nearby point along one line."""
    down, across = np.gradient(blur(picture, 1))
    xx, yy, xy = (cv2.blur(term, (13, 13)) for term in (across**2, down**2, across * down))
    return np.sqrt((xx - yy) ** 2 + 4 * xy**2) > 0.85 * (xx + yy) + 1


def _bands(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The grain, which changes from pixel to pixel, and the detail, a few pixels across."""
    smooth = blur(picture, 0.8)
    return picture - smooth, smooth - blur(smooth, 1.4)


def _local_correlation(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Around each pixel: the correlation (height, width) and the variances (2, height, width)."""
    variances = np.stack([cv2.blur(band**2, (11, 11)) for band in (one, other)]).clip(1e-4)
    return cv2.blur(one * other, (11, 11)) / np.sqrt(variances[0] * variances[1]), variances


def _opposed(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, bool]:
    """A mask of where brightness rises in different directions, and whether a patch is erased.

    No change of tone turns a slope, so this tells copies from different scenes under one caption,
    or from different objects on one background.
    """
    (slope, plain), (other_slope, other_plain) = _slope(one), _slope(other)
    apart = (slope * other_slope).sum(axis=0) < 0.5  # by over 60 degrees
    opposed = apart & slope.any(axis=0) & other_slope.any(axis=0)
    without_specks = cv2.morphologyEx(opposed.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
    return without_specks > 0, bool((plain != other_plain).mean() > 0.005)


def _slope(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit gradients (2, height, width), and a mask of what is flat or pure speckle.

    A gradient is zero where noise or an erased patch could explain it.
    """
    smooth = blur(picture, 1.6)
    gradient = np.stack(np.gradient(smooth))
    steepness = np.sqrt((gradient**2).sum(axis=0))
    # JPEG leaves ripples beside a strong edge, so a small patch is never quite flat.
    flat = _spread(picture, 5) <= np.clip(_spread(picture, 11) // 12, 1, 4)
    grain = cv2.blur((picture - blur(picture, 0.8)) ** 2, (7, 7))
    shapes = cv2.blur((smooth - blur(smooth, 2.8)) ** 2, (7, 7))
    speckled, flat_under_noise = grain > 20 + 6 * shapes, grain > 0.1 + 20 * shapes
    patch_edge = (_widened(flat, 15) | _widened(flat_under_noise, 23)) & (steepness > 1.5)
    trusted = (steepness**2 > 0.005 + 0.08 * grain) & ~patch_edge & ~_widened(speckled, 11)
    return np.where(trusted, gradient / (steepness + 1e-6), 0), flat | speckled


def _spread(picture: np.ndarray, width: int) -> np.ndarray:
    """The brightest minus the darkest value in a square around each pixel."""
    return cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((width, width)))


def _widened(mask: np.ndarray, width: int) -> np.ndarray:
    return cv2.dilate(mask.astype(np.uint8), np.ones((width, width))) > 0


def _ellipse(shape: tuple[int, ...]) -> np.ndarray:
    """An ellipse of ones that nearly fills a frame of zeros."""
    height, width = shape
    box = (width / 2, height / 2), (0.9 * width, 0.9 * height), 0
    return cv2.ellipse(np.zeros(shape, np.uint8), box, (1,), cv2.FILLED)
