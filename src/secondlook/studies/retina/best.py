"""What is particular to our grader: its fine-tuned members, and how it decides."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample

from secondlook.data.images import resize
from secondlook.studies.retina import fundus
from secondlook.studies.retina.grades import SQUARED_GAPS
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split, Trained, train_classifier
from secondlook.training.finetuning import FineTuned
from secondlook.training.schedules import Cosine

RIDGE, DISTANCE_WEIGHT = 0.2, 0.3
BATCH, WARM_UP = 32, 0.1
ZOOM, SHIFT, GAMMA = (0.8, 1.05), 0.05, 0.3
# We chose the frozen members' networks and constants on this many images, the first by id.
DESIGN_IMAGES = 1792


class Member(FineTuned):
    """It averages its answers over the four ways of flipping an image."""

    label_smoothing = 0.05

    def probabilities(self, inputs: np.ndarray, batch_size: int = BATCH) -> np.ndarray:
        plain = super().probabilities
        views = (inputs[:, ::down, ::across].copy() for down, across in product((1, -1), repeat=2))
        return np.mean([plain(view, batch_size) for view in views], 0)


def augment(pixels: Tensor) -> Tensor:
    """Turned to any angle, mirrored, zoomed and shifted, with another curve for each colour."""
    turn, flip, zoom, x, y = torch.rand(5, len(pixels), device=pixels.device)
    scale, angle = ZOOM[0] + (ZOOM[1] - ZOOM[0]) * zoom, 2 * torch.pi * turn
    cos, sin, mirror = scale * angle.cos(), scale * angle.sin(), 2 * flip.round() - 1
    moves = [mirror * cos, -sin, SHIFT * (2 * x - 1), mirror * sin, cos, SHIFT * (2 * y - 1)]
    gammas = (GAMMA * (2 * torch.rand(len(pixels), 3, 1, 1, device=pixels.device) - 1)).exp()
    with torch.autocast(pixels.device.type, enabled=False):  # bfloat16 would misplace pixels
        grid = affine_grid(torch.stack(moves, 1).view(-1, 2, 3), [*pixels.shape], False)
        moved = 255 * (grid_sample(pixels, grid, align_corners=False) / 255) ** gammas
    return moved.contiguous(memory_format=torch.channels_last)


def cropped(images: np.ndarray, size: int) -> np.ndarray:
    return np.stack([resize(fundus.crop(image), size) for image in images])


def fine_tune(
    backbone: Backbone,
    rate: float,
    inputs: np.ndarray,
    labels: np.ndarray,
    split: Split,
    epochs: int,
    seed: int,
) -> Trained:
    """Train all of a `Member`, on images that are `cropped` to the backbone's size."""
    build = partial(Member, backbone, 0, inputs.shape[1:], int(labels.max()) + 1)
    schedule = replace(Cosine.over(len(split.train), epochs, BATCH, rate, WARM_UP), keeps_last=True)
    task = build, inputs, labels, split, schedule
    return train_classifier(*task, seed, backbone.hardware, augment)


def decide(probabilities: np.ndarray) -> np.ndarray:
    """The grade with the lowest expected cost. A mistake costs 1, and more if it is far off."""
    costs = (SQUARED_GAPS > 0) + DISTANCE_WEIGHT * SQUARED_GAPS
    return (probabilities @ costs).argmin(1)
