"""The paper's CycleGAN (Zhu and others, 2017): two generators and two PatchGAN discriminators."""

import math
import time
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import l1_loss

from secondlook._support.cache import cached
from secondlook.data.images import resize
from secondlook.errors import InputError
from secondlook.studies.stego.tensors import Sigmoid, apply, as_tensor, weights_of
from secondlook.training.checkpoints import resumable_epochs
from secondlook.training.hardware import Hardware

BATCH, RATE, CYCLE_WEIGHT, IDENTITY_WEIGHT, RESIDUAL_BLOCKS = 2, 5e-4, 20, 10, 6
# Each generator and discriminator is named after the domain that it makes or judges.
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
    """A PatchGAN: each output judges one patch of 46x46 pixels."""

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
    makers: nn.ModuleList, judges: nn.ModuleList, real: list[Tensor]
) -> tuple[Tensor, list[Tensor]]:
    """Each generator's loss, and its fakes. It should fool its judge, undo the other generator,
    and leave an image of its own domain alone."""
    both = torch.cat(real)
    made = [maker(both).chunk(2) for maker in makers]
    fakes, losses = [made[0][1], made[1][0]], []
    for own, other in ((0, 1), (1, 0)):
        fooling = (judges[own](fakes[own]) - 1).square().mean()
        cycle = l1_loss(makers[own](fakes[other]), real[own])
        identity = l1_loss(made[own][own], real[own])
        losses.append(fooling + CYCLE_WEIGHT * cycle + IDENTITY_WEIGHT * identity)
    return torch.stack(losses), fakes


def discriminator_loss(judge: nn.Module, real: Tensor, fake: Tensor) -> Tensor:
    of_real, of_fake = judge(torch.cat([real, fake.detach()])).chunk(2)
    return ((of_real - 1).square().mean() + of_fake.square().mean()) / 2


@dataclass(frozen=True)
class CycleGan:
    width: int
    weights: dict[str, dict[str, np.ndarray]]
    history: list[dict[str, float]]  # for each epoch: both generators' losses, and the seconds
    hardware: Hardware


@cached
def translate(gan: CycleGan, images: np.ndarray, into: str) -> np.ndarray:
    return apply(Generator(gan.width), gan.weights[into], images, gan.hardware)


@cached
def train(
    images: list[np.ndarray], size: int, width: int, epochs: int, seed: int, hardware: Hardware
) -> CycleGan:
    """`images` holds each domain's. The rate is constant at first, then falls to zero."""
    torch.manual_seed(seed)
    makers, judges = teams = [
        nn.ModuleList(kind(width) for _ in DOMAINS).to(
            hardware.device, memory_format=torch.channels_last
        )  # type: ignore[call-overload]
        for kind in (Generator, Discriminator)
    ]
    adams = [torch.optim.Adam(team.parameters(), RATE, (0.5, 0.999), fused=True) for team in teams]
    parts = dict(zip(("makers", "judges", "first", "second"), [*teams, *adams], strict=True))
    history: list[dict[str, float]] = []
    identity, count = (train, images, size, width, epochs, seed, hardware), max(map(len, images))
    for epoch in resumable_epochs(epochs, parts, history, identity, "Training the CycleGAN"):
        start, random, losses = time.perf_counter(), np.random.default_rng([seed, epoch]), []
        for adam in adams:
            adam.param_groups[0]["lr"] = RATE * min(1, 2 * (1 - epoch / epochs))
        views = [
            as_tensor(
                np.stack(
                    [_view(own[i % len(own)], size, random) for i in random.permutation(count)]
                ),
                hardware,
            )
            for own in images
        ]
        for real in zip(
            *(own.tensor_split(math.ceil(count / BATCH)) for own in views), strict=True
        ):
            judges.requires_grad_(False)
            with hardware.autocast():
                loss, fakes = generator_losses(makers, judges, list(real))
            judges.requires_grad_(True)
            with hardware.autocast():
                judging = sum(map(discriminator_loss, judges, real, fakes))
            (loss.sum() + judging).backward()
            for adam in adams:
                adam.step()
                adam.zero_grad()
            losses.append(loss.tolist())
        if not np.isfinite(losses).all():
            raise InputError(f"The CycleGAN diverged in epoch {epoch + 1}; try another seed.")
        means = dict(zip(DOMAINS, np.mean(losses, 0).tolist(), strict=True))
        history.append(means | {"seconds": time.perf_counter() - start})
    return CycleGan(
        width, dict(zip(DOMAINS, map(weights_of, makers), strict=True)), history, hardware
    )


def _view(image: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """Mostly the whole image. A third are crops, so that the generators also know fine detail."""
    side = random.integers(size, len(image) + 1) if random.random() < 1 / 3 else len(image)
    top, left = random.integers(len(image) - side + 1, size=2)
    return resize(image[top : top + side, left : left + side], size)[:, :: random.choice([1, -1])]
