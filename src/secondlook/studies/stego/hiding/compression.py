"""A secret image as WebP, at the best quality that fits in so many bytes."""

from bisect import bisect_right
from functools import cache, partial
from io import BytesIO
from math import sqrt

import numpy as np
from PIL import Image

from secondlook.data.decoding import MAX_PIXELS
from secondlook.data.reading import UNREADABLE
from secondlook.errors import InputError
from secondlook.studies.stego.hiding.message import Message

LONGEST_SIDE = 2048
LOWEST_QUALITY = 30  # below it, a smaller and cleaner image is the better one


def compress(secret: np.ndarray, room: int) -> Message:
    """Lossless if that fits. Otherwise the quality is lowered, and then the size."""
    image = Image.fromarray(secret)
    if max(image.size) <= LONGEST_SIDE:
        exact = _webp(image, 25, lossless=True, method=1)  # here the quality is the effort
        if len(exact) <= room:
            return Message(exact, *image.size)
    smaller = _within(image, LONGEST_SIDE)
    while (length := len(_webp(smaller, LOWEST_QUALITY))) > room:
        smaller = _within(image, int(max(smaller.size) * min(0.95, sqrt(room / length))))
    return Message(_best_that_fits(smaller, room), *image.size)


def expand(message: Message) -> np.ndarray:
    """8-bit RGB, at the size that the secret had."""
    size = message.width, message.height
    try:
        image = Image.open(BytesIO(message.webp), formats=["WEBP"])
        if max(image.size) > LONGEST_SIDE or not 0 < size[0] * size[1] <= MAX_PIXELS:
            raise ValueError("too large")
        return np.array(image.convert("RGB").resize(size, Image.Resampling.LANCZOS))
    except UNREADABLE:
        raise InputError("This image's secret is not one that `hide` wrote.") from None


def _best_that_fits(image: Image.Image, room: int) -> bytes:
    at_quality, higher = cache(partial(_webp, image)), range(LOWEST_QUALITY + 1, 101)
    fitting = bisect_right(higher, room, key=lambda quality: len(at_quality(quality)))
    return at_quality(LOWEST_QUALITY + fitting)


def _within(image: Image.Image, side: int) -> Image.Image:
    scale = min(1, side / max(image.size))
    width, height = (max(1, round(scale * own)) for own in image.size)
    return image.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=2)


def _webp(image: Image.Image, quality: int, **options: int) -> bytes:
    image.save(file := BytesIO(), "webp", quality=quality, **options)
    return file.getvalue()
