"""Features from a frozen network, beside timm in float32 at the best of three batch sizes."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
import timm
import torch
from sklearn.metrics.pairwise import paired_cosine_distances
from timing import PRECISIONS, Row, fastest, require

from secondlook.studies.brain import dataset
from secondlook.studies.retina.settings import B0, DINO_SMALL, INCEPTION
from secondlook.training import features
from secondlook.training.backbones import Backbone
from secondlook.training.hardware import Hardware

SIZE = 224
Describe = Callable[[np.ndarray], np.ndarray]


def with_timm(model: torch.nn.Module, images: np.ndarray, batch: int) -> np.ndarray:
    """The mean of the last feature map, or of a transformer's patches."""
    mean, std = (torch.tensor(model.pretrained_cfg[key])[:, None, None] for key in ("mean", "std"))
    rows = []
    with torch.inference_mode():
        for pixels in torch.from_numpy(images).permute(0, 3, 1, 2).split(batch):
            pixels = pixels.contiguous() / 255
            if transformer := hasattr(model, "patch_embed"):  # scaled as our methods scale them
                std, mean = torch.std_mean(pixels, (2, 3), keepdim=True)
            maps = model.forward_features((pixels - mean) / std)
            rows.append(maps[:, 1:].mean(1) if transformer else maps.mean((2, 3)))
    return torch.cat(rows).numpy()


def ours(name: str, hardware: Hardware) -> Describe:
    """The papers' networks and our own methods' take different paths, so both are timed."""
    if name == DINO_SMALL:
        backbone = Backbone.pretrained(name, SIZE, hardware, "per image", (11,))
        tokens = partial(features.extract, backbone, pooling=features.patch_tokens)
        return lambda images: tokens(images).values.mean(1, dtype=np.float32)
    backbone = Backbone.pretrained(name, SIZE, hardware, "as pretrained")
    return lambda images: features.extract(backbone, images).values


def rows() -> Iterator[Row]:
    scans = dataset.load(None).images[:3200:8]
    for name, count in product((B0, INCEPTION, DINO_SMALL), (32, 400)):
        images, options = scans[:count], {"img_size": SIZE} if name == DINO_SMALL else {}
        model = timm.create_model(name, pretrained=True, num_classes=0, **options).eval()
        with_timm(model, images[:8], 8)
        tries = {size: fastest(3, with_timm, model, images[:32], size)[1] for size in (4, 8, 32)}
        repeats = 5 if count < 100 else 2
        theirs, peer = fastest(repeats, with_timm, model, images, min(tries, key=tries.get))
        for precision, hardware in PRECISIONS.items():
            (describe := ours(name, hardware))(images[:8])
            found, seconds = fastest(repeats, describe, images)
            require(paired_cosine_distances(found, theirs).mean() < 0.02, f"{name}'s features")
            task = f"features, {name.partition('.')[0]}, {precision}"
            yield Row(task, "timm", f"{count} images", seconds, peer)
