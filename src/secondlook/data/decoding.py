"""One image file to the pixels that a viewer would show."""

from pathlib import Path

import cv2
import numpy as np
import tifffile
from PIL import Image, ImageOps
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, PLANAR_CONFIGURATION

MAX_PIXELS = 64_000_000
DEEP_GREY = ("I", "F")  # how Pillow's modes of over 8 bits start


def read_image(path: Path, enough: int | None = None) -> np.ndarray:
    """Upright 8-bit RGB, on white where transparent. A JPEG may shrink to `enough` a side."""
    # Given a name, Pillow maps a TIFF into memory, and scrambles one that must be turned.
    with path.open("rb") as file, Image.open(file) as image:
        if image.width * image.height > MAX_PIXELS:
            raise ValueError(f"{image.width}x{image.height} is over {MAX_PIXELS:,} pixels")
        if enough:
            image.draft(None, (enough, enough))
        tags = dict(getattr(image, "tag_v2", {}))
        if tags.get(PLANAR_CONFIGURATION) == 2 and tags.get(BITSPERSAMPLE, ())[:3] == (16, 16, 16):
            return to_8_bits(np.dstack(list(tifffile.imread(path, key=0)[:3])))
        deep_colour = any(kind in str(image.tile) for kind in ("RGB;16", "RGBA;16", "LA;16"))
        ImageOps.exif_transpose(image, in_place=True)
        if deep_colour:
            return _on_white(_with_deep_colour(path, image))
        pixels = as_rgb(image)
        zero_is_white = (
            image.mode.startswith(DEEP_GREY) and tags.get(PHOTOMETRIC_INTERPRETATION) == 0
        )
        return ~pixels if zero_is_white else pixels


def as_rgb(image: Image.Image) -> np.ndarray:
    """An image of any of Pillow's modes as 8-bit (height, width, 3)."""
    if image.mode.startswith(DEEP_GREY):
        return cv2.cvtColor(to_8_bits(np.asarray(image)), cv2.COLOR_GRAY2RGB)
    return _on_white(image)


def _on_white(image: Image.Image) -> np.ndarray:
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))


def _with_deep_colour(path: Path, shallow: Image.Image) -> Image.Image:
    """Pillow keeps only the upper 8 of 16 bits, which may all be zero."""
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR
    if (deep := cv2.imdecode(np.fromfile(path, np.uint8), flags)) is None:
        raise ValueError("it is damaged")
    image = Image.fromarray(to_8_bits(deep[..., ::-1]))
    if shallow.mode == "RGBA" and (opaque := (alpha := np.asarray(shallow)[..., 3]).max()):
        image.putalpha(Image.fromarray((alpha / opaque * 255).astype(np.uint8)))
    return image


def to_8_bits(pixels: np.ndarray) -> np.ndarray:
    """Scanners put 10, 12 or 14 bits into 16, so white is the top of the least depth that fits."""
    values = np.nan_to_num(pixels.astype(np.float32), posinf=0, neginf=0)
    values -= min(values.min(), 0)
    top = values.max()
    if pixels.dtype.kind == "f" and top < 16:  # from 0 to 1, with overshoot, or standardised
        white = max(top, 1)
    else:
        white = next((2**bits - 1 for bits in (8, 10, 12, 14, 16) if top < 2**bits), top)
    return (np.minimum(values, white) * (255 / white)).round().astype(np.uint8)
