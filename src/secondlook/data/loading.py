"""Loading a set of images from its spec: where it is, how it is read, and what stands in for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from secondlook._support.cache import cached
from secondlook.data.catalogue import Catalogue
from secondlook.data.imageset import ImageSet
from secondlook.data.labels.folders import TEST
from secondlook.data.reading import file_digests, read_images, size_of
from secondlook.data.scale import Scale
from secondlook.data.sources import KaggleSource, Source, locate
from secondlook.errors import UnavailableError

MOST_IN_MEMORY = 10_000


@dataclass(frozen=True)
class DataSpec:
    sources: tuple[Source | KaggleSource, ...]
    reader: Callable[..., Catalogue]  # takes a folder for each source
    is_official: Callable[[ImageSet], bool]  # whether these are the paper's images and labels
    stand_in: Callable[[int, int], ImageSet]  # takes a number of images, and their size


def load_set(spec: DataSpec, folders: Sequence[Path | None], size: int, stand_ins: int) -> ImageSet:
    """The images in the `folders`, one for each source, at `size` pixels.

    A source with no folder is downloaded. If that fails, this many `stand_ins` are generated, but
    never in place of images that the user gave.
    """
    try:
        located = [locate(*pair) for pair in zip(spec.sources, folders, strict=True)]
    except UnavailableError as error:
        if not stand_ins or any(folders):
            raise
        return replace(spec.stand_in(stand_ins, size), note=str(error))
    data = read_set(spec.reader(*located), size)
    return replace(data, origin="official") if spec.is_official(data) else data


def read_set(found: Catalogue, size: int) -> ImageSet:
    """The catalogue's images, each squeezed to `size` x `size`.

    The fingerprint covers each file's content, label and side of the split, but not its name.
    """
    digests, in_test_folder = file_digests(found.paths.tolist()), found.sides == TEST
    images, sizes = _read_files(found.paths.tolist(), digests, size, found.white)
    rows = zip(digests, found.labels, in_test_folder, strict=True)
    lines = sorted(f"{digest} {label} {tested}\n" for digest, label, tested in rows)
    return ImageSet(
        images,
        found.labels,
        found.files,
        found.classes,
        found.patients,
        in_test_folder,
        sizes,
        found.paths,
        "own",
        sha256("".join(lines).encode()).hexdigest(),
        " ".join(found.notes),
        found.white,
    )


def generated_set(
    images: np.ndarray, labels: np.ndarray, classes: tuple[str, ...], files: Sequence[str] = ()
) -> ImageSet:
    """Stand-ins: 8-bit (images, size, size, 3) that have no files, patients or test folder."""
    count = len(images)
    return ImageSet(
        images,
        labels,
        np.array(files or [f"stand-in-{row:04}.png" for row in range(count)]),
        classes,
        patients=np.arange(count),
        in_test_folder=np.zeros(count, bool),
        sizes=np.full((count, 2), images.shape[1]),
        paths=None,
        origin="stand-in",
        fingerprint=sha256(images.data).hexdigest(),
    )


@cached
def _read_files(
    paths: list[Path], digests: list[str], size: int, white: Scale | None
) -> tuple[np.ndarray, np.ndarray]:
    """Decoding thousands of large files takes minutes. The `digests` make the cache see edits."""
    return read_images(paths, size, white), np.array([size_of(path) for path in paths])
