"""Features from a frozen network, beside timm in float32 at the best of three batch sizes."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import timm
import torch
from sklearn.metrics.pairwise import paired_cosine_distances
from timing import PRECISIONS, Row, fastest, require

from secondlook.brain import dataset
from secondlook.data.sources import locate
from secondlook.retina.settings import B0, INCEPTION
from secondlook.training.blocks import Network, run_frozen


def with_timm(model: torch.nn.Module, images: np.ndarray, batch: int) -> np.ndarray:
    mean, std = (torch.tensor(model.pretrained_cfg[key])[:, None, None] for key in ("mean", "std"))
    with torch.inference_mode():
        batches = torch.from_numpy(images).permute(0, 3, 1, 2).split(batch)
        return torch.cat([model((x.contiguous() / 255 - mean) / std) for x in batches]).numpy()


def rows() -> Iterator[Row]:
    scans = dataset.read(locate(dataset.SOURCE)).take(np.arange(0, 3200, 8))
    for name, count in product((B0, INCEPTION), (32, 400)):
        images, grey = scans.images[:count], scans.grey[:count]
        model = timm.create_model(name, pretrained=True, num_classes=0).eval()
        with_timm(model, images[:8], 8)
        repeats = 5 if count < 100 else 1
        tries = [fastest(repeats, with_timm, model, images, batch) for batch in (4, 8, 32)]
        theirs, peer = min(tries, key=lambda result: result[1])
        for precision, hardware in PRECISIONS.items():
            run_frozen(network := Network.pretrained(name, 224, hardware), grey[:8])
            (ours, _), seconds = fastest(2 * repeats, run_frozen, network, grey)
            require(paired_cosine_distances(ours, theirs).mean() < 0.02, f"{name}'s features")
            task = f"features, {name.partition('.')[0]}, {precision}"
            yield Row(task, "timm", f"{count} images", seconds, peer)
