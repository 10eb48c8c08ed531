"""Pretrained networks from timm, used frozen to describe images."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from secondlook.data.images import resize_all
from secondlook.data.sources import checksum
from secondlook.data.weights import weights_path
from secondlook.training.fusing import fused, trial_image
from secondlook.training.hardware import Hardware

# Small batches stay in a CPU's cache, which is up to twice as fast.
CPU_BATCH, GPU_BATCH = 8, 64


@dataclass(frozen=True)
class Backbone:
    """Describes RGB images by the mean activations of some `layers`, at `size` pixels."""

    name: str
    size: int
    layers: tuple[int, ...]
    hardware: Hardware
    weights_checksum: str

    @classmethod
    def load(cls, name: str, size: int, layers: tuple[int, ...], hardware: Hardware) -> "Backbone":
        return cls(name, size, layers, hardware, checksum([weights_path(name)]))

    def __call__(self, images: np.ndarray) -> np.ndarray:
        rows = [
            torch.cat([layer.mean((2, 3), dtype=torch.float32) for layer in maps], 1)
            for maps in self.feature_maps(images)
        ]
        return torch.cat(rows).cpu().numpy()

    def feature_maps(self, images: np.ndarray) -> Iterator[list[torch.Tensor]]:
        """The activations of each of the `layers`, for a few images at a time."""
        network = _network(self)
        pixels = torch.from_numpy(resize_all(images, self.size)).permute(0, 3, 1, 2)
        for chunk in pixels.split(CPU_BATCH if self.hardware.device == "cpu" else GPU_BATCH):
            batch = chunk.to(self.hardware.device).float()
            # Each image by its own statistics, which cancels exposure and contrast.
            spread, mean = torch.std_mean(batch, (2, 3), keepdim=True)
            with torch.no_grad(), self.hardware.autocast():
                maps = network.forward_intermediates(
                    (batch - mean) / spread.clamp(min=1),
                    indices=list(self.layers),
                    norm=True,
                    intermediates_only=True,
                )
            yield maps


@lru_cache(maxsize=2)
def _network(backbone: Backbone) -> Any:
    import timm  # takes seconds, which a run that finds its features cached need not spend

    weights = {"file": str(weights_path(backbone.name))}
    options: dict[str, Any] = {"img_size": backbone.size} if backbone.name.startswith("vit") else {}
    network: Any = timm.create_model(
        backbone.name, pretrained=True, pretrained_cfg_overlay=weights, **options
    ).eval()
    if backbone.hardware.bfloat16:
        # Autocast would round these weights again for every batch.
        for layer in network.modules():
            if isinstance(layer, torch.nn.Linear | torch.nn.Conv2d):
                layer.bfloat16()
    elif any(isinstance(layer, torch.nn.BatchNorm2d) for layer in network.modules()):
        return fused(network, trial_image(backbone.size), backbone.hardware.device, torch.float32)
    return network.to(backbone.hardware.device, memory_format=torch.channels_last)
