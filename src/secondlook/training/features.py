"""Features: what a frozen backbone makes of images, pooled in one of a few ways."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
import torch
from torch import Tensor, nn

from secondlook._support.parts import Timed, in_parts
from secondlook.data.images import resize
from secondlook.training.backbones import Backbone
from secondlook.training.fusing import fused, trial_image

# Small batches stay in a CPU's cache, which is up to twice as fast.
CPU_BATCH, GPU_BATCH, BATCHES_PER_SAVE = 8, 64, 16

Maps = list[Tensor]  # one for each layer, as (images, channels, height, width)
Pooling = Callable[[Maps], Tensor]
Crop = Callable[[np.ndarray], np.ndarray]


def channel_means(maps: Maps) -> Tensor:
    """Global average pooling: (images, channels)."""
    return torch.cat([layer.mean((2, 3), dtype=torch.float32) for layer in maps], 1)


def channel_statistics(maps: Maps) -> Tensor:
    """The mean, the spread and the peak of every channel: (images, 3 x channels)."""
    places = [layer.permute(0, 2, 3, 1).flatten(1, 2).float() for layer in maps]
    mean = torch.cat([layer.mean(1) for layer in places], 1)
    squares = torch.cat([layer.square().mean(1) for layer in places], 1)
    peak = torch.cat([layer.amax(1) for layer in places], 1)
    return torch.cat([mean, (squares - mean**2).clamp(min=0).sqrt(), peak], 1)


def whole_maps(maps: Maps) -> Tensor:
    """No pooling: (images, height, width, channels), in float16 to save memory."""
    return torch.cat(maps, 1).permute(0, 2, 3, 1).half()


def patch_tokens(maps: Maps) -> Tensor:
    """A transformer's vector for every patch: (images, patches, channels)."""
    return whole_maps(maps).flatten(1, 2)


def extract(
    backbone: Backbone,
    inputs: np.ndarray,
    pooling: Pooling = channel_means,
    crop: Crop = np.asarray,
    start: int = 0,
    stop: int | None = None,
) -> Timed:
    """The pooled features of each input, and the seconds that they first took.

    `inputs` are 8-bit images, as (images, height, width) or (images, height, width, 3). Each is
    cropped, then resized for the backbone. A backbone with no `layers` can run just its blocks
    from `start` to `stop`; the inputs of a later block are the `whole_maps` of the one before.
    """
    if stop == start:
        return Timed(inputs, 0)
    work = partial(_extract, backbone, pooling, crop, start, stop)
    return in_parts(work, inputs, BATCHES_PER_SAVE * _batch_size(backbone), "Extracting features")


def as_batch(inputs: np.ndarray, device: str | torch.device = "cpu") -> Tensor:
    """Images or maps with their channels last as (images, channels, height, width), in float32.

    Grey images get one channel, and vectors stay as they are.
    """
    batch = torch.from_numpy(inputs[..., None] if inputs.ndim == 3 else inputs).to(device)
    return (batch.permute(0, 3, 1, 2) if batch.ndim == 4 else batch).float()


def _extract(
    backbone: Backbone,
    pooling: Pooling,
    crop: Crop,
    start: int,
    stop: int | None,
    inputs: np.ndarray,
) -> np.ndarray:
    if start == 0:
        inputs = np.stack([resize(crop(image), backbone.size) for image in inputs])
    if backbone.layers:
        forward = _through_layers(backbone)
    else:
        forward = _through_blocks(backbone, start, stop, inputs.shape[1:])
    size, device = _batch_size(backbone), backbone.hardware.device
    with torch.inference_mode():
        batches = (
            as_batch(inputs[row : row + size], device) for row in range(0, len(inputs), size)
        )
        return torch.cat([pooling(forward(batch)).cpu() for batch in batches]).numpy()


def _batch_size(backbone: Backbone) -> int:
    if backbone.hardware.device != "cpu":
        return GPU_BATCH
    # The cache holds more images if they are small, and only one map of each is kept.
    more = 1 if backbone.layers else max(224**2 // backbone.size**2, 1)
    return min(CPU_BATCH * more, GPU_BATCH)


@lru_cache(maxsize=2)
def _through_layers(backbone: Backbone) -> Callable[[Tensor], Maps]:
    network, hardware = backbone.network(), backbone.hardware
    if hardware.bfloat16:
        # Autocast would round these weights again for every batch.
        for layer in network.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d):
                layer.bfloat16()
    elif any(isinstance(layer, nn.BatchNorm2d) for layer in network.modules()):
        network = fused(network, trial_image(backbone.size), hardware.device, torch.float32)
    network.to(hardware.device, memory_format=torch.channels_last)
    normalise = backbone.normaliser().to(hardware.device)

    def forward(pixels: Tensor) -> Maps:
        images = normalise(pixels).expand(-1, 3, -1, -1)
        with hardware.autocast():
            return network.forward_intermediates(
                images, indices=list(backbone.layers), norm=True, intermediates_only=True
            )

    return forward


@lru_cache(maxsize=1)
def _through_blocks(
    backbone: Backbone, start: int, stop: int | None, shape: tuple[int, ...]
) -> Callable[[Tensor], Maps]:
    hardware = backbone.hardware
    precision = torch.bfloat16 if hardware.bfloat16 else torch.float32
    probe = as_batch(np.random.default_rng(0).uniform(0, 1 if start else 255, (1, *shape)))
    blocks = fused(backbone.blocks()[start:stop], probe, hardware.device, precision)
    return lambda batch: [blocks(batch.to(precision))]
