"""Image files to pixels."""

import os
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from secondlook.cache import cached
from secondlook.errors import InputError, listing
from secondlook.progress import parallel_map

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}
MAX_PIXELS = 64_000_000


def is_clutter(relative: Path) -> bool:
    """Whether a path is something that an operating system or an editor left behind."""
    return any(part.startswith(".") or part == "__MACOSX" for part in relative.parts)


def find_images(folder: Path) -> list[Path]:
    """Every image at any depth below `folder`, sorted."""
    walk = os.walk(folder, followlinks=True)
    files = (Path(parent, name) for parent, _, names in walk for name in names)
    images = (path for path in files if path.suffix.lower() in SUFFIXES)
    return sorted(path for path in images if not is_clutter(path.relative_to(folder)))


def read_image(path: Path) -> np.ndarray:
    """Upright 8-bit RGB."""
    with Image.open(path) as image:
        if image.width * image.height > MAX_PIXELS:
            raise ValueError(f"{image.width}x{image.height} is over {MAX_PIXELS:,} pixels")
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I;16"):  # Pillow would clip it at 255
            return cv2.cvtColor((np.asarray(image) >> 8).astype(np.uint8), cv2.COLOR_GRAY2RGB)
        return np.asarray(image.convert("RGB"))


def read_images(paths: Sequence[Path], size: int) -> np.ndarray:
    """All the images at size x size, or an error that names those that cannot be read."""
    images = np.empty((len(paths), size, size, 3), np.uint8)

    def read(index: int) -> str | None:
        try:
            images[index] = resize(read_image(paths[index]), size)
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            return f"{paths[index].name} ({error})"
        return None

    if problems := list(filter(None, parallel_map(read, range(len(paths)), "Reading images"))):
        raise InputError(f"Cannot read {listing(problems)}.")
    return images


def read_unless_unchanged(paths: Sequence[Path], size: int) -> np.ndarray:
    """`read_images` through the cache, as decoding thousands of large files takes minutes."""
    stamps = [(path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return _read_stamped(stamps, size)


@cached
def _read_stamped(stamps: list[tuple[Path, int, int]], size: int) -> np.ndarray:
    return read_images([path for path, *_ in stamps], size)


def resize(image: np.ndarray, size: int) -> np.ndarray:
    """To size x size: by area when shrinking, which does not alias, and bicubic when enlarging."""
    shrinking = min(image.shape[:2]) >= size
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return cv2.resize(image, (size, size), interpolation=method)


def resize_all(images: np.ndarray, size: int) -> np.ndarray:
    return np.stack([resize(image, size) for image in images])


def to_grey(images: np.ndarray) -> np.ndarray:
    """8-bit luma of one RGB image or of a stack."""
    rows = images.reshape(-1, *images.shape[-2:])
    return cv2.cvtColor(rows, cv2.COLOR_RGB2GRAY).reshape(images.shape[:-1])
