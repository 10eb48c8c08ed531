"""From deep images, those of over 8 bits, to 8 bits."""

from typing import NamedTuple

import cv2
import numpy as np


class Scale(NamedTuple):
    """The stored values that are shown as black and as white."""

    black: float
    white: float


def scale_between(lowest: float, highest: float, is_float: bool) -> Scale:
    """Scanners put 10, 12 or 14 bits into 16, so white is the top of the least depth that fits."""
    black = min(lowest, 0)
    span = float(highest - black)
    if is_float and span < 16:  # from 0 to 1, with overshoot, or standardised
        span = max(span, 1)
    else:
        span = next((2**bits - 1 for bits in (8, 10, 12, 14, 16) if span < 2**bits), span)
    return Scale(float(black), float(black) + span)


def extremes(pixels: np.ndarray) -> tuple[float, float]:
    """The lowest and highest value of (height, width) or (height, width, 3), specks aside."""
    # A median removes hot pixels and columns. A percentile would also remove small bright cells.
    smooth = cv2.medianBlur(_finite(pixels), 5)
    return float(smooth.min()), float(smooth.max())


def to_8_bits(pixels: np.ndarray, scale: Scale | None = None) -> np.ndarray:
    """An array of the same shape. With no `scale`, it gets the one that holds its own values."""
    values = _finite(pixels)
    black, white = scale or scale_between(values.min(), values.max(), pixels.dtype.kind == "f")
    span = white - black
    return (np.clip(values - black, 0, span) * (255 / span)).round().astype(np.uint8)


def _finite(pixels: np.ndarray) -> np.ndarray:
    return np.nan_to_num(pixels.astype(np.float32), posinf=0, neginf=0)
