"""Training a network to turn each of some images into its partner."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from secondlook._support.cache import cached
from secondlook.studies.stego.tensors import apply, as_tensor
from secondlook.training.hardware import Hardware
from secondlook.training.loop import Task, run_training, weights_of
from secondlook.training.muon import Muon

BATCH, WARM_UP_STEPS, FALLING_SHARE = 2, 20, 0.6


@dataclass(frozen=True)
class Config:
    """Muon trains the inner convolutions and Adam the rest; with no `muon_rate`, Adam all."""

    build: Callable[[], nn.Module]
    epochs: int
    adam_rate: float
    muon_rate: float | None
    damage: Callable[[np.ndarray, np.random.Generator], np.ndarray] | None = None


@dataclass(frozen=True)
class Mapper:
    """A trained network. Call it on 8-bit (images, size, size, 3) to get their partners."""

    config: Config
    weights: dict[str, np.ndarray]
    history: pd.DataFrame
    hardware: Hardware

    def __call__(self, images: np.ndarray) -> np.ndarray:
        return _mapped(self.config.build, self.weights, images, self.hardware)

    def curve(self) -> pd.DataFrame:
        """For each epoch: the mean squared error and PSNR in training, and the seconds so far."""
        curve = self.history[["mse", "psnr", "seconds", "epoch"]]
        return curve.assign(seconds=curve["seconds"].cumsum())


@cached
def _mapped(
    build: Callable[[], nn.Module],
    weights: dict[str, np.ndarray],
    images: np.ndarray,
    hardware: Hardware,
) -> np.ndarray:
    return apply(build(), weights, images, hardware)


def train_mapper(
    config: Config, inputs: list[np.ndarray], targets: np.ndarray, seed: int, hardware: Hardware
) -> Mapper:
    """Learn to draw the `targets`, which are 8-bit (pairs, size, size, 3).

    `inputs` holds one or more versions of their partners, each of that shape and in that order.
    """
    task = partial(MapperTraining, config, np.stack(inputs, 1), targets, hardware)
    return Mapper(config, *_train(task, config.epochs, seed), hardware)


@cached
def _train(
    build_task: Callable[[], MapperTraining], epochs: int, seed: int
) -> tuple[dict[str, np.ndarray], pd.DataFrame]:
    task, history = run_training(build_task, epochs, seed)
    return weights_of(task.network), history


class MapperTraining(Task):
    label = "Training a mapper"

    def __init__(
        self, config: Config, versions: np.ndarray, targets: np.ndarray, hardware: Hardware
    ) -> None:
        super().__init__(hardware)
        self.config, self.versions, self.targets = config, versions, as_tensor(targets, hardware)
        self.steps_per_epoch = math.ceil(len(targets) / BATCH)
        self.network = self.add(config.build())
        self.optimisers = _optimisers(self.network, config, hardware)

    def batches(self, epoch: int, rng: np.random.Generator) -> list[tuple[Tensor, Tensor]]:
        batches = []
        for rows in np.array_split(rng.permutation(len(self.targets)), self.steps_per_epoch):
            images = self.versions[rows, rng.integers(self.versions.shape[1], size=len(rows))]
            if self.config.damage:
                images = np.stack([self.config.damage(image, rng) for image in images])
            batches.append((as_tensor(images, self.hardware), self.targets[rows.tolist()]))
        return batches

    def step(self, batch: tuple[Tensor, Tensor], number: int) -> dict[str, Tensor]:
        images, targets = batch
        with self.autocast():
            drawn = self.network(images)
        errors = (drawn - targets).square().mean((1, 2, 3))
        left = 1 - number / (self.config.epochs * self.steps_per_epoch)
        pace = min(1, (number + 1) / WARM_UP_STEPS, left / FALLING_SHARE)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = pace * optimiser.defaults["lr"]
        self.descend(errors.mean(), *self.optimisers)
        return {"mse": errors, "psnr": -10 * errors.detach().cpu().double().log10()}


def _optimisers(
    network: nn.Module, config: Config, hardware: Hardware
) -> list[torch.optim.Optimizer]:
    def is_inner(weights: Tensor) -> bool:
        return bool(config.muon_rate) and weights.ndim == 4 and min(weights.shape[:2]) > 3

    rest = [weights for weights in network.parameters() if not is_inner(weights)]
    adam = torch.optim.Adam(rest, config.adam_rate, (0.9, 0.99), fused=True)
    if not config.muon_rate:
        return [adam]
    precision = torch.bfloat16 if hardware.bfloat16 else torch.float32
    inner = filter(is_inner, network.parameters())
    return [adam, Muon(inner, config.muon_rate, precision)]
