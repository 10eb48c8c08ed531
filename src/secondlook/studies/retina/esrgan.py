"""Real-ESRGAN (Wang, Xie, Dong and Shan, 2021) through spandrel, applied as the paper does."""

from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np
import torch

from secondlook._support.parts import Timed, in_parts
from secondlook.data.images import resize
from secondlook.data.inputs import read_rgb
from secondlook.studies.retina import winograd
from secondlook.training.hardware import Hardware

SCALE, LUMA = 3.5, (0.299, 0.587, 0.114)
IMAGES_PER_SAVE = 64


@dataclass(frozen=True)
class Upscaler:
    """Which weights of Real-ESRGAN to run, and where."""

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


def enlarge(image: np.ndarray, upscaler: Upscaler) -> np.ndarray:
    """One 8-bit image, grey or RGB. The network enlarges it 4 times, and Lanczos gives `SCALE`."""
    rgb = torch.tensor(read_rgb(image), device=upscaler.hardware.device)
    with torch.no_grad(), upscaler.hardware.autocast():
        output = network(upscaler)(rgb[None].permute(0, 3, 1, 2) / 255)
    fourfold = 255 * output[0].permute(1, 2, 0).float().clamp(0, 1)
    if image.ndim == 2:
        fourfold = fourfold @ torch.tensor(LUMA, device=fourfold.device)
    levels = fourfold.round().byte().contiguous().cpu().numpy()
    size = int(SCALE * image.shape[1]), int(SCALE * image.shape[0])
    return cv2.resize(levels, size, interpolation=cv2.INTER_LANCZOS4)


def there_and_back(images: np.ndarray, upscaler: Upscaler) -> Timed:
    """Square grey images (n, size, size), enlarged and shrunk to their own size again."""
    return in_parts(partial(_there_and_back, upscaler), images, IMAGES_PER_SAVE, "Real-ESRGAN")


def _there_and_back(upscaler: Upscaler, images: np.ndarray) -> np.ndarray:
    def restore(image: np.ndarray) -> np.ndarray:
        return resize(enlarge(image, upscaler), len(image))

    if any(isinstance(layer, winograd.Convolution) for layer in network(upscaler).modules()):
        return np.stack(winograd.one_on_each_core(restore, images))
    return np.stack([restore(image) for image in images])
