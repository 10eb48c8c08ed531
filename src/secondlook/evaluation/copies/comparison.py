"""Whether two pictures that have been lined up show the same thing.

Two slices of one brain, or two prints of one motif, share their shapes. Only copies share their
fine detail, so we correlate that. Blur and noise lower the correlation of true copies, and simple
pictures correlate by chance, so each pair gets a limit of its own.
"""

from typing import NamedTuple

import cv2
import numpy as np

from secondlook.evaluation.copies.alignment import overlap, warp
from secondlook.evaluation.copies.conflicts import opposed_slopes, replaced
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
# The share of a copy that may seem replaced. More may if it was turned or cropped.
MOST_REPLACED, MOST_REPLACED_IF_REFRAMED = 0.004, 0.02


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
    opposed, patched = opposed_slopes(one, warped)
    # Fill and the edges of patches leave some false conflict behind.
    tolerance = 0.05 if reframed else (0.04 if patched else 0.01)
    conflict = (opposed & ~agreeing & middle).sum() / max(tolerance * (agreeing & middle).sum(), 1)
    if conflict < MOST_CONFLICT:
        foreign = replaced(one, warped, agreeing, upright=not reframed) & middle
        allowed = MOST_REPLACED_IF_REFRAMED if reframed else MOST_REPLACED
        conflict = max(conflict, foreign.sum() / max(allowed * middle.sum(), 1))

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


def _ellipse(shape: tuple[int, ...]) -> np.ndarray:
    """An ellipse of ones that nearly fills a frame of zeros."""
    height, width = shape
    box = (width / 2, height / 2), (0.9 * width, 0.9 * height), 0
    return cv2.ellipse(np.zeros(shape, np.uint8), box, (1,), cv2.FILLED)
