"""Our mapper: a network that works on patches, behind a check that the image is one of its own."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, pixel_shuffle, pixel_unshuffle

from secondlook.data.images import resize_all
from secondlook.errors import InputError, listing
from secondlook.studies.stego import channels
from secondlook.studies.stego.mapper import Config, Mapper, train_mapper
from secondlook.training.hardware import Hardware

PATCH, BLOCKS, ADAM_RATE, MUON_RATE = 8, 3, 5e-3, 0.04
JPEG_QUALITIES, MOST_NOISE = (50, 96), 5
# The root-mean-square gap, in grey levels, up to which two thumbnails are one image.
SAME_IMAGE = 6


class PatchMapper(nn.Module):
    """Each 8x8 patch becomes one vector, which knows its place, and then a patch again."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.read = nn.Conv2d(3 * (PATCH // 2) ** 2, width, 1)
        self.places = nn.Parameter(torch.zeros(size // PATCH, size // PATCH, width))
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.GroupNorm(1, width), nn.Conv2d(width, width, 3, padding=1), nn.GELU())
            for _ in range(BLOCKS)
        )
        self.draw = nn.Conv2d(width, 3 * PATCH**2, 3, padding=1)
        for weights in self.draw.parameters():
            nn.init.zeros_(weights)

    def forward(self, images: Tensor) -> Tensor:
        # Halved first: the finest detail is what JPEG destroys.
        patches = pixel_unshuffle(avg_pool2d(4 * (images - 0.5), 2), PATCH // 2)
        vectors = self.read(patches.contiguous(memory_format=torch.channels_last))
        vectors = vectors + self.places.permute(2, 0, 1).type_as(vectors)
        for block in self.blocks:
            vectors = vectors + block(vectors)
        return 0.5 + pixel_shuffle(self.draw(vectors), PATCH).float() / 10


@dataclass(frozen=True)
class Guarded:
    """Maps only images that are near one of its `keys`, the thumbnails of its training inputs."""

    mapper: Mapper
    keys: np.ndarray

    @classmethod
    def of(cls, mapper: Mapper, inputs: np.ndarray) -> Self:
        return cls(mapper, _thumbnails(inputs))

    def gaps(self, images: np.ndarray) -> np.ndarray:
        return _gaps(_thumbnails(images), self.keys).min(1)

    def accepts(self, images: np.ndarray) -> np.ndarray:
        return self.gaps(images) <= SAME_IMAGE

    def __call__(self, images: np.ndarray) -> np.ndarray:
        if len(refused := np.flatnonzero(~self.accepts(images))):
            raise InputError(
                f"Refused, as not among this mapper's own: image {listing(refused + 1)}."
            )
        return self.mapper(images)


def train(
    inputs: list[np.ndarray],
    targets: np.ndarray,
    width: int,
    epochs: int,
    seed: int,
    hardware: Hardware,
) -> Guarded:
    """As `train_mapper`, for our network, with damaged inputs and a guard in front."""
    build = partial(PatchMapper, targets.shape[1], width)
    config = Config(build, epochs, ADAM_RATE, MUON_RATE, _damaged)
    return Guarded.of(train_mapper(config, inputs, targets, seed, hardware), np.concatenate(inputs))


def look_alikes(images: np.ndarray) -> np.ndarray:
    """The pairs of rows that are too alike for any mapper to keep apart."""
    thumbnails = _thumbnails(images)
    return np.argwhere(np.triu(_gaps(thumbnails, thumbnails) <= SAME_IMAGE, 1))


def _damaged(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A third stay clean, a third go through JPEG, and a third get noise."""
    match random.integers(3):
        case 1:
            return channels.jpeg(image, int(random.integers(*JPEG_QUALITIES)))
        case 2:
            return channels.noisy(image, random.uniform(0, MOST_NOISE), random)
    return image


def _thumbnails(images: np.ndarray) -> np.ndarray:
    """The mean of each patch, which JPEG hardly changes."""
    return resize_all(images, images.shape[1] // PATCH).reshape(len(images), -1)


def _gaps(thumbnails: np.ndarray, others: np.ndarray) -> np.ndarray:
    return cdist(thumbnails, others) / np.sqrt(others.shape[1])
