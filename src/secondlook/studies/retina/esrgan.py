"""Real-ESRGAN (Wang, Xie, Dong and Shan, 2021) through spandrel, applied as the paper does."""

import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch

from secondlook._support.cache import cached
from secondlook._support.progress import progress
from secondlook.data.images import resize
from secondlook.studies.retina import winograd
from secondlook.training.hardware import Hardware

SCALE = 3.5
IMAGES_PER_SAVE = 64


@dataclass(frozen=True)
class Upscaler:
    path: Path
    checksum: str
    hardware: Hardware


@lru_cache(maxsize=2)
def network(upscaler: Upscaler) -> torch.nn.Module:
    from spandrel import ModelLoader  # takes seconds, which a cached run need not spend

    loaded = ModelLoader().load_from_file(upscaler.path)
    model = loaded.model.float().eval()
    # x4plus needs too much memory to have an image on every core.
    if loaded.architecture.id == "Compact" and winograd.helps(upscaler.hardware):
        return winograd.convert(model)
    return model.to(upscaler.hardware.device, memory_format=torch.channels_last)


def enlarge(grey: np.ndarray, upscaler: Upscaler) -> np.ndarray:
    """The network enlarges 4 times, and Lanczos resampling brings that down to `SCALE`."""
    rgb = torch.from_numpy(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)).to(upscaler.hardware.device)
    with torch.no_grad(), upscaler.hardware.autocast():
        output = network(upscaler)(rgb[None].permute(0, 3, 1, 2) / 255)
    fourfold = output[0].permute(1, 2, 0).float().clamp(0, 1).cpu().numpy()
    levels = (255 * cv2.cvtColor(fourfold, cv2.COLOR_RGB2GRAY)).round().astype(np.uint8)
    size = int(SCALE * grey.shape[1]), int(SCALE * grey.shape[0])
    return cv2.resize(levels, size, interpolation=cv2.INTER_LANCZOS4)


def there_and_back(images: np.ndarray, upscaler: Upscaler) -> tuple[np.ndarray, float]:
    """Square grey images enlarged and shrunk again, and the seconds that this first took."""
    starts = progress(range(0, len(images), IMAGES_PER_SAVE), "Real-ESRGAN", leave=False)
    parts = [_there_and_back(images[i : i + IMAGES_PER_SAVE], upscaler) for i in starts]
    return np.concatenate([part for part, _ in parts]), sum(seconds for _, seconds in parts)


@cached
def _there_and_back(images: np.ndarray, upscaler: Upscaler) -> tuple[np.ndarray, float]:
    def restore(image: np.ndarray) -> np.ndarray:
        return resize(enlarge(image, upscaler), len(image))

    apart = any(isinstance(layer, winograd.Convolution) for layer in network(upscaler).modules())
    start = time.perf_counter()
    restored = winograd.one_on_each_core(restore, images) if apart else list(map(restore, images))
    return np.stack(restored), time.perf_counter() - start
