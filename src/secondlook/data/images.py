"""Image files to pixels."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from PIL import Image, ImageFile, ImageOps

from secondlook.cache import cached
from secondlook.errors import InputError, listing
from secondlook.progress import parallel_map

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}
MAX_PIXELS = 64_000_000
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}

Result = TypeVar("Result")


def is_clutter(relative: Path) -> bool:
    """Whether a path is something that an operating system or an editor left behind."""
    return any(part.startswith(".") or part.lower() in CLUTTER for part in relative.parts)


def find_files(folder: Path) -> list[Path]:
    """Every file at any depth below `folder`, sorted."""

    def stop(error: OSError) -> None:
        raise InputError(f"Cannot list {error.filename}: {error.strerror}.")

    found = []
    for parent, folders, names in os.walk(folder, onerror=stop, followlinks=True):
        folders[:] = [name for name in folders if not is_clutter(Path(name))]
        found += [Path(parent, name) for name in names if not is_clutter(Path(name))]
    return sorted(found)


def find_images(folder: Path) -> list[Path]:
    return [path for path in find_files(folder) if path.suffix.lower() in SUFFIXES]


def shared_depth(folders: Sequence[tuple[str, ...]]) -> int:
    """How many outer folders all of these lists of folders have in common."""
    return len(os.path.commonprefix(folders))  # noqa: RUF071, as these are not strings


def read_image(path: Path, enough: int | None = None) -> np.ndarray:
    """Upright 8-bit RGB, on white where transparent. A JPEG may shrink to `enough` a side."""
    with Image.open(path) as image:
        if image.width * image.height > MAX_PIXELS:
            raise ValueError(f"{image.width}x{image.height} is over {MAX_PIXELS:,} pixels")
        if enough:
            image.draft(None, (enough, enough))
        deep_colour = _is_deep_colour(image)
        ImageOps.exif_transpose(image, in_place=True)
        if deep_colour:  # Pillow keeps only the upper 8 bits, which may all be zero
            flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR
            if (deep := cv2.imdecode(np.fromfile(path, np.uint8), flags)) is None:
                raise ValueError("it is damaged")
            return _to_8_bits(deep[..., ::-1])
        if image.mode.startswith(("I", "F")):
            return cv2.cvtColor(_to_8_bits(np.asarray(image)), cv2.COLOR_GRAY2RGB)
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            return np.asarray(Image.alpha_composite(white, image.convert("RGBA")).convert("RGB"))
        return np.asarray(image.convert("RGB"))


def _is_deep_colour(image: ImageFile.ImageFile) -> bool:
    return any("RGB;16" in str(tile[3]) for tile in image.tile)


def _to_8_bits(pixels: np.ndarray) -> np.ndarray:
    """Scanners put 10, 12 or 14 bits into 16, so white is the top of the least depth that fits."""
    values = np.nan_to_num(pixels.astype(np.float32))
    values -= min(values.min(), 0)
    top = values.max()
    whites = [1] * (pixels.dtype.kind == "f") + [2**bits - 1 for bits in (8, 10, 12, 14, 16)]
    white = next((white for white in whites if top <= white), top)
    return (values * (255 / white)).round().astype(np.uint8)


def size_of(path: Path) -> tuple[int, int]:
    """The width and height as stored, from the file's header."""
    with Image.open(path) as image:
        return image.size


def for_each_image(work: Callable[[int], Result], paths: Sequence[Path]) -> list[Result]:
    """`work` for each path's number, or an error that names all the files that cannot be read."""
    problems = {}

    def attempt(index: int) -> Result:  # type: ignore[return]
        try:
            return work(index)
        except Image.UnidentifiedImageError:
            problems[paths[index]] = "empty, or not an image"
        except Image.DecompressionBombError:
            problems[paths[index]] = f"over {MAX_PIXELS:,} pixels"
        except (OSError, ValueError, SyntaxError) as error:
            problems[paths[index]] = str(error)

    results = parallel_map(attempt, range(len(paths)), "Reading images")
    if problems:
        shared = shared_depth([path.parent.parts for path in paths])
        named = (f"{'/'.join(path.parts[shared:])} ({problems[path]})" for path in sorted(problems))
        raise InputError(f"Cannot read {listing(named)}.")
    return results


def read_images(paths: Sequence[Path], size: int) -> np.ndarray:
    """All the images at size x size."""
    images = np.empty((len(paths), size, size, 3), np.uint8)

    def read(index: int) -> None:
        images[index] = resize(read_image(paths[index]), size)

    for_each_image(read, paths)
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
