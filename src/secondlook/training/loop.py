"""The one training loop. It seeds, sets the precision, stops a divergence, and resumes."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from secondlook.errors import InputError
from secondlook.training.checkpoints import resumable_epochs
from secondlook.training.depthwise import speed_up_depthwise
from secondlook.training.hardware import Hardware, training_precision

History = list[dict[str, float]]  # a row for each epoch


class Task(ABC):
    """What a model brings to the loop: its networks and optimisers, its batches, and its `step`."""

    label = "Training"
    advice = "Try another seed."  # for when the training diverges

    def __init__(self, hardware: Hardware) -> None:
        self.hardware, self.precision = hardware, training_precision(hardware)
        self.scaler = torch.GradScaler(hardware.device, enabled=self.precision == torch.float16)
        self.networks: list[nn.Module] = []
        self.optimisers: list[torch.optim.Optimizer] = []

    @abstractmethod
    def batches(self, epoch: int, rng: np.random.Generator) -> Sequence[Any]:
        """One epoch's batches, in order."""

    @abstractmethod
    def step(self, batch: Any, number: int) -> Mapping[str, Tensor]:
        """Learn from a batch; `number` counts the steps. Returns losses, to be averaged by name."""

    def validate(self, history: History) -> Mapping[str, float]:
        """More measurements of the epoch that follows the `history`."""
        return {}

    def stops_early(self, history: History) -> bool:
        return False

    def add[Network: nn.Module](self, network: Network) -> Network:
        """Put a network on the device, and in the checkpoints."""
        layout = getattr(network, "memory_format", torch.channels_last)  # which is the faster
        network.to(self.hardware.device, memory_format=layout)  # type: ignore[call-overload]
        if self.hardware.device == "cpu" and self.hardware.bfloat16:
            speed_up_depthwise(network)
        self.networks.append(network)
        return network

    def autocast(self) -> torch.autocast:
        """Mixed precision, where the hardware is faster with it."""
        return torch.autocast(self.hardware.device, self.precision, self.precision is not None)

    def descend(self, loss: Tensor, *optimisers: torch.optim.Optimizer) -> None:
        """One step of gradient descent on the loss, by each of these optimisers."""
        self.scaler.scale(loss).backward()
        for optimiser in optimisers:
            self.scaler.step(optimiser)
            optimiser.zero_grad()
        self.scaler.update()


def run_training[AnyTask: "Task"](
    build: Callable[[], AnyTask], epochs: int, seed: int
) -> tuple[AnyTask, pd.DataFrame]:
    """Build a task and train it, from its last checkpoint if there is one.

    Returns the trained task, and a row for each `epoch` with its mean losses and its `seconds`.
    """
    torch.manual_seed(seed)
    torch.backends.cudnn.deterministic = True
    task = build()
    states = [*task.networks, *task.optimisers, task.scaler]
    parts = {str(number): part for number, part in enumerate(states)}
    history: History = []
    identity = run_training, build, epochs, seed
    for epoch in resumable_epochs(epochs, parts, history, identity, task.label):
        if history and task.stops_early(history):
            continue  # to the end, where the checkpoint is deleted
        start = time.perf_counter()
        # Seeded by the epoch's number, so that a resumed run equals an unbroken one.
        torch.manual_seed(seed * 1_000_003 + epoch)
        batches = task.batches(epoch, np.random.default_rng([seed, epoch]))
        losses: dict[str, list[float]] = {}
        for number, batch in enumerate(batches, epoch * len(batches)):
            for name, loss in task.step(batch, number).items():
                losses.setdefault(name, []).extend(loss.flatten().tolist())
                _require_finite({name: losses[name][-1]}, task, epoch)
        row = {name: float(np.mean(values)) for name, values in losses.items()}
        row |= task.validate(history)
        _require_finite(row, task, epoch)
        history.append({"epoch": epoch + 1, **row, "seconds": time.perf_counter() - start})
    return task, pd.DataFrame(history)


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    """A network's parameters and buffers by name, as arrays that can be cached or saved."""
    return {name: value.cpu().numpy() for name, value in network.state_dict().items()}


def with_weights[Network: nn.Module](
    network: Network, weights: Mapping[str, np.ndarray]
) -> Network:
    """The network, after taking its own entries from what `weights_of` gave."""
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})
    return network


def _require_finite(losses: Mapping[str, float], task: Task, epoch: int) -> None:
    for name, value in losses.items():
        if not np.isfinite(value):
            raise InputError(
                f"Training diverged in epoch {epoch + 1}: '{name}' became {value}. {task.advice}"
            )
