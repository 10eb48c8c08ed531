"""Training any classifier with Adam, keeping the epoch that does best on the validation rows."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from secondlook._support.cache import cached
from secondlook.training.hardware import Hardware
from secondlook.training.loop import History, Task, run_training, weights_of, with_weights
from secondlook.training.schedules import Schedule


class Split(NamedTuple):
    """Row numbers."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


class Classifier(nn.Module):
    """A network that gives a score for each class. Subclasses change what differs for them."""

    selected_by = "validation_loss"  # or "validation_error", the share of wrong answers
    label_smoothing = 0.0
    predicts_in_float32 = False

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def as_batch(self, inputs: np.ndarray) -> Tensor:
        """Some rows of the inputs, as `forward` takes them."""
        return torch.from_numpy(inputs).to(self.device).float()

    def loss(self, batch: Tensor, labels: Tensor) -> Tensor:
        return cross_entropy(self(batch).float(), labels, label_smoothing=self.label_smoothing)

    @torch.no_grad()
    def probabilities(self, inputs: np.ndarray, batch_size: int = 32) -> np.ndarray:
        """(inputs, classes). This puts the network in evaluation mode."""
        self.eval()
        batches = np.array_split(inputs, len(inputs) // batch_size + 1)
        scores = torch.cat([self(self.as_batch(batch)) for batch in batches])
        return scores.float().softmax(1).cpu().numpy()


Build = Callable[[], Classifier]
Augment = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Trained:
    """`validation` and `test` hold the probabilities of those rows, as (rows, classes)."""

    build: Build
    weights: dict[str, np.ndarray]
    history: pd.DataFrame
    validation: np.ndarray
    test: np.ndarray

    def model(self) -> Any:
        """The trained network, on the CPU and in evaluation mode."""
        return with_weights(self.build(), self.weights).eval()


def train_classifier(
    build: Build,
    inputs: np.ndarray,
    labels: np.ndarray,
    split: Split,
    schedule: Schedule,
    seed: int,
    hardware: Hardware,
    augment: Augment | None = None,
) -> Trained:
    """Train the network that `build` makes, or take it from the cache.

    `inputs` has a row for each of the `labels`, which are class numbers. `augment` alters each
    training batch.
    """
    task = partial(Classification, build, inputs, labels, split, schedule, hardware, augment)
    return Trained(build, *_train(task, schedule.epochs, seed))


@cached
def _train(
    build_task: Callable[[], Classification], epochs: int, seed: int
) -> tuple[dict[str, np.ndarray], pd.DataFrame, np.ndarray, np.ndarray]:
    task, history = run_training(build_task, epochs, seed)
    validation, test = task.predict(task.split.validation), task.predict(task.split.test)
    return weights_of(task.best), history, validation, test


class Classification(Task):
    """The task behind `train_classifier`. `best` is the model at its best epoch so far."""

    def __init__(
        self,
        build: Build,
        inputs: np.ndarray,
        labels: np.ndarray,
        split: Split,
        schedule: Schedule,
        hardware: Hardware,
        augment: Augment | None,
    ) -> None:
        super().__init__(hardware)
        self.inputs, self.split, self.schedule, self.augment = inputs, split, schedule, augment
        self.labels = torch.from_numpy(labels).long().to(hardware.device)
        self.model = self.add(build())
        self.best = self.add(copy.deepcopy(self.model))
        self.adam = torch.optim.Adam(self.model.parameters(), schedule.learning_rate, fused=True)
        self.optimisers.append(self.adam)
        self.advice = f"Try a learning rate below {schedule.learning_rate:g}."

    def batches(self, epoch: int, rng: np.random.Generator) -> list[np.ndarray]:
        torch.manual_seed(int(rng.integers(2**63)))  # for dropout and the augmentation
        return self._in_batches(rng.permutation(self.split.train))

    def step(self, batch: np.ndarray, number: int) -> dict[str, Tensor]:
        self.model.train()
        with self.autocast():
            inputs = self.model.as_batch(self.inputs[batch])
            if self.augment:
                inputs = self.augment(inputs)
            loss = self.model.loss(inputs, self.labels[batch])
        self.adam.param_groups[0]["lr"] = self.schedule.rate_at(number)
        self.descend(loss, self.adam)
        return {"loss": loss.expand(len(batch))}  # so that every row counts equally in the mean

    @torch.no_grad()
    def validate(self, history: History) -> dict[str, float]:
        model, name, total = self.model.eval(), self.model.selected_by, 0.0
        for rows in self._in_batches(self.split.validation):
            with self.autocast():
                inputs, labels = model.as_batch(self.inputs[rows]), self.labels[rows]
                if name == "validation_error":
                    mean = (model(inputs).argmax(1) != labels).float().mean()
                else:
                    mean = model.loss(inputs, labels)
            total += mean.item() * len(rows)
        value = total / len(self.split.validation)
        if self.schedule.keeps_last or all(value < epoch[name] for epoch in history):
            self.best.load_state_dict(model.state_dict())
        return {name: value}

    def stops_early(self, history: History) -> bool:
        best = int(np.argmin([epoch[self.model.selected_by] for epoch in history]))
        return len(history) - 1 - best >= self.schedule.patience

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """The probabilities that the best epoch gives these rows."""
        hardware = Hardware() if self.best.predicts_in_float32 else self.hardware
        with hardware.autocast():
            return self.best.probabilities(self.inputs[rows], self.schedule.batch_size)

    def _in_batches(self, rows: np.ndarray) -> list[np.ndarray]:
        """Of nearly equal size: a last one with a single row would break batch norm."""
        return np.array_split(rows, math.ceil(len(rows) / self.schedule.batch_size))
