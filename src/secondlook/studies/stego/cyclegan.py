"""The paper's CycleGAN (Zhu and others, 2017): two generators and two PatchGAN discriminators."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import l1_loss

from secondlook._support.cache import cached
from secondlook.data.images import resize
from secondlook.studies.stego.tensors import Sigmoid, apply, as_tensor
from secondlook.training.hardware import Hardware
from secondlook.training.loop import Task, run_training, weights_of

BATCH, RATE, CYCLE_WEIGHT, IDENTITY_WEIGHT, RESIDUAL_BLOCKS = 2, 5e-4, 20, 10, 6
# Each generator and discriminator is named after the domain that it makes or examines.
DOMAINS = ("secrets", "covers")


def _block(layer: nn.Conv2d | nn.ConvTranspose2d, *after: nn.Module) -> nn.Sequential:
    # Layer norm: instance norm would erase each image's colours.
    return nn.Sequential(layer, nn.GroupNorm(1, layer.out_channels), *after)


class Residual(nn.Sequential):
    def __init__(self, width: int) -> None:
        first, second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))
        super().__init__(_block(first, nn.ReLU()), _block(second))

    def forward(self, maps: Tensor) -> Tensor:
        return maps + super().forward(maps)


class Generator(nn.Sequential):
    """`width` is 64 in the paper.

    As printed, it halves the image three times and doubles it four. So our first transposed
    convolution has a stride of 1, and a row and a column are cut off, as Keras would.
    """

    def __init__(self, width: int) -> None:
        a, b, c = width, 2 * width, 4 * width
        super().__init__(
            nn.Sequential(nn.Conv2d(3, a, 4, 2, 1), nn.ReLU()),
            *(_block(nn.Conv2d(*pair, 4, 2, 1), nn.ReLU()) for pair in pairwise((a, b, c))),
            *(Residual(c) for _ in range(RESIDUAL_BLOCKS)),
            _block(nn.ConvTranspose2d(c, c, 4, 1, 1), nn.ReLU(), nn.ZeroPad2d((0, -1, 0, -1))),
            *(_block(nn.ConvTranspose2d(*p, 4, 2, 1), nn.ReLU()) for p in pairwise((c, b, a))),
            nn.Sequential(nn.ConvTranspose2d(a, 3, 4, 2, 1), Sigmoid()),
        )

    def forward(self, images: Tensor) -> Tensor:
        return super().forward(2 * images - 1)


class Discriminator(nn.Sequential):
    """A PatchGAN: each output scores one patch of 46x46 pixels."""

    def __init__(self, width: int) -> None:
        widths = pairwise((width, 2 * width, 4 * width))
        super().__init__(
            nn.Sequential(nn.Conv2d(3, width, 4, 2, 1), nn.LeakyReLU(0.2)),
            *(_block(nn.Conv2d(*pair, 4, 2, 1), nn.LeakyReLU(0.2)) for pair in widths),
            nn.Conv2d(4 * width, 1, 4, 1, 1),
        )

    def forward(self, images: Tensor) -> Tensor:
        return super().forward(2 * images - 1).float()


def generator_losses(
    generators: nn.ModuleList, discriminators: nn.ModuleList, real: list[Tensor]
) -> tuple[Tensor, list[Tensor]]:
    """Each generator's loss, and its fakes.

    It should fool its discriminator, undo the other generator, and leave an image of its own domain
    alone. `real` holds a batch of each domain.
    """
    both = torch.cat(real)
    outputs = [generator(both).chunk(2) for generator in generators]
    fakes, losses = [outputs[0][1], outputs[1][0]], []
    for own, other in ((0, 1), (1, 0)):
        adversarial = (discriminators[own](fakes[own]) - 1).square().mean()
        cycle = l1_loss(generators[own](fakes[other]), real[own])
        identity = l1_loss(outputs[own][own], real[own])
        losses.append(adversarial + CYCLE_WEIGHT * cycle + IDENTITY_WEIGHT * identity)
    return torch.stack(losses), fakes


def discriminator_loss(discriminator: nn.Module, real: Tensor, fake: Tensor) -> Tensor:
    """Least squares: a real image should score 1, and a fake one 0."""
    of_real, of_fake = discriminator(torch.cat([real, fake.detach()])).chunk(2)
    return ((of_real - 1).square().mean() + of_fake.square().mean()) / 2


@dataclass(frozen=True)
class CycleGan:
    width: int
    weights: dict[str, dict[str, np.ndarray]]
    history: pd.DataFrame  # for each epoch: both generators' losses, and the seconds
    hardware: Hardware


@cached
def translate(gan: CycleGan, images: np.ndarray, into: str) -> np.ndarray:
    """8-bit (images, height, width, 3), turned `into` one of the `DOMAINS`."""
    return apply(Generator(gan.width), gan.weights[into], images, gan.hardware)


@cached
def train(
    images: list[np.ndarray], size: int, width: int, epochs: int, seed: int, hardware: Hardware
) -> CycleGan:
    """`images` holds each domain's 8-bit RGB images. They are shrunk to `size` for training."""
    build = partial(CycleGanTraining, images, size, width, epochs, hardware)
    task, history = run_training(build, epochs, seed)
    weights = dict(zip(DOMAINS, map(weights_of, task.generators), strict=True))
    return CycleGan(width, weights, history, hardware)


class CycleGanTraining(Task):
    label = "Training the CycleGAN"

    def __init__(
        self, images: list[np.ndarray], size: int, width: int, epochs: int, hardware: Hardware
    ) -> None:
        super().__init__(hardware)
        self.images, self.size, self.epochs = images, size, epochs
        self.generators = self.add(nn.ModuleList(Generator(width) for _ in DOMAINS))
        self.discriminators = self.add(nn.ModuleList(Discriminator(width) for _ in DOMAINS))
        self.optimisers = [
            torch.optim.Adam(pair.parameters(), RATE, (0.5, 0.999), fused=True)
            for pair in self.networks
        ]

    def batches(self, epoch: int, rng: np.random.Generator) -> list[list[Tensor]]:
        for adam in self.optimisers:  # constant at first, then falling to zero
            adam.param_groups[0]["lr"] = RATE * min(1, 2 * (1 - epoch / self.epochs))
        count, by_domain = max(map(len, self.images)), []
        for own in self.images:
            views = np.stack(
                [_view(own[i % len(own)], self.size, rng) for i in rng.permutation(count)]
            )
            by_domain.append(as_tensor(views, self.hardware).tensor_split(math.ceil(count / BATCH)))
        return [list(real) for real in zip(*by_domain, strict=True)]

    def step(self, batch: list[Tensor], number: int) -> dict[str, Tensor]:
        self.discriminators.requires_grad_(False)
        with self.autocast():
            losses, fakes = generator_losses(self.generators, self.discriminators, batch)
        self.discriminators.requires_grad_(True)
        with self.autocast():
            discriminator_losses = sum(
                map(discriminator_loss, self.discriminators, batch, fakes, strict=True)
            )
        self.descend(losses.sum() + discriminator_losses, *self.optimisers)
        return dict(zip(DOMAINS, losses, strict=True))


def _view(image: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """Mostly the whole image. A third are crops, so that the generators also know fine detail."""
    side = random.integers(size, len(image) + 1) if random.random() < 1 / 3 else len(image)
    top, left = random.integers(len(image) - side + 1, size=2)
    return resize(image[top : top + side, left : left + side], size)[:, :: random.choice([1, -1])]
