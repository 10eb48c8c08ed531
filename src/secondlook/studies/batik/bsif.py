"""Binarized statistical image features (Kannala and Rahtu, ICPR 2012)."""

from collections.abc import Iterator
from functools import lru_cache

import cv2
import numpy as np

# The filters sum to zero, so on a flat region the exact response is 0 and a computed one is
# rounding noise. With filters of unit length, anything below this counts as 0 and gives bit 0.
FLAT = 4e-6
# Up to this size, sliding a filter is faster than going through the spectrum.
LARGEST_SLID = 7


def responses(grey: np.ndarray, filters: np.ndarray) -> Iterator[np.ndarray]:
    """An 8-bit image, scaled to [0, 1] and wrapped at its edges, correlated with each filter.

    `filters` has the shape (bits, k, k).
    """
    image = grey * np.float32(1 / 255)
    filters = (filters / np.linalg.norm(filters, axis=(1, 2), keepdims=True)).astype(np.float32)
    size = filters.shape[-1]
    if size <= LARGEST_SLID:
        reach = size // 2
        wrapped = np.pad(image, reach, "wrap")
        for weights in filters:
            yield cv2.filter2D(wrapped, -1, weights)[reach:-reach, reach:-reach]
    else:
        # Wrapping makes the correlation circular, so one transform serves every filter.
        spectrum = cv2.dft(image)
        for weights in _spectra(filters.tobytes(), size, image.shape):
            product = cv2.mulSpectrums(spectrum, weights, 0, conjB=True)
            yield cv2.idft(product, product, cv2.DFT_REAL_OUTPUT)


def codes(grey: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """Each pixel's code: one bit a filter, the last filter's the least significant."""
    code = np.zeros(grey.shape, np.uint16)
    for response in responses(grey, filters):
        code += code
        code += response > FLAT
    return code


def histogram(grey: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """The share of pixels with each of the 2^bits codes."""
    bins = 2 ** len(filters)
    return cv2.calcHist([codes(grey, filters)], [0], None, [bins], [0, bins]).ravel() / grey.size


@lru_cache(maxsize=8)
def _spectra(filters: bytes, size: int, shape: tuple[int, int]) -> list[np.ndarray]:
    """Each filter centred on the origin of an image of this shape, and transformed."""
    rows, columns = ((np.arange(size) - size // 2) % length for length in shape)
    spectra = []
    for weights in np.frombuffer(filters, np.float32).reshape(-1, size, size):
        placed = np.zeros(shape)
        np.add.at(placed, np.ix_(rows, columns), weights / placed.size)
        spectra.append(cv2.dft(placed).astype(np.float32))
    return spectra
