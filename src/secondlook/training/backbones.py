"""A network from timm that turns images into features."""

import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
import torch
from torch import Tensor, nn

from secondlook.data.sources import checksum
from secondlook.data.weights import weights_path
from secondlook.errors import InputError, nearest
from secondlook.training.blocks import cut_into_blocks
from secondlook.training.hardware import Hardware

Normalisation = Literal["as pretrained", "per image"]


@dataclass(frozen=True)
class Backbone:
    """The timm model `name`, for images of `size` x `size` pixels.

    `normalisation` is "as pretrained", with the mean and deviation that the weights expect, or
    "per image", with each image's own, which cancels exposure, contrast and tint. Features come
    from the numbered `layers` or, with none, from the last feature map. With no
    `weights_checksum`, the weights are random.
    """

    name: str
    size: int
    hardware: Hardware
    normalisation: Normalisation = "as pretrained"
    layers: tuple[int, ...] = ()
    weights_checksum: str | None = None

    @classmethod
    def pretrained(
        cls,
        name: str,
        size: int,
        hardware: Hardware,
        normalisation: Normalisation,
        layers: tuple[int, ...] = (),
    ) -> Self:
        """With the weights of the full timm `name`, which are downloaded if need be."""
        return cls(name, size, hardware, normalisation, layers, checksum([weights_path(name)]))

    def network(self) -> Any:
        """A fresh timm model in evaluation mode, without its ImageNet classifier."""
        import timm  # takes seconds, which a run that finds its features cached need not spend

        options: dict[str, Any] = {}
        if _timm_config(self.name).fixed_input_size:
            options["img_size"] = self.size
        if self.weights_checksum:
            weights = {"file": str(weights_path(self.name))}
            options |= {"pretrained": True, "pretrained_cfg_overlay": weights}
        with torch.random.fork_rng([]):
            torch.manual_seed(0)
            return timm.create_model(self.name, num_classes=0, **options).eval()

    def normaliser(self) -> nn.Module:
        """The layer that takes pixels from 0 to 255, as (images, channels, height, width)."""
        if self.normalisation == "per image":
            return PerImage()
        config = _timm_config(self.name)
        return AsPretrained(config.mean, config.std)

    def blocks(self) -> nn.Sequential:
        """A fresh copy as a row of blocks, from the pixels to the last feature map."""
        return copy.deepcopy(_blocks(self))

    def first_trained(self, share: float) -> int:
        """The last block that, with those after it, holds `share` of the weights."""
        weights = self._weights_from_each_block()
        start = int(np.flatnonzero(weights >= share * weights[0])[-1])
        return start if weights[start] < weights[0] else 0

    def share_from(self, start: int) -> float:
        """The share of the weights that are in block `start` and after it."""
        weights = self._weights_from_each_block()
        return float(weights[start] / weights[0])

    def _weights_from_each_block(self) -> np.ndarray:
        counts = [sum(weights.numel() for weights in block.parameters()) for block in _blocks(self)]
        return np.cumsum([0, *reversed(counts)])[::-1]


class AsPretrained(nn.Module):
    """Scales each colour as in pretraining. One grey channel becomes three."""

    mean: Tensor
    spread: Tensor

    def __init__(self, mean: tuple[float, ...], spread: tuple[float, ...]) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(mean)[:, None, None])
        self.register_buffer("spread", 255 * torch.tensor(spread)[:, None, None])

    def forward(self, pixels: Tensor) -> Tensor:
        return ((pixels - self.mean) / self.spread).contiguous(memory_format=torch.channels_last)


class PerImage(nn.Module):
    """Gives each channel of each image a mean of 0 and a standard deviation of 1."""

    def forward(self, pixels: Tensor) -> Tensor:
        spread, mean = torch.std_mean(pixels, (2, 3), keepdim=True)
        return (pixels - mean) / spread.clamp(min=1)


def with_weights_tag(name: str) -> str:
    """`efficientnet_b0` becomes `efficientnet_b0.ra_in1k`, timm's default weights for it."""
    import timm

    names = timm.list_pretrained()
    if name not in names and name not in {tagged.partition(".")[0] for tagged in names}:
        raise InputError(f"timm has no pretrained '{name}'. Did you mean '{nearest(name, names)}'?")
    config = _timm_config(name)
    return f"{config.architecture}.{config.tag}" if config.tag else config.architecture


def _timm_config(name: str) -> Any:
    import timm

    return timm.get_pretrained_cfg(name)


@lru_cache(maxsize=2)
def _blocks(backbone: Backbone) -> nn.Sequential:
    network = backbone.network()
    try:
        blocks = cut_into_blocks(network, backbone.size)
    except RuntimeError, AssertionError:
        raise InputError(f"{backbone.name} cannot take {backbone.size} px images.") from None
    return nn.Sequential(backbone.normaliser(), *blocks).eval()
