"""The one recipe by which whole networks are trained: augmentation, Adam and a cosine."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import grid_sample

from secondlook.data.images import resize_all
from secondlook.errors import InputError
from secondlook.report.page import announce, duration
from secondlook.studies.brain.settings import Settings
from secondlook.studies.brain.ssdhr import SSDHR, Design
from secondlook.training.backbones import PerImage
from secondlook.training.classifier import Build, Classifier, Split, Trained, train_classifier
from secondlook.training.hardware import Hardware
from secondlook.training.schedules import Cosine

BATCH, RATE, WARM_UP = 32, 6e-3, 0.05
TURN, ZOOM, SHIFT = math.radians(10), 0.1, 0.05
LENET_SIZE = 32
TRAINED_SHARE = 0.72  # nine tenths of four folds in five
FINE_TUNING_RATE = 2e-4
# No one rate suits both SSDHR and VGG19, so in the contest every model tries these.
CONTEST_RATES = (1e-4, 6e-4, 3e-3)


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
    across = torch.stack([mirror * cos, mirror * sin], 1)[:, None, None]
    down, shift = (torch.stack(pair, 1)[:, None, None] for pair in ((-sin, cos), (x, y)))
    side = images.shape[-1]
    steps = (2 * torch.arange(side, device=images.device) + 1) / side - 1
    # What affine_grid gives, in a fifth of its time.
    grid = across * steps[:, None] + (down * steps[:, None, None] + 2 * SHIFT * shift)
    with torch.autocast(images.device.type, enabled=False):  # bfloat16 would misplace pixels
        return grid_sample(images, grid, padding_mode="reflection", align_corners=False)


def train(
    build: Build,
    images: np.ndarray,
    labels: np.ndarray,
    split: Split,
    epochs: int,
    seed: int,
    hardware: Hardware,
    rate: float = RATE,
) -> Trained:
    """`images` are `standardised`. It keeps the last epoch, at which the rate has reached zero.

    Twenty patients are too few to choose an epoch by: an early one often wins by luck.
    """
    cosine = Cosine.over(len(split.train), epochs, BATCH, rate, WARM_UP)
    schedule = replace(cosine, keeps_last=True)
    return train_classifier(build, images, labels, split, schedule, seed, hardware, augment)


def choose_rate(
    build: Build,
    images: np.ndarray,
    labels: np.ndarray,
    split: Split,
    epochs: int,
    seed: int,
    hardware: Hardware,
) -> float:
    """The one of `CONTEST_RATES` that validates best after a tenth of the `epochs`."""
    errors, trial = dict.fromkeys(CONTEST_RATES, 1.0), split._replace(test=split.validation)
    for rate in CONTEST_RATES:
        with suppress(InputError):  # it diverged
            trained = train(
                build, images, labels, trial, math.ceil(epochs / 10), seed, hardware, rate
            )
            errors[rate] = trained.history["validation_error"].to_numpy()[-1]
    return min(errors, key=errors.__getitem__)


def announce_estimate(settings: Settings, images: int, hardware: Hardware) -> None:
    """Say how long SSDHR and its ablation will take, from a short trial."""
    plan, seconds = settings.plan(), 0.0
    for topic in ("SSDHR", "ablation"):
        own = plan[topic].experiments[-1].settings
        design = Design(own["size"], own["width"], own["groups"])
        count = sum(topic == "SSDHR" or bool(e.variant) for e in plan[topic].experiments)
        seconds += (
            count * own["epochs"] * TRAINED_SHARE * images * seconds_per_image(design, hardware)
        )
    announce(f"Estimate: SSDHR and its ablation take about {duration(seconds)} on {hardware}.")


def seconds_per_image(design: Design, hardware: Hardware) -> float:
    """What training costs, from the second of two short epochs on noise."""
    noise = np.random.default_rng(0).integers(256, size=(2 * BATCH, 32, 32), dtype=np.uint8)
    rows, images = np.arange(len(noise)), standardised(noise, design.size).numpy()
    split = Split(rows, rows[:2], rows[:2])
    history = train(partial(SSDHR, design, 4), images, rows % 4, split, 2, 0, hardware).history
    return float(history.set_index("epoch")["seconds"][2]) / len(rows)
