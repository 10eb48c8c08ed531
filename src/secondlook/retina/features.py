"""The cropped, coloured retina as frozen networks describe it."""

from collections.abc import Callable

import numpy as np
import torch

from secondlook.cache import cached
from secondlook.data.images import resize
from secondlook.progress import progress
from secondlook.retina import fundus
from secondlook.training.backbones import Backbone

IMAGES_PER_SAVE = 128


def statistics(images: np.ndarray, expert: Backbone) -> np.ndarray:
    """For each image, the mean, the spread and the peak of every channel of the expert's layers."""
    return _in_parts(_statistics, images, expert).reshape(len(images), -1)


def patches(images: np.ndarray, expert: Backbone) -> np.ndarray:
    """A transformer's vector for every patch, as (images, patches, channels)."""
    return _in_parts(_patches, images, expert)


def _in_parts(
    describe: Callable[[np.ndarray, Backbone], np.ndarray], images: np.ndarray, expert: Backbone
) -> np.ndarray:
    """A killed run keeps the finished parts, and the whole is in memory only once."""
    first = describe(images[:IMAGES_PER_SAVE], expert)
    whole = np.empty((len(images), *first.shape[1:]), first.dtype)
    for start in progress(range(0, len(images), IMAGES_PER_SAVE), "Describing", leave=False):
        part = slice(start, start + IMAGES_PER_SAVE)
        whole[part] = describe(images[part], expert)
    return whole


@cached
def _statistics(images: np.ndarray, expert: Backbone) -> np.ndarray:
    retinas = np.stack([resize(fundus.crop(image), expert.size) for image in images])
    rows = []
    for maps in expert.feature_maps(retinas):
        places = [layer.permute(0, 2, 3, 1).flatten(1, 2).float() for layer in maps]
        means = [layer.mean(1) for layer in places]
        squares = torch.cat([layer.square().mean(1) for layer in places], 1)
        mean, peak = torch.cat(means, 1), torch.cat([layer.amax(1) for layer in places], 1)
        rows.append(torch.stack([mean, (squares - mean**2).clamp(min=0).sqrt(), peak], 1))
    return torch.cat(rows).cpu().numpy()


@cached
def _patches(images: np.ndarray, expert: Backbone) -> np.ndarray:
    retinas = np.stack([resize(fundus.crop(image), expert.size) for image in images])
    batches = (torch.cat(maps, 1).flatten(2).mT for maps in expert.feature_maps(retinas))
    return torch.cat([batch.half().cpu() for batch in batches]).contiguous().numpy()
