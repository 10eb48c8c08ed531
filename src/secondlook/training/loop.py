"""The training loop: Adam, mixed precision, early stopping and checkpoints."""

import copy
import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import nn

from secondlook.errors import InputError
from secondlook.training.checkpoints import resumable_epochs
from secondlook.training.depthwise import speed_up_depthwise
from secondlook.training.hardware import Hardware, training_precision


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    decay: float = 0
    patience: float = math.inf  # epochs without a lower validation loss before stopping

    def rate_at(self, step: int) -> float:
        """What Keras's optimisers mean by `decay`."""
        return self.learning_rate / (1 + self.decay * step)


def fit(
    network: nn.Module,
    loss_of: Callable[[np.ndarray], torch.Tensor],
    train: np.ndarray,
    validation: np.ndarray,
    schedule: Schedule,
    seed: int,
    hardware: Hardware,
    identity: object,
) -> pd.DataFrame:
    """Train in place, and leave the weights of the epoch with the lowest validation loss.

    `loss_of` gives the mean loss of some rows; `train` and `validation` are rows. `identity` is
    whatever else the training depends on, and names the checkpoint. Returns a row for each epoch.
    """
    network.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if hardware.device == "cpu" and hardware.bfloat16:
        speed_up_depthwise(network)
    precision = training_precision(hardware)
    autocast = torch.autocast(hardware.device, precision, enabled=precision is not None)
    scaler = torch.GradScaler(hardware.device, enabled=precision == torch.float16)
    optimiser = torch.optim.Adam(network.parameters(), schedule.learning_rate, fused=True)
    best, history = copy.deepcopy(network), list[dict[str, float]]()

    def one_pass(rows: np.ndarray, epoch: int) -> float:
        # Batches of nearly equal size: a last one with a single row would break batch norm.
        batches, total = np.array_split(rows, math.ceil(len(rows) / schedule.batch_size)), 0.0
        for step, batch in enumerate(batches, epoch * len(batches)):
            with autocast, torch.set_grad_enabled(network.training):
                loss = loss_of(batch)
            if not math.isfinite(value := loss.item()):
                raise InputError(
                    f"Training stopped in epoch {epoch + 1}: the loss became {value}. "
                    f"Try a learning rate below {schedule.learning_rate:g}."
                )
            total += value * len(batch)
            if network.training:
                optimiser.param_groups[0]["lr"] = schedule.rate_at(step)
                scaler.scale(loss).backward()
                scaler.step(optimiser)
                scaler.update()
                optimiser.zero_grad()
        return total / len(rows)

    parts = {"network": network, "best": best, "optimiser": optimiser, "scaler": scaler}
    identity = fit, identity, train, validation, schedule, seed, hardware
    for epoch in resumable_epochs(schedule.epochs, parts, history, identity, "Training"):
        if history and _epochs_since_best(history) >= schedule.patience:
            continue  # to the end, where the checkpoint is deleted
        start, random = time.perf_counter(), np.random.default_rng([seed, epoch])
        torch.manual_seed(int(random.integers(2**63)))
        network.train()
        losses = {"loss": one_pass(random.permutation(train), epoch)}
        network.eval()
        losses["validation_loss"] = one_pass(validation, epoch)
        history.append({"epoch": epoch + 1, **losses, "seconds": time.perf_counter() - start})
        if _epochs_since_best(history) == 0:
            best.load_state_dict(network.state_dict())
    network.eval().load_state_dict(best.state_dict())
    return pd.DataFrame(history)


def _epochs_since_best(history: list[dict[str, float]]) -> int:
    return len(history) - 1 - int(np.argmin([epoch["validation_loss"] for epoch in history]))
