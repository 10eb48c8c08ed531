"""Any timm network as a row of blocks, so that the first ones can be frozen and run only once."""

import copy
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from secondlook._support.cache import cached
from secondlook._support.progress import progress
from secondlook.data.sources import checksum
from secondlook.data.weights import weights_path
from secondlook.errors import InputError, nearest
from secondlook.training.backbones import CPU_BATCH, GPU_BATCH
from secondlook.training.fusing import fused, trial_image
from secondlook.training.hardware import Hardware


@dataclass(frozen=True)
class Network:
    """A timm model for images of `size` pixels. With no checksum, its weights are random."""

    name: str
    size: int
    hardware: Hardware
    weights_checksum: str | None = None

    @classmethod
    def pretrained(cls, name: str, size: int, hardware: Hardware) -> Self:
        name = with_weights_tag(name)
        return cls(name, size, hardware, checksum([weights_path(name)]))

    def blocks(self) -> nn.Sequential:
        """A fresh copy, from 8-bit pixels to the last feature map."""
        return copy.deepcopy(_blocks(self))

    def first_trained(self, share: float) -> int:
        """The last block that, with those after it, holds `share` of the weights."""
        weights = self._weights_from_each_block()
        start = int(np.flatnonzero(weights >= share * weights[0])[-1])
        return start if weights[start] < weights[0] else 0

    def share_from(self, start: int) -> float:
        weights = self._weights_from_each_block()
        return float(weights[start] / weights[0])

    def _weights_from_each_block(self) -> np.ndarray:
        counts = [sum(weights.numel() for weights in block.parameters()) for block in _blocks(self)]
        return np.cumsum([0, *reversed(counts)])[::-1]


def with_weights_tag(name: str) -> str:
    """`efficientnet_b0` becomes `efficientnet_b0.ra_in1k`, timm's default weights for it."""
    import timm  # takes seconds, which the command's other work need not spend

    names = timm.list_pretrained()
    if name not in names and name not in {tagged.partition(".")[0] for tagged in names}:
        raise InputError(f"timm has no pretrained '{name}'. Did you mean '{nearest(name, names)}'?")
    config: Any = timm.get_pretrained_cfg(name)
    return f"{config.architecture}.{config.tag}" if config.tag else config.architecture


def as_batch(rows: np.ndarray, hardware: Hardware) -> Tensor:
    """Grey images, maps with their channels last, or vectors, in the layout that blocks take."""
    batch = torch.from_numpy(rows[..., None] if rows.ndim == 3 else rows).to(hardware.device)
    return (batch.permute(0, 3, 1, 2) if batch.ndim == 4 else batch).float()


@cached
def run_frozen(
    network: Network, inputs: np.ndarray, start: int = 0, stop: int | None = None
) -> tuple[np.ndarray, float]:
    """What blocks `start` to `stop` make of the inputs, and the seconds that this first took.

    With no `stop`, the last feature map is averaged into a vector.
    """
    if stop == start:
        return inputs, 0
    hardware = network.hardware
    blocks = _frozen(network, start, stop, inputs.shape[1:])

    def outputs_of(rows: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            maps = blocks(as_batch(rows, hardware).to(_precision(hardware)))
        if stop is None:
            return maps.mean((2, 3), dtype=torch.float32).cpu().numpy()
        return maps.permute(0, 2, 3, 1).half().cpu().numpy()

    began, step = time.perf_counter(), _batch_size(network)
    for row in progress(range(0, max(len(inputs), 1), step), "Frozen layers", leave=False):
        part = outputs_of(inputs[row : row + step])
        if row == 0:
            outputs = np.empty((len(inputs), *part.shape[1:]), part.dtype)
        outputs[row : row + step] = part
    return outputs, time.perf_counter() - began


@lru_cache(maxsize=1)
def _frozen(network: Network, start: int, stop: int | None, shape: tuple[int, ...]) -> nn.Module:
    probe = np.random.default_rng(0).uniform(0, 1 if start else 255, (1, *shape))
    blocks, hardware = network.blocks()[start:stop], network.hardware
    return fused(blocks, as_batch(probe, Hardware()), hardware.device, _precision(hardware))


def _batch_size(network: Network) -> int:
    """A CPU's cache holds more images if they are smaller than 224 px."""
    more = max(224**2 // network.size**2, 1)
    return min(CPU_BATCH * more, GPU_BATCH) if network.hardware.device == "cpu" else GPU_BATCH


def _precision(hardware: Hardware) -> torch.dtype:
    return torch.bfloat16 if hardware.bfloat16 else torch.float32


@lru_cache(maxsize=2)
def _blocks(network: Network) -> nn.Sequential:
    import timm

    options: dict[str, Any] = {}
    config: Any = timm.get_pretrained_cfg(network.name)
    if config.fixed_input_size:
        options["img_size"] = network.size
    if network.weights_checksum:
        weights = {"file": str(weights_path(network.name))}
        options |= {"pretrained": True, "pretrained_cfg_overlay": weights}
    probe = trial_image(network.size)
    with torch.random.fork_rng([]), torch.no_grad():
        torch.manual_seed(0)
        model: Any = timm.create_model(network.name, num_classes=0, **options).eval()
        try:
            expected = model.forward_features(probe)
        except (RuntimeError, AssertionError):
            raise InputError(f"{network.name} cannot take {network.size} px images.") from None
        row = _in_a_row(model, probe, expected) or [_Whole(model)]
    return nn.Sequential(_Normalise(config.mean, config.std), *row).eval()


def _in_a_row(model: Any, probe: Tensor, expected: Tensor) -> list[nn.Module]:
    """The model's parts, if running them in order gives its feature map, as for most CNNs."""
    parts, maps = list(_parts(model)), probe
    if expected.ndim == 4 and expected.shape[1] == model.num_features:
        with suppress(RuntimeError, TypeError, ValueError, AssertionError, AttributeError):
            for count, part in enumerate(parts, 1):
                if torch.equal(maps := part(maps), expected):
                    return parts[:count]
    return []


def _parts(module: nn.Module) -> Iterator[nn.Module]:
    for child in module.children():
        yield from _parts(child) if type(child) is nn.Sequential else [child]


class _Whole(nn.Module):
    """A model that cannot be cut, such as a transformer, with its tokens laid out as a map."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor) -> Tensor:
        maps = self.model.forward_features(images)
        if maps.ndim == 3:
            side = math.isqrt(maps.shape[1] - getattr(self.model, "num_prefix_tokens", 0))
            maps = maps[:, -side * side :].unflatten(1, (side, side))
        return maps if maps.shape[1] == self.model.num_features else maps.permute(0, 3, 1, 2)


class _Normalise(nn.Module):
    """As the weights expect. One grey channel becomes three."""

    mean: Tensor
    spread: Tensor

    def __init__(self, mean: tuple[float, ...], spread: tuple[float, ...]) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(mean)[:, None, None])
        self.register_buffer("spread", 255 * torch.tensor(spread)[:, None, None])

    def forward(self, pixels: Tensor) -> Tensor:
        return ((pixels - self.mean) / self.spread).contiguous(memory_format=torch.channels_last)
