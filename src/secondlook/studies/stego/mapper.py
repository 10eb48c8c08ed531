"""Training a network to turn each of some images into its partner."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import nn

from secondlook._support.cache import cached
from secondlook.errors import InputError
from secondlook.studies.stego.tensors import apply, as_tensor, weights_of
from secondlook.training.checkpoints import resumable_epochs
from secondlook.training.hardware import Hardware
from secondlook.training.muon import Muon

BATCH, WARM_UP_STEPS, FALLING_SHARE = 2, 20, 0.6


@dataclass(frozen=True)
class Recipe:
    """Muon trains the inner convolutions and Adam the rest; with no `muon_rate`, Adam all."""

    build: Callable[[], nn.Module]
    epochs: int
    adam_rate: float
    muon_rate: float | None
    damage: Callable[[np.ndarray, np.random.Generator], np.ndarray] | None = None


@dataclass(frozen=True)
class Mapper:
    recipe: Recipe
    weights: dict[str, np.ndarray]
    history: list[dict[str, float]]
    hardware: Hardware

    def __call__(self, images: np.ndarray) -> np.ndarray:
        return _mapped(self.recipe.build, self.weights, images, self.hardware)

    def curve(self) -> pd.DataFrame:
        """For each epoch: the mean squared error and PSNR in training, and the seconds so far."""
        curve = pd.DataFrame(self.history)
        return curve.assign(epoch=curve.index + 1, seconds=curve["seconds"].cumsum())


@cached
def _mapped(
    build: Callable[[], nn.Module],
    weights: dict[str, np.ndarray],
    images: np.ndarray,
    hardware: Hardware,
) -> np.ndarray:
    return apply(build(), weights, images, hardware)


def memorise(
    recipe: Recipe, inputs: list[np.ndarray], targets: np.ndarray, seed: int, hardware: Hardware
) -> Mapper:
    """`inputs` holds one or more versions of the images, each in the order of the `targets`."""
    return Mapper(
        recipe, *_memorised(recipe, np.stack(inputs, 1), targets, seed, hardware), hardware
    )


@cached
def _memorised(
    recipe: Recipe, versions: np.ndarray, targets: np.ndarray, seed: int, hardware: Hardware
) -> tuple[dict[str, np.ndarray], list[dict[str, float]]]:
    torch.manual_seed(seed)
    network = recipe.build().to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimisers = _optimisers(network, recipe, hardware)
    wanted, batches = as_tensor(targets, hardware), math.ceil(len(targets) / BATCH)
    history: list[dict[str, float]] = []
    parts, identity = {"network": network, **optimisers}, (_memorised, recipe, versions, targets)
    for epoch in resumable_epochs(
        recipe.epochs, parts, history, (identity, seed, hardware), "Mapping"
    ):
        start, random, errors = time.perf_counter(), np.random.default_rng([seed, epoch]), []
        order = np.array_split(random.permutation(len(targets)), batches)
        for step, rows in enumerate(order, epoch * batches):
            images = versions[rows, random.integers(versions.shape[1], size=len(rows))]
            if recipe.damage:
                images = np.stack([recipe.damage(image, random) for image in images])
            with hardware.autocast():
                drawn = network(as_tensor(images, hardware))
            error = (drawn - wanted[rows]).square().mean((1, 2, 3))
            error.mean().backward()
            left = 1 - step / (recipe.epochs * batches)
            pace = min(1, (step + 1) / WARM_UP_STEPS, left / FALLING_SHARE)
            for optimiser in optimisers.values():
                optimiser.param_groups[0]["lr"] = pace * optimiser.defaults["lr"]
                optimiser.step()
                optimiser.zero_grad()
            errors += error.tolist()
        if not np.isfinite(errors).all():
            raise InputError(f"Training stopped in epoch {epoch + 1}: the loss is not finite.")
        means = {"mse": np.mean(errors).item(), "psnr": -10 * np.log10(errors).mean().item()}
        history.append(means | {"seconds": time.perf_counter() - start})
    return weights_of(network), history


def _optimisers(
    network: nn.Module, recipe: Recipe, hardware: Hardware
) -> dict[str, torch.optim.Optimizer]:
    def is_inner(weights: torch.Tensor) -> bool:
        return bool(recipe.muon_rate) and weights.ndim == 4 and min(weights.shape[:2]) > 3

    rest = [weights for weights in network.parameters() if not is_inner(weights)]
    adam = torch.optim.Adam(rest, recipe.adam_rate, (0.9, 0.99), fused=True)
    if not recipe.muon_rate:
        return {"adam": adam}
    precision = torch.bfloat16 if hardware.bfloat16 else torch.float32
    inner = filter(is_inner, network.parameters())
    return {"adam": adam, "muon": Muon(inner, recipe.muon_rate, precision)}
