"""Reading many images at once."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from secondlook._support.progress import parallel_map
from secondlook.data.decoding import MAX_PIXELS, decode, is_deep
from secondlook.data.dicom import is_dicom, read_header
from secondlook.data.images import resize
from secondlook.data.inputs import OneImage, Source, gather, read_rgb
from secondlook.data.listing import shared_depth
from secondlook.data.scale import Scale, extremes, scale_between
from secondlook.errors import InputError, listing

UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)
NEVER_DEEP = {".jpg", ".jpeg", ".bmp", ".webp"}
# How many images are looked at to choose a set's scale: their headers, and then their pixels.
MOST_HEADERS, MOST_MEASURED = 2000, 300


def size_of(path: Path) -> tuple[int, int]:
    """The width and height as stored, from the file's header."""
    if is_dicom(path):
        return read_header(path).size
    with Image.open(path) as image:
        return image.size


def for_each_image[Result](
    work: Callable[[int], Result], sources: Sequence[Source]
) -> list[Result]:
    """`work` for each source's number, or an error that names all the files that cannot be read."""
    problems = {}

    def attempt(index: int) -> Result:  # type: ignore[return]
        try:
            return work(index)
        except Image.UnidentifiedImageError:
            problems[index] = "empty, or not an image"
        except Image.DecompressionBombError:
            problems[index] = f"over {MAX_PIXELS:,} pixels"
        except UNREADABLE as error:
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


def read_images(
    sources: Sequence[Source], size: int, white: Scale | None = None, background: str | None = None
) -> np.ndarray:
    """The images as 8-bit RGB, each squeezed to a square: (images, size, size, 3).

    `white` and `background` are as in `read_image`.
    """
    images = np.empty((len(sources), size, size, 3), np.uint8)

    def read(index: int) -> None:
        images[index] = resize(read_rgb(sources[index], None, white, background), size)

    for_each_image(read, sources)
    return images


def read_one(image: OneImage) -> np.ndarray:
    """A path, a PIL image or an array, as 8-bit RGB of its own size."""
    sources, is_one = gather(image)
    if not is_one:
        raise InputError("Give one image, and not a folder, a list or a stack of them.")
    return for_each_image(lambda index: read_rgb(sources[index]), sources)[0]


def white_level(sources: Sequence[Source]) -> Scale | None:
    """One scale for all the deep images of a set, or None if it has none.

    On scales of their own, a dim image and a bright one would look alike. A large set is sampled.
    """
    possible = [s for s in sources if not (isinstance(s, Path) and s.suffix.lower() in NEVER_DEEP)]
    deep = [source for source in _sample(possible, MOST_HEADERS) if _is_deep(source)]
    measured = parallel_map(_measure, _sample(deep, MOST_MEASURED), "Measuring brightness")
    if not (rows := [row for row in measured if row]):
        return None
    lowest, highest, is_float = zip(*rows, strict=True)
    # One overexposed image in a hundred does not darken all the others.
    low = np.quantile(lowest, 0.01, method="lower")
    high = np.quantile(highest, 0.99, method="higher")
    return scale_between(low, high, all(is_float))


def _sample(sources: list[Source], most: int) -> list[Source]:
    """Always the same ones. Taking every other one could miss a class."""
    return [sources[row] for row in np.random.default_rng(0).permutation(len(sources))[:most]]


def _is_deep(source: Source) -> bool:
    if not isinstance(source, Path):
        return source.dtype == np.uint16
    with suppress(*UNREADABLE):  # bad files are named later, all together, when they are read
        return is_deep(source)
    return False


def _measure(source: Source) -> tuple[float, float, bool] | None:
    """An image's lowest and highest value, and whether they are floats. None for a bad file."""
    with suppress(*UNREADABLE):
        values = decode(source).values if isinstance(source, Path) else source
        return *extremes(values), values.dtype.kind == "f"
    return None


def file_digests(paths: Sequence[Path]) -> list[str]:
    """The SHA-256 of each file. A size and a date would not show that a file was replaced."""

    def digest(index: int) -> str:
        with paths[index].open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return for_each_image(digest, paths)
