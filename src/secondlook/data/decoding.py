"""One image file to the pixels that a viewer would show."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import tifffile
from PIL import Image, ImageOps
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, PLANAR_CONFIGURATION

from secondlook.data import dicom
from secondlook.data.scale import Scale, to_8_bits

MAX_PIXELS = 64_000_000
DEEP_GREY = ("I", "F")  # how Pillow's modes of over 8 bits start
NEARLY_WHITE = 224


class Decoded(NamedTuple):
    """An image at the depth of its file."""

    values: np.ndarray  # (height, width) or (height, width, 3)
    alpha: np.ndarray | None = None  # 8-bit (height, width); 0 is transparent
    zero_is_white: bool = False


def read_image(
    path: Path, enough: int | None = None, white: Scale | None = None, background: str | None = None
) -> np.ndarray:
    """Upright 8-bit RGB: (height, width, 3). A JPEG may shrink to `enough` a side.

    A deep image is put on the scale `white`, which is its set's, or else on one of its own. A
    transparent one is put on the colour `background`, or else on one that shows it.
    """
    return _shown(decode(path, enough), white, background)


def as_rgb(
    image: Image.Image, white: Scale | None = None, background: str | None = None
) -> np.ndarray:
    """An image of any of Pillow's modes as 8-bit (height, width, 3)."""
    return _shown(_from_pillow(image), white, background)


def is_deep(path: Path) -> bool:
    """Whether a file needs a scale to be shown in 8 bits, from its header."""
    if dicom.is_dicom(path):
        return dicom.read_header(path).is_deep
    with Image.open(path) as image:
        return image.mode.startswith(DEEP_GREY) or _has_deep_colour(image) or _has_planes(image)


def decode(path: Path, enough: int | None = None) -> Decoded:
    """The upright image, before any scaling. Raises OSError or ValueError for a bad file."""
    if dicom.is_dicom(path):
        _require_few_pixels(*dicom.read_header(path).size)
        values, zero_is_white = dicom.read_pixels(path)
        return Decoded(values, zero_is_white=zero_is_white)
    # Given a name, Pillow maps a TIFF into memory, and scrambles one that must be turned.
    with path.open("rb") as file, Image.open(file) as image:
        _require_few_pixels(*image.size)
        if enough:
            image.draft(None, (enough, enough))
        if _has_planes(image):
            return Decoded(np.dstack(list(tifffile.imread(path, key=0)[:3])))
        # Turning the image loads it, after which Pillow forgets how it was stored.
        deep_colour, tags = _has_deep_colour(image), dict(getattr(image, "tag_v2", {}))
        ImageOps.exif_transpose(image, in_place=True)
        if deep_colour:
            return _with_deep_colour(path, image)
        if image.mode.startswith(DEEP_GREY) and tags.get(PHOTOMETRIC_INTERPRETATION) == 0:
            return Decoded(np.asarray(image), zero_is_white=True)
        return _from_pillow(image)


def _require_few_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ValueError(f"{width}x{height} is over {MAX_PIXELS:,} pixels")


def _has_deep_colour(image: Image.Image) -> bool:
    return any(kind in str(getattr(image, "tile", "")) for kind in ("RGB;16", "RGBA;16", "LA;16"))


def _has_planes(image: Image.Image) -> bool:
    """Whether it is a 16-bit TIFF that stores one colour after another, which Pillow misreads."""
    tags = getattr(image, "tag_v2", {})
    return tags.get(PLANAR_CONFIGURATION) == 2 and tags.get(BITSPERSAMPLE, ())[:3] == (16, 16, 16)


def _from_pillow(image: Image.Image) -> Decoded:
    if image.mode.startswith(DEEP_GREY):
        return Decoded(np.asarray(image))
    if image.has_transparency_data:
        rgba = np.asarray(image.convert("RGBA"))
        return Decoded(rgba[..., :3], rgba[..., 3])
    return Decoded(np.asarray(image.convert("RGB")))


def _with_deep_colour(path: Path, shallow: Image.Image) -> Decoded:
    """Pillow keeps only the upper 8 of 16 bits, which may all be zero."""
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR
    if (deep := cv2.imdecode(np.fromfile(path, np.uint8), flags)) is None:
        raise ValueError("it is damaged")
    if shallow.mode == "RGBA" and (opaque := (alpha := np.asarray(shallow)[..., 3]).max()):
        return Decoded(deep[..., ::-1], (alpha / opaque * 255).astype(np.uint8))
    return Decoded(deep[..., ::-1])


def _shown(decoded: Decoded, white: Scale | None, background: str | None) -> np.ndarray:
    values, alpha, zero_is_white = decoded
    pixels = values if values.dtype == np.uint8 else to_8_bits(values, white)
    if zero_is_white:
        pixels = 255 - pixels
    if pixels.ndim == 2:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    if alpha is None:
        return pixels
    drawing = Image.fromarray(np.dstack([pixels, alpha]))
    behind = Image.new("RGBA", drawing.size, background or _background_for(pixels, alpha))
    return np.asarray(Image.alpha_composite(behind, drawing).convert("RGB"))


def _background_for(rgb: np.ndarray, alpha: np.ndarray) -> str:
    """White, unless most of the drawing would vanish there. Grey shows both white and black."""
    is_light = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) >= NEARLY_WHITE
    return "grey" if alpha[is_light].sum() > alpha.sum() / 2 else "white"
