"""Grad-CAM (Selvaraju et al., 2017): which places in an image raise the predicted class's score."""

import numpy as np
import torch
from torch.nn.functional import interpolate

from secondlook.training.backbones import CPU_BATCH
from secondlook.training.blocks import as_batch, run_frozen
from secondlook.training.classifier import Classifier, Trained
from secondlook.training.hardware import Hardware


def grad_cam(trained: Trained, images: np.ndarray) -> np.ndarray:
    """For each image, a map of its size whose highest point is 1."""
    lower, _ = run_frozen(trained.network, images, stop=trained.start)
    inputs = as_batch(lower, Hardware())
    model = Classifier(trained.network, trained.start, inputs[:1], trained.test.shape[1]).eval()
    model.load_state_dict({name: torch.tensor(value) for name, value in trained.weights.items()})
    blocks, head = model.children()
    with torch.no_grad():
        maps = torch.cat([blocks(batch) for batch in inputs.split(CPU_BATCH)])
    scores = head(maps.requires_grad_())
    (gradient,) = torch.autograd.grad(scores.max(1).values.sum(), maps)
    evidence = (gradient.mean((2, 3), keepdim=True) * maps.detach()).sum(1, keepdim=True).relu()
    evidence = interpolate(evidence, images.shape[1:3], mode="bilinear")[:, 0]
    return (evidence / evidence.amax((1, 2), keepdim=True).clamp(min=1e-12)).numpy()
