"""Grad-CAM (Selvaraju et al., 2017): which places in an image raise the predicted class's score."""

import numpy as np
import torch
from torch.nn.functional import interpolate

from secondlook.training.features import CPU_BATCH, as_batch, extract, whole_maps
from secondlook.training.finetuning import FineTuned


def grad_cam(model: FineTuned, images: np.ndarray) -> np.ndarray:
    """For each 8-bit image, a map of its height and width whose highest point is 1."""
    inputs = as_batch(extract(model.backbone, images, whole_maps, stop=model.start).values)
    with torch.no_grad():
        maps = torch.cat([model.blocks(batch) for batch in inputs.split(CPU_BATCH)])
    scores = model.head(maps.requires_grad_())
    (gradient,) = torch.autograd.grad(scores.max(1).values.sum(), maps)
    evidence = (gradient.mean((2, 3), keepdim=True) * maps.detach()).sum(1, keepdim=True).relu()
    evidence = interpolate(evidence, images.shape[1:3], mode="bilinear")[:, 0]
    return (evidence / evidence.amax((1, 2), keepdim=True).clamp(min=1e-12)).numpy()
