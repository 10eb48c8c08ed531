"""The DCGAN (Radford, Metz and Chintala, 2016) that the paper uses as an augmentation."""

import math
import time
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from secondlook._support.cache import cached
from secondlook.data.images import resize_all
from secondlook.errors import InputError
from secondlook.training.checkpoints import resumable_epochs
from secondlook.training.hardware import Hardware

NOISE = 100


@dataclass(frozen=True)
class Recipe:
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


def make_generator(recipe: Recipe) -> nn.Sequential:
    """Noise (100, 1, 1) to a grey image in [−1, 1], doubling the size at each block."""
    channels = recipe.channels[::-1]

    def block(inputs: int, outputs: int, stride: int, padding: int) -> nn.Sequential:
        enlarge = nn.ConvTranspose2d(inputs, outputs, 4, stride, padding, bias=False)
        return nn.Sequential(enlarge, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))

    return nn.Sequential(
        block(NOISE, channels[0], 1, 0),
        *(block(inputs, outputs, 2, 1) for inputs, outputs in pairwise(channels)),
        nn.Sequential(nn.ConvTranspose2d(channels[-1], 1, 4, 2, 1), nn.Tanh()),
    ).apply(_initialise)


def make_discriminator(recipe: Recipe) -> nn.Sequential:
    """A grey image to the logit of its being real, halving the size at each block."""
    channels = recipe.channels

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


class Contest:
    """The two networks and their optimisers."""

    def __init__(self, recipe: Recipe, seed: int, hardware: Hardware) -> None:
        torch.manual_seed(seed)
        torch.backends.cudnn.deterministic = True
        self.hardware = hardware
        self.generator, self.discriminator = (
            make(recipe).to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
            for make in (make_generator, make_discriminator)
        )
        self.generator_adam, self.discriminator_adam = (
            torch.optim.Adam(net.parameters(), recipe.learning_rate, (0.5, 0.999), fused=True)
            for net in (self.generator, self.discriminator)
        )

    def step(self, real: Tensor, noise: Tensor) -> tuple[float, float]:
        """Update the discriminator, then the generator. Returns their losses, in that order."""
        real = real.to(self.hardware.device)
        with self.hardware.autocast():
            fake = self.generator(noise.to(self.hardware.device))
        judge_loss = self._loss(real, 1) + self._loss(fake.detach(), 0)
        _descend(self.discriminator_adam, judge_loss)
        self.discriminator.requires_grad_(False)
        forger_loss = self._loss(fake, 1)
        _descend(self.generator_adam, forger_loss)
        self.discriminator.requires_grad_(True)
        return judge_loss.item(), forger_loss.item()

    def _loss(self, images: Tensor, target: int) -> Tensor:
        with self.hardware.autocast():
            logits = self.discriminator(images).float()
        return binary_cross_entropy_with_logits(logits, torch.full_like(logits, target))


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


@dataclass(frozen=True)
class TrainedGan:
    recipe: Recipe
    weights: dict[str, np.ndarray]
    losses: np.ndarray  # per epoch: the discriminator's, the generator's


@cached
def train(grey: np.ndarray, recipe: Recipe, seed: int, hardware: Hardware) -> TrainedGan:
    """Train on 8-bit grey images, from the last checkpoint if there is one."""
    real = torch.from_numpy(resize_all(grey, recipe.size))[:, None] / 127.5 - 1
    contest = Contest(recipe, seed, hardware)
    parts = {name: part for name, part in vars(contest).items() if name != "hardware"}
    losses: list[list[float]] = []
    identity = train, grey, recipe, seed, hardware
    for epoch in resumable_epochs(recipe.epochs, parts, losses, identity, "Training a DCGAN"):
        random = torch.Generator().manual_seed(seed * 1_000_003 + epoch)
        batches = torch.randperm(len(real), generator=random).split(recipe.batch_size)
        steps = [contest.step(real[batch], _noise(len(batch), random)) for batch in batches]
        losses.append(np.mean(steps, axis=0).tolist())
        if not np.isfinite(losses[-1]).all():
            raise InputError(f"The DCGAN diverged in epoch {epoch + 1}; lower gan_learning_rate.")
    weights = {name: w.cpu().numpy() for name, w in contest.generator.state_dict().items()}
    return TrainedGan(recipe, weights, np.array(losses))


@cached
def generate(gan: TrainedGan, count: int, seed: int, hardware: Hardware) -> np.ndarray:
    """`count` 8-bit grey samples at the generator's own size."""
    generator = make_generator(gan.recipe)
    generator.load_state_dict({name: torch.from_numpy(w) for name, w in gan.weights.items()})
    generator.to(hardware.device)
    noise = _noise(count, torch.Generator().manual_seed(seed)).to(hardware.device)
    # Batch statistics, as in training: the running averages lag behind a changing generator.
    with torch.no_grad():
        batches = noise.tensor_split(math.ceil(count / gan.recipe.batch_size))
        samples = [((generator(batch)[:, 0] + 1) * 127.5).round().byte() for batch in batches]
    return torch.cat(samples).cpu().numpy()


def seconds_to_train(images: int, recipe: Recipe, hardware: Hardware) -> float:
    """An estimate for `images` training images, from one timed step on a small batch."""
    contest, batch = Contest(recipe, 0, hardware), 4
    real, noise = torch.zeros(batch, 1, recipe.size, recipe.size), _noise(batch, torch.Generator())
    contest.step(real, noise)
    start = time.perf_counter()
    contest.step(real, noise)
    return (time.perf_counter() - start) / batch * images * recipe.epochs


def _noise(count: int, random: torch.Generator) -> Tensor:
    return torch.randn(count, NOISE, 1, 1, generator=random)
