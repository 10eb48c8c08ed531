"""Training from scratch, for SSDHR and LeNet-5."""

import math
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import affine_grid, grid_sample

from secondlook.data.images import resize_all
from secondlook.studies.brain.ssdhr import SSDHR, Design
from secondlook.training.backbones import PerImage
from secondlook.training.classifier import Classifier, Split, Trained, train_classifier
from secondlook.training.hardware import Hardware
from secondlook.training.schedules import Cosine

BATCH, RATE, WARM_UP = 32, 6e-3, 0.05
TURN, ZOOM, SHIFT = math.radians(10), 0.1, 0.05
LENET_SIZE = 32


class LeNet5(nn.Sequential, Classifier):
    """LeCun and others (1998), with today's ReLU and max pooling, for (images, 1, 32, 32)."""

    selected_by = SSDHR.selected_by

    def __init__(self, classes: int) -> None:
        super().__init__(
            *(nn.Conv2d(1, 6, 5), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(6, 16, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()),
            *(nn.Linear(400, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU()),
            nn.Linear(84, classes),
        )


def standardised(grey: np.ndarray, size: int) -> Tensor:
    """8-bit (images, height, width) to (images, 1, size, size), as MRI has no fixed brightness."""
    return PerImage()(torch.from_numpy(resize_all(grey, size))[:, None].float())


def augment(images: Tensor) -> Tensor:
    """Mirrored at random, and turned, zoomed and shifted a little."""
    flip, turn, zoom, x, y = 2 * torch.rand(5, len(images), device=images.device) - 1
    cos, sin = (1 + ZOOM * zoom) * torch.stack([(TURN * turn).cos(), (TURN * turn).sin()])
    mirror = torch.ones_like(flip).copysign(flip)
    maps = torch.stack([mirror * cos, -sin, 2 * SHIFT * x, mirror * sin, cos, 2 * SHIFT * y], 1)
    with torch.autocast(images.device.type, enabled=False):  # bfloat16 would misplace pixels
        grid = affine_grid(maps.view(-1, 2, 3), list(images.shape), align_corners=False)
        return grid_sample(images, grid, padding_mode="reflection", align_corners=False)


def train(
    design: Design | None,
    grey: np.ndarray,
    labels: np.ndarray,
    split: Split,
    epochs: int,
    seed: int,
    hardware: Hardware,
) -> Trained:
    """SSDHR or, with no `design`, LeNet-5. Keeps the epoch with the fewest validation errors."""
    classes = int(labels.max()) + 1
    build = partial(SSDHR, design, classes) if design else partial(LeNet5, classes)
    images = standardised(grey, design.size if design else LENET_SIZE).numpy()
    schedule = Cosine.over(len(split.train), epochs, BATCH, RATE, WARM_UP)
    return train_classifier(build, images, labels, split, schedule, seed, hardware, augment)


def seconds_per_image(design: Design, hardware: Hardware) -> float:
    """What training costs, from the second of two short epochs on noise."""
    noise = np.random.default_rng(0).integers(256, size=(2 * BATCH, 32, 32), dtype=np.uint8)
    rows = np.arange(len(noise))
    history = train(
        design, noise, rows % 4, Split(rows, rows[:2], rows[:2]), 2, 0, hardware
    ).history
    return float(history.set_index("epoch")["seconds"][2]) / len(rows)
