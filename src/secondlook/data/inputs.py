"""Images as a caller gives them: paths, PIL images or arrays, one or many."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps

from secondlook.data.decoding import as_rgb, read_image
from secondlook.data.listing import list_images
from secondlook.data.scale import Scale, to_8_bits
from secondlook.errors import InputError

OneImage = str | os.PathLike[str] | Image.Image | np.ndarray
Images = OneImage | Iterable[OneImage]
Source = Path | np.ndarray  # a file that is yet to be read, or 8-bit grey or RGB pixels

CHANNELS, SMALLEST_SIDE = (1, 3, 4), 8


class Given(NamedTuple):
    sources: list[Source]
    is_one: bool  # a lone image, and not a list, a stack or a folder of one


def gather(images: Images, white: Scale | None = None, background: str | None = None) -> Given:
    """Check the images, without reading any file yet. A folder stands for the images in it.

    16-bit arrays and deep PIL images become 8-bit RGB here, as in `read_image`.
    """
    if isinstance(images, str | os.PathLike):
        path = Path(images).expanduser()
        if not path.exists():
            raise InputError(f"There is no such file or folder: {path}.")
        return Given([*list_images(path)[0]], False) if path.is_dir() else Given([path], True)
    if isinstance(images, Image.Image):
        return Given([as_rgb(ImageOps.exif_transpose(images), white, background)], True)
    if hasattr(images, "__array__") and np.asarray(images).dtype.kind in "buif":
        return _from_array(np.asarray(images), white, background)
    if not isinstance(images, Iterable) or isinstance(images, bytes):
        raise InputError(
            f"An image is a path, a PIL image or an array, not {type(images).__name__}."
        )
    sources = [source for image in images for source in gather(image, white, background).sources]
    if not sources:
        raise InputError("No images were given.")
    return Given(sources, False)


def read_rgb(
    source: Source,
    enough: int | None = None,
    white: Scale | None = None,
    background: str | None = None,
) -> np.ndarray:
    """8-bit (height, width, 3). The other arguments are as in `read_image`."""
    if isinstance(source, Path):
        return read_image(source, enough, white, background)
    pixels = to_8_bits(source, white) if source.dtype == np.uint16 else source
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def _from_array(array: np.ndarray, white: Scale | None, background: str | None) -> Given:
    has_channels = array.ndim > 2 and array.shape[-1] in CHANNELS
    stack = array if has_channels else array[..., None]
    is_one = stack.ndim == 3
    # Three or four grey images look just like one colour image with its channels first.
    is_unclear = array.ndim == 3 and not has_channels and len(array) in (3, 4)
    if (
        stack.ndim not in (3, 4)
        or is_unclear
        or not stack.size
        or min(stack.shape[-3:-1]) < SMALLEST_SIDE
    ):
        raise InputError(
            f"An array of shape {array.shape} is not clearly an image, or a stack of them. Give "
            f"(height, width) or (height, width, 3), at least {SMALLEST_SIDE} pixels a side; for "
            "several images, give a list of those."
        )
    stack = _as_8_bits(stack[None] if is_one else stack, white)
    if stack.shape[-1] == 4:
        return Given(
            [as_rgb(Image.fromarray(image), background=background) for image in stack], is_one
        )
    return Given(list(stack[..., 0] if stack.shape[-1] == 1 else stack), is_one)


def _as_8_bits(pixels: np.ndarray, white: Scale | None) -> np.ndarray:
    if pixels.dtype == np.uint16:
        return to_8_bits(pixels, white)
    low, high = pixels.min(), pixels.max()
    if not 0 <= low <= high <= 255:
        raise InputError(f"Pixels go from 0 to 1, or from 0 to 255; these go from {low} to {high}.")
    if pixels.dtype.kind in "bf":
        # Resampling overshoots a little, so values just above 1 are still on the scale of 1.
        pixels = (np.minimum(pixels, 1) * 255.0 if high < 2 else pixels).round()
    return np.ascontiguousarray(pixels, np.uint8)
