"""The sender's steps and the receiver's. Images are 8-bit RGB."""

import cv2
import numpy as np

from secondlook.errors import InputError
from secondlook.studies.stego.channels import jpeg
from secondlook.studies.stego.hiding import compression, embedding, message

SMALLEST_COVER = 64  # its side gives one word
LONGEST_COVER = 16_000
MOST_BYTES = 200_000  # mending more would keep the receiver waiting
VISIBLE = 30  # dB
MARGIN_STEP, MOST_MARGIN = 2, 64


def hide(secret: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """The cover with the secret in it. It has been tried, as it is and through JPEG."""
    if max(cover.shape) > LONGEST_COVER:
        raise InputError(f"A cover may have at most {LONGEST_COVER:,} pixels a side.")
    places = embedding.places(cover)
    if (room := min(message.room(len(places)), MOST_BYTES)) < 0:
        raise InputError(
            f"A cover of {cover.shape[1]}x{cover.shape[0]} pixels is too small. "
            f"Use one of {SMALLEST_COVER}x{SMALLEST_COVER} or more."
        )
    content = message.encode(compression.compress(secret, room))
    return _embed(cover, places[: len(content)], content)


def reveal(stego: np.ndarray) -> np.ndarray:
    """The secret. An image with none, or with a damaged one, is refused."""
    received = embedding.read(stego)[embedding.places(stego)]
    return compression.expand(message.decode(received))


def likeness(image: np.ndarray, original: np.ndarray) -> str:
    """The PSNR, with a warning in words if it is low."""
    if np.array_equal(image, original):
        return "exact"
    psnr = cv2.PSNR(image, original)
    return f"{psnr:.1f} dB" + (", which is visibly worse" if psnr < VISIBLE else "")


def _embed(cover: np.ndarray, places: np.ndarray, content: np.ndarray) -> np.ndarray:
    """A pixel cannot go past black or white, so blocks that lose a byte are given headroom."""
    blocks = places // embedding.BYTES_PER_BLOCK
    written = _in_whole_blocks(places, content)
    margins = np.zeros(embedding.count_blocks(cover), np.uint8)
    for _ in range(MOST_MARGIN // MARGIN_STEP + 1):
        stego = embedding.write(embedding.with_headroom(cover, margins), *written)
        wrong = embedding.read(stego)[places] != content
        wrong |= embedding.read(jpeg(stego, embedding.QUALITY))[places] != content
        # Half of what the code can mend is kept for other programs' JPEG.
        if wrong.reshape(-1, message.WORD).sum(1).max() <= message.MENDED // 2:
            return stego
        margins[blocks[wrong]] += MARGIN_STEP
    raise InputError("JPEG would destroy a secret in this cover's sharp colours. Use a photograph.")


def _in_whole_blocks(places: np.ndarray, content: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With random bytes in the other places of the blocks that are used.

    In a smooth block with few changes, the pixels all round the same way, and the errors add up.
    """
    each = embedding.BYTES_PER_BLOCK
    every = each * np.unique(places // each)[:, None] + np.arange(each)
    spare = np.setdiff1d(every, places, assume_unique=True)
    filling = np.random.default_rng(0).integers(256, size=len(spare), dtype=np.uint8)
    return np.append(places, spare), np.append(content, filling)
