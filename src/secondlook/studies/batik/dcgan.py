"""The DCGAN (Radford, Metz and Chintala, 2016) that the paper uses as an augmentation."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from secondlook._support.cache import cached
from secondlook.data.images import resize_all
from secondlook.training.hardware import Hardware
from secondlook.training.loop import Task, run_training, weights_of, with_weights

NOISE = 100


@dataclass(frozen=True)
class Config:
    """The defaults are the paper's, except `width`, which it does not give."""

    size: int = 512
    width: int = 64
    epochs: int = 200
    batch_size: int = 32
    learning_rate: float = 2e-4

    @property
    def channels(self) -> list[int]:
        """From the finest feature map to the 4x4 one: doubling, up to 16 times `width`."""
        return [self.width * min(2**level, 16) for level in range(int(math.log2(self.size)) - 2)]


def make_generator(config: Config) -> nn.Sequential:
    """Noise (100, 1, 1) to a grey image in [−1, 1], doubling the size at each block."""
    channels = config.channels[::-1]

    def block(inputs: int, outputs: int, stride: int, padding: int) -> nn.Sequential:
        enlarge = nn.ConvTranspose2d(inputs, outputs, 4, stride, padding, bias=False)
        return nn.Sequential(enlarge, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))

    return nn.Sequential(
        block(NOISE, channels[0], 1, 0),
        *(block(inputs, outputs, 2, 1) for inputs, outputs in pairwise(channels)),
        nn.Sequential(nn.ConvTranspose2d(channels[-1], 1, 4, 2, 1), nn.Tanh()),
    ).apply(_initialise)


def make_discriminator(config: Config) -> nn.Sequential:
    """A grey image to the logit of its being real, halving the size at each block."""
    channels = config.channels

    def block(inputs: int, outputs: int) -> nn.Sequential:
        shrink = nn.Conv2d(inputs, outputs, 4, 2, 1, bias=False)
        return nn.Sequential(shrink, nn.BatchNorm2d(outputs), nn.LeakyReLU(0.2, inplace=True))

    return nn.Sequential(
        nn.Sequential(nn.Conv2d(1, channels[0], 4, 2, 1), nn.LeakyReLU(0.2, inplace=True)),
        *(block(inputs, outputs) for inputs, outputs in pairwise(channels)),
        nn.Sequential(nn.Conv2d(channels[-1], 1, 4)),
    ).apply(_initialise)


def _initialise(layer: nn.Module) -> None:
    if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
        nn.init.normal_(layer.weight, 0, 0.02)


class GanTraining(Task):
    """The generator and the discriminator take turns, on 8-bit `grey` images (n, height, width)."""

    label, advice = "Training a DCGAN", "Try a lower gan_learning_rate."

    def __init__(self, grey: np.ndarray, config: Config, hardware: Hardware) -> None:
        super().__init__(hardware)
        self.config = config
        self.real = torch.from_numpy(resize_all(grey, config.size))[:, None] / 127.5 - 1
        self.generator = self.add(make_generator(config))
        self.discriminator = self.add(make_discriminator(config))
        self.generator_adam, self.discriminator_adam = self.optimisers = [
            torch.optim.Adam(network.parameters(), config.learning_rate, (0.5, 0.999), fused=True)
            for network in self.networks
        ]

    def batches(self, epoch: int, rng: np.random.Generator) -> list[tuple[Tensor, Tensor]]:
        batches = torch.randperm(len(self.real)).split(self.config.batch_size)
        return [(self.real[rows], torch.randn(len(rows), NOISE, 1, 1)) for rows in batches]

    def step(self, batch: tuple[Tensor, Tensor], number: int) -> dict[str, Tensor]:
        real, noise = (part.to(self.hardware.device) for part in batch)
        with self.autocast():
            fake = self.generator(noise)
        discriminator_loss = self._loss(real, 1) + self._loss(fake.detach(), 0)
        self.descend(discriminator_loss, self.discriminator_adam)
        self.discriminator.requires_grad_(False)
        generator_loss = self._loss(fake, 1)
        self.descend(generator_loss, self.generator_adam)
        self.discriminator.requires_grad_(True)
        return {"discriminator": discriminator_loss, "generator": generator_loss}

    def _loss(self, images: Tensor, target: int) -> Tensor:
        with self.autocast():
            logits = self.discriminator(images).float()
        return binary_cross_entropy_with_logits(logits, torch.full_like(logits, target))


@dataclass(frozen=True)
class TrainedGan:
    config: Config
    weights: dict[str, np.ndarray]  # the generator's
    history: pd.DataFrame  # for each epoch, the `discriminator`'s loss and the `generator`'s


@cached
def train(grey: np.ndarray, config: Config, seed: int, hardware: Hardware) -> TrainedGan:
    """Train on 8-bit grey images, as (images, height, width)."""
    task, history = run_training(partial(GanTraining, grey, config, hardware), config.epochs, seed)
    return TrainedGan(config, weights_of(task.generator), history)


@cached
def generate(gan: TrainedGan, count: int, seed: int, hardware: Hardware) -> np.ndarray:
    """8-bit grey samples, as (count, size, size)."""
    generator = with_weights(make_generator(gan.config), gan.weights).to(hardware.device)
    noise = torch.randn(count, NOISE, 1, 1, generator=torch.Generator().manual_seed(seed))
    # Batch statistics, as in training: the running averages lag behind a changing generator.
    with torch.no_grad():
        batches = noise.to(hardware.device).tensor_split(math.ceil(count / gan.config.batch_size))
        samples = [((generator(batch)[:, 0] + 1) * 127.5).round().byte() for batch in batches]
    return torch.cat(samples).cpu().numpy()


def seconds_to_train(images: int, config: Config, hardware: Hardware) -> float:
    """An estimate for this many training images, from the second of two steps on four."""
    blank = np.zeros((4, config.size, config.size), np.uint8)
    history = train(blank, replace(config, epochs=2), 0, hardware).history
    return float(history.set_index("epoch")["seconds"][2]) / len(blank) * images * config.epochs
