"""Finding image files, reading many of them, and resizing."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from PIL import Image

from secondlook._support.cache import cached
from secondlook._support.progress import parallel_map
from secondlook.data.decoding import MAX_PIXELS, read_image
from secondlook.errors import InputError, listing

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}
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
        here = Path(parent).resolve()
        if loops := [name for name in folders if here.is_relative_to((here / name).resolve())]:
            raise InputError(f"{Path(parent, loops[0])} is a link to a folder that holds it.")
        found += [Path(parent, name) for name in names if not is_clutter(Path(name))]
    return sorted(found)


def find_images(folder: Path) -> list[Path]:
    return [path for path in find_files(folder) if path.suffix.lower() in SUFFIXES]


def shared_depth(folders: Sequence[tuple[str, ...]]) -> int:
    """How many outer folders all of these lists of folders have in common."""
    return len(os.path.commonprefix(folders))  # noqa: RUF071, as these are not strings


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
