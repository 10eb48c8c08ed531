"""Feature vectors of many images, or of random copies that are never all in memory."""

import zlib
from collections.abc import Callable

import numpy as np

from secondlook._support.cache import cached
from secondlook._support.progress import parallel_map, progress
from secondlook.data.images import resize
from secondlook.studies.batik.augment import Augmentation
from secondlook.studies.batik.readings import Describe
from secondlook.training.backbones import Backbone

CHUNK = 256


def random_stream(seed: int, purpose: str, *place: int) -> np.random.Generator:
    """Independent for each purpose and place, whatever the order in which they are drawn."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), *place])


@cached
def describe_all(images: np.ndarray, describe: Describe, size: int) -> np.ndarray:
    """Features of the images at size x size, as (images, features)."""
    return _describe(lambda index: resize(images[index], size), len(images), describe)


@cached
def describe_copies(
    images: np.ndarray,
    transform: Augmentation,
    copies: int,
    describe: Describe | Backbone,
    seed: int,
    purpose: str,
) -> np.ndarray:
    """Features of random copies of each image, as (images, copies, features)."""

    def make(number: int) -> np.ndarray:
        index, copy = divmod(number, copies)
        return transform(images[index], random_stream(seed, purpose, index, copy))

    return _describe(make, len(images) * copies, describe).reshape(len(images), copies, -1)


def _describe(
    make: Callable[[int], np.ndarray], count: int, describe: Describe | Backbone
) -> np.ndarray:
    numbers = range(count)
    if not isinstance(describe, Backbone):
        rows = parallel_map(lambda number: describe(make(number)), numbers, "Describing images")
        return np.array(rows, np.float32)
    chunks = [numbers[start : start + CHUNK] for start in numbers[::CHUNK]]
    return np.concatenate(
        [
            describe(np.stack(parallel_map(make, chunk, "Photographing")))
            for chunk in progress(chunks, f"Running {describe.name}", leave=False)
        ]
    )
