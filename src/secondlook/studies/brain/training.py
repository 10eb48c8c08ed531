"""Training from scratch, for SSDHR and LeNet-5."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import affine_grid, cross_entropy, grid_sample

from secondlook._support.cache import cached
from secondlook.data.images import resize_all
from secondlook.studies.brain.ssdhr import SSDHR, Design
from secondlook.training.classifier import Split
from secondlook.training.hardware import Hardware
from secondlook.training.loop import fit
from secondlook.training.schedules import Cosine

BATCH, RATE, WARM_UP = 32, 6e-3, 0.05
TURN, ZOOM, SHIFT = math.radians(10), 0.1, 0.05
LENET_SIZE = 32


class LeNet5(nn.Sequential):
    """LeCun and others (1998), with today's ReLU and max pooling."""

    def __init__(self, classes: int) -> None:
        super().__init__(
            *(nn.Conv2d(1, 6, 5), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(6, 16, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()),
            *(nn.Linear(400, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU()),
            nn.Linear(84, classes),
        )

    def loss(self, images: Tensor, labels: Tensor) -> Tensor:
        return cross_entropy(self(images).float(), labels)


def build(design: Design | None, classes: int) -> SSDHR | LeNet5:
    return SSDHR(design, classes) if design else LeNet5(classes)


@dataclass(frozen=True)
class Trained:
    """`test` holds each test row's probabilities. The `validation_loss` is the share of errors."""

    design: Design | None
    weights: dict[str, np.ndarray]
    history: pd.DataFrame
    test: np.ndarray

    def model(self) -> SSDHR | LeNet5:
        model = build(self.design, self.test.shape[1])
        model.load_state_dict({name: torch.from_numpy(w) for name, w in self.weights.items()})
        return model.eval()


def standardised(grey: np.ndarray, size: int) -> Tensor:
    """Each image with a mean of 0 and a deviation of 1, as MRI has no fixed scale of brightness."""
    images = torch.from_numpy(resize_all(grey, size))[:, None].float()
    spread, mean = torch.std_mean(images, (2, 3), keepdim=True)
    return (images - mean) / spread.clamp(min=1)


def augment(images: Tensor) -> Tensor:
    """Mirrored at random, and turned, zoomed and shifted a little."""
    flip, turn, zoom, x, y = 2 * torch.rand(5, len(images), device=images.device) - 1
    cos, sin = (1 + ZOOM * zoom) * torch.stack([(TURN * turn).cos(), (TURN * turn).sin()])
    mirror = torch.ones_like(flip).copysign(flip)
    maps = torch.stack([mirror * cos, -sin, 2 * SHIFT * x, mirror * sin, cos, 2 * SHIFT * y], 1)
    with torch.autocast(images.device.type, enabled=False):  # bfloat16 would misplace pixels
        grid = affine_grid(maps.view(-1, 2, 3), list(images.shape), align_corners=False)
        return grid_sample(images, grid, padding_mode="reflection", align_corners=False)


@cached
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
    torch.manual_seed(seed)
    model = build(design, int(labels.max()) + 1)
    images = standardised(grey, design.size if design else LENET_SIZE).to(hardware.device)
    targets = torch.from_numpy(labels).long().to(hardware.device)

    def loss_of(rows: np.ndarray) -> Tensor:
        if model.training:
            return model.loss(augment(images[rows]), targets[rows])
        # AdaCos changes its own scale, so its losses in two epochs cannot be compared.
        return (model(images[rows]).argmax(1) != targets[rows]).float().mean()

    schedule = Cosine.over(len(split.train), epochs, BATCH, RATE, WARM_UP)
    identity = train, design, grey, labels
    history = fit(model, loss_of, split.train, split.validation, schedule, seed, hardware, identity)
    with torch.no_grad(), hardware.autocast():
        scores = torch.cat([model(batch) for batch in images[split.test].split(BATCH)])
    weights = {name: value.cpu().numpy() for name, value in model.state_dict().items()}
    return Trained(design, weights, history, scores.float().softmax(1).cpu().numpy())


def seconds_per_image(design: Design, hardware: Hardware) -> float:
    """What training costs, from the second of two short epochs on noise."""
    noise = np.random.default_rng(0).integers(256, size=(2 * BATCH, 32, 32), dtype=np.uint8)
    rows = np.arange(len(noise))
    history = train(
        design, noise, rows % 4, Split(rows, rows[:2], rows[:2]), 2, 0, hardware
    ).history
    return float(history["seconds"].iloc[-1]) / len(rows)
