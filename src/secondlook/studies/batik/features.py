"""Feature vectors of many images, or of random copies that are never all in memory."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from secondlook._support.cache import cached
from secondlook._support.progress import parallel_map, progress
from secondlook.data.images import resize
from secondlook.studies.batik.augment import Augmentation
from secondlook.studies.batik.readings import Describe
from secondlook.training.backbones import Backbone
from secondlook.training.features import extract

CHUNK = 256


@dataclass(frozen=True)
class Samples:
    """Feature vectors, each with the image that it came from."""

    features: np.ndarray
    sources: np.ndarray
    is_copy: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.features[rows], self.sources[rows], self.is_copy[rows])

    def with_copies(self, features: np.ndarray, sources: np.ndarray) -> Self:
        return type(self)(
            np.vstack([self.features, features.reshape(len(sources), -1)]),
            np.concatenate([self.sources, sources]),
            np.concatenate([self.is_copy, np.ones(len(sources), bool)]),
        )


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
            extract(describe, np.stack(parallel_map(make, chunk, "Photographing"))).values
            for chunk in progress(chunks, f"Running {describe.name}", leave=False)
        ]
    )
