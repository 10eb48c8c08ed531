"""Images as frozen networks describe them."""

from collections.abc import Callable

import numpy as np
import torch

from secondlook._support.cache import cached
from secondlook._support.progress import progress
from secondlook.data.images import resize
from secondlook.training.backbones import Backbone

IMAGES_PER_SAVE = 128

Crop = Callable[[np.ndarray], np.ndarray]


def statistics(images: np.ndarray, expert: Backbone, crop: Crop = np.asarray) -> np.ndarray:
    """For each image, the mean, the spread and the peak of every channel of the expert's layers."""
    return _in_parts(_statistics, images, expert, crop).reshape(len(images), -1)


def patches(images: np.ndarray, expert: Backbone, crop: Crop = np.asarray) -> np.ndarray:
    """A transformer's vector for every patch, as (images, patches, channels)."""
    return _in_parts(_patches, images, expert, crop)


def _in_parts(
    summarise: Callable[[list[torch.Tensor]], torch.Tensor],
    images: np.ndarray,
    expert: Backbone,
    crop: Crop,
) -> np.ndarray:
    """A killed run keeps the finished parts, and the whole is in memory only once."""
    for start in progress(range(0, len(images), IMAGES_PER_SAVE), "Describing", leave=False):
        part = _describe(summarise, images[start : start + IMAGES_PER_SAVE], expert, crop)
        if start == 0:
            whole = np.empty((len(images), *part.shape[1:]), part.dtype)
        whole[start : start + len(part)] = part
    return whole


@cached
def _describe(
    summarise: Callable[[list[torch.Tensor]], torch.Tensor],
    images: np.ndarray,
    expert: Backbone,
    crop: Crop,
) -> np.ndarray:
    cropped = np.stack([resize(crop(image), expert.size) for image in images])
    return torch.cat([summarise(maps).cpu() for maps in expert.feature_maps(cropped)]).numpy()


def _statistics(maps: list[torch.Tensor]) -> torch.Tensor:
    places = [layer.permute(0, 2, 3, 1).flatten(1, 2).float() for layer in maps]
    mean = torch.cat([layer.mean(1) for layer in places], 1)
    squares = torch.cat([layer.square().mean(1) for layer in places], 1)
    peak = torch.cat([layer.amax(1) for layer in places], 1)
    return torch.stack([mean, (squares - mean**2).clamp(min=0).sqrt(), peak], 1)


def _patches(maps: list[torch.Tensor]) -> torch.Tensor:
    return torch.cat(maps, 1).flatten(2).mT.half().contiguous()
