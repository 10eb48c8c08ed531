"""Bytes in the low frequencies of a cover's brightness, where JPEG at quality 90 leaves them.

This is quantisation index modulation (Chen and Wornell, 2001). A coefficient c of an 8x8 block's
cosine transform stands for the symbol round(c / Δ) mod 4. JPEG moves c by at most half its own
step q, so with Δ above q the symbol survives.
"""

from hashlib import shake_128

import cv2
import numpy as np
from scipy.fft import idctn

from secondlook.data.images import to_grey

SIDE, SYMBOLS, BYTES_PER_BLOCK, QUALITY = 8, 4, 4, 90
# The 16 coefficients whose steps q are finest at that quality, by row and column.
JPEG_STEPS = {
    **{(0, 0): 3, (0, 1): 2, (0, 2): 2, (0, 3): 3},
    **{(1, 0): 2, (1, 1): 2, (1, 2): 3, (1, 3): 4},
    **{(2, 0): 3, (2, 1): 3, (2, 2): 3},
    **{(3, 0): 3, (3, 1): 3, (3, 2): 4},
    **{(4, 0): 4, (4, 1): 4},
}
STEPS = np.array([*JPEG_STEPS.values()], np.float32) + 2  # the 2 allows for rounding the pixels
SHIFTS = np.array([0, 2, 4, 6], np.uint8)  # of a byte's four symbols


def _patterns() -> np.ndarray:
    """The 64 pixels that each of the coefficients stands for: (16, 64)."""
    ones = np.eye(SIDE**2).reshape(SIDE, SIDE, SIDE, SIDE)
    patterns = [idctn(ones[place], norm="ortho").ravel() for place in JPEG_STEPS]
    return np.array(patterns, np.float32)


PATTERNS = _patterns()


def count_blocks(image: np.ndarray) -> int:
    return (image.shape[0] // SIDE) * (image.shape[1] // SIDE)


def places(image: np.ndarray) -> np.ndarray:
    """The order in which the image's bytes are filled, which scatters any damage."""
    count = BYTES_PER_BLOCK * count_blocks(image)
    # A hash, since NumPy does not promise the same random numbers in every version.
    keys = np.frombuffer(shake_128(b"secondlook").digest(8 * count), "<u8")
    return keys.argsort()


def read(image: np.ndarray) -> np.ndarray:
    """The byte in every place of an 8-bit RGB image."""
    symbols = _in_steps(image).round().astype(np.int16) % SYMBOLS
    return (symbols.reshape(-1, len(SHIFTS)) << SHIFTS).sum(1, np.uint8)


def write(image: np.ndarray, where: np.ndarray, content: np.ndarray) -> np.ndarray:
    """A copy of the image, with the bytes of `content` in the places `where`."""
    now = _in_steps(image).reshape(-1, len(SHIFTS))
    wanted = (content[:, None] >> SHIFTS) % SYMBOLS
    moves = np.zeros_like(now)
    moves[where] = (wanted - now[where] + SYMBOLS / 2) % SYMBOLS - SYMBOLS / 2  # the shorter way
    change = ((moves.reshape(-1, len(STEPS)) * STEPS) @ PATTERNS).round().astype(np.int16)
    # Adding the same to red, green and blue changes the brightness and not the colour.
    return cv2.add(image, cv2.merge(3 * [_as_pixels(change, image)]), dtype=cv2.CV_8U)


def with_headroom(image: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """With each block's pixels at least its margin away from black and from white."""
    each = _as_pixels(np.repeat(margins[:, None], SIDE**2, 1), image)[..., None]
    return image.clip(each, 255 - each)


def _in_steps(image: np.ndarray) -> np.ndarray:
    """c / Δ, as (blocks, 16). The strips at the edges that fill no block are not used."""
    rows, columns = image.shape[0] // SIDE, image.shape[1] // SIDE
    grey = to_grey(image)[: SIDE * rows, : SIDE * columns]
    blocks = grey.reshape(rows, SIDE, columns, SIDE).swapaxes(1, 2).reshape(-1, SIDE**2)
    return blocks @ PATTERNS.T / STEPS


def _as_pixels(blocks: np.ndarray, image: np.ndarray) -> np.ndarray:
    """(blocks, 64) to the image's (height, width), with zeros in the unused strips."""
    height, width = image.shape[:2]
    grid = blocks.reshape(height // SIDE, width // SIDE, SIDE, SIDE).swapaxes(1, 2)
    pixels = grid.reshape(height - height % SIDE, -1)
    return np.pad(pixels, [(0, height % SIDE), (0, width % SIDE)])
