"""Other things that the paper's "BSIF features" may have been, and features too simple to work."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from secondlook.data.images import resize
from secondlook.studies.batik import bsif

Describe = Callable[[np.ndarray], np.ndarray]


def pooled_responses(grey: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """One histogram of all the raw responses, over their own range, as Figure 5 suggests."""
    return _histogram(np.vstack(list(bsif.responses(grey, filters))), 256)


def pooled_on_fixed_bins(grey: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """The same, with bins that are alike for every image."""
    return _histogram(np.vstack(list(bsif.responses(grey, filters))), 256, (-4, 4))


def responses_by_filter(grey: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """A histogram of raw responses for each filter, side by side."""
    return np.concatenate([_histogram(response, 32) for response in bsif.responses(grey, filters)])


def code_image(grey: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """The codes themselves with no histogram, at every 16th pixel."""
    return bsif.codes(grey, filters)[::16, ::16].ravel()


def small_image_codes(grey: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """The usual histogram, after shrinking the image to 128 px."""
    return bsif.histogram(resize(grey, 128), filters)


def readings(banks: dict[str, np.ndarray]) -> dict[str, Describe]:
    """Every reading by name. The first two are tried with each bank, the rest with the first."""
    kinds = {
        "code histogram": bsif.histogram,
        "pooled responses": pooled_responses,
        "pooled responses, fixed bins": pooled_on_fixed_bins,
        "responses by filter": responses_by_filter,
        "code image": code_image,
        "code histogram at 128 px": small_image_codes,
    }
    return {
        f"{kind}, {bank}": partial(describe, filters=filters)
        for rank, (kind, describe) in enumerate(kinds.items())
        for bank, filters in list(banks.items())[: None if rank < 2 else 1]
    }


def grey_histogram(grey: np.ndarray) -> np.ndarray:
    """How much of the cloth has each of 32 shades; blind to the pattern."""
    return cv2.calcHist([grey], [0], None, [32], [0, 256]).ravel() / grey.size


def thumbnail(grey: np.ndarray) -> np.ndarray:
    """The image at 16x16 pixels."""
    return resize(grey, 16).ravel()


def _histogram(
    values: np.ndarray, bins: int, span: tuple[float, float] | None = None
) -> np.ndarray:
    values = np.ascontiguousarray(values)
    low, high = span or cv2.minMaxLoc(values)[:2]
    return cv2.calcHist([values], [0], None, [bins], [low, high + 1e-5]).ravel() / values.size
