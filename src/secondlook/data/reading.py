"""Reading many images at once."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image

from secondlook._support.progress import parallel_map
from secondlook.data.decoding import MAX_PIXELS
from secondlook.data.images import resize
from secondlook.data.inputs import Source, read_rgb
from secondlook.data.listing import shared_depth
from secondlook.errors import InputError, listing

Result = TypeVar("Result")


def size_of(path: Path) -> tuple[int, int]:
    """The width and height as stored, from the file's header."""
    with Image.open(path) as image:
        return image.size


def for_each_image(work: Callable[[int], Result], sources: Sequence[Source]) -> list[Result]:
    """`work` for each source's number, or an error that names all the files that cannot be read."""
    problems = {}

    def attempt(index: int) -> Result:  # type: ignore[return]
        try:
            return work(index)
        except Image.UnidentifiedImageError:
            problems[index] = "empty, or not an image"
        except Image.DecompressionBombError:
            problems[index] = f"over {MAX_PIXELS:,} pixels"
        except (OSError, ValueError, SyntaxError) as error:
            if not isinstance(sources[index], Path):
                raise
            problems[index] = str(error)

    results = parallel_map(attempt, range(len(sources)), "Reading images")
    if problems:
        paths = {i: source for i, source in enumerate(sources) if isinstance(source, Path)}
        shared = shared_depth([path.parent.parts for path in paths.values()])
        named = (f"{'/'.join(paths[i].parts[shared:])} ({problems[i]})" for i in sorted(problems))
        raise InputError(f"Cannot read {listing(named)}.")
    return results


def read_images(sources: Sequence[Source], size: int) -> np.ndarray:
    """The images as 8-bit RGB, each squeezed to a square: (images, size, size, 3)."""
    images = np.empty((len(sources), size, size, 3), np.uint8)

    def read(index: int) -> None:
        images[index] = resize(read_rgb(sources[index]), size)

    for_each_image(read, sources)
    return images


def file_digests(paths: Sequence[Path]) -> list[str]:
    """The SHA-256 of each file. A size and a date would not show that a file was replaced."""

    def digest(index: int) -> str:
        with paths[index].open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return for_each_image(digest, paths)
