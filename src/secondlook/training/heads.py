"""Small models on what a frozen network makes of each image."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from secondlook._support.cache import cached
from secondlook.training.classifier import Split
from secondlook.training.hardware import Hardware, training_precision
from secondlook.training.loop import fit
from secondlook.training.schedules import Cosine

HIDDEN, HEADS, BATCH, FEWEST_STEPS = 128, 4, 32, 100


class PatchAttention(nn.Module):
    """Each head learns which patches to average, so that one small lesion can decide the class.

    Given the number of `places`, it also learns what it means for a patch to be at each.
    """

    def __init__(self, channels: int, classes: int, places: int = 0) -> None:
        super().__init__()
        self.places = nn.Parameter(torch.zeros(places, HIDDEN)) if places else None
        self.embed, self.attend = nn.Linear(channels, HIDDEN), nn.Linear(HIDDEN, HEADS)
        width = HIDDEN * (HEADS + 1)
        self.classify = nn.Sequential(
            nn.BatchNorm1d(width), nn.Dropout(0.3), nn.Linear(width, classes)
        )

    def forward(self, patches: Tensor) -> Tensor:
        hidden = self.embed(patches)
        hidden = (hidden if self.places is None else hidden + self.places.type_as(hidden)).relu()
        attention = self.attend(hidden).softmax(1)
        return self.classify(torch.cat([(attention.mT @ hidden).flatten(1), hidden.mean(1)], 1))


@dataclass(frozen=True)
class TrainedHead:
    """`validation` and `test` hold each row's probabilities."""

    weights: dict[str, np.ndarray]
    history: pd.DataFrame
    validation: np.ndarray
    test: np.ndarray


@cached
def train_head(
    build: Callable[[int, int], nn.Module],
    inputs: np.ndarray,
    labels: np.ndarray,
    split: Split,
    epochs: int,
    seed: int,
    hardware: Hardware,
    rate: float = 1e-3,
    smoothing: float = 0,
) -> TrainedHead:
    """`build` takes the numbers of channels and classes. `inputs` have their channels last."""
    torch.manual_seed(seed)
    model = build(inputs.shape[-1], int(labels.max()) + 1)
    targets = torch.from_numpy(labels).long().to(hardware.device)
    precision = training_precision(hardware) or torch.float32

    def loss_of(rows: np.ndarray) -> Tensor:
        batch = torch.from_numpy(inputs[rows]).to(hardware.device, precision)
        return cross_entropy(model(batch).float(), targets[rows], label_smoothing=smoothing)

    schedule = Cosine.over(len(split.train), epochs, BATCH, rate)
    identity = train_head, build, inputs, labels, smoothing
    history = fit(model, loss_of, split.train, split.validation, schedule, seed, hardware, identity)
    weights = {name: value.cpu().numpy() for name, value in model.state_dict().items()}
    answers = (probabilities(model, inputs, rows) for rows in (split.validation, split.test))
    return TrainedHead(weights, history, *answers)


def enough_epochs(epochs: int, images: int) -> int:
    """More than `epochs` for a set so small that they would make only a few steps."""
    return max(epochs, math.ceil(FEWEST_STEPS / math.ceil(images / BATCH)))


def attend(weights: dict[str, np.ndarray], patches: np.ndarray) -> np.ndarray:
    """The probabilities that a `PatchAttention` with these weights gives."""
    classes, places = len(weights["classify.2.bias"]), len(weights.get("places", ()))
    model = PatchAttention(patches.shape[2], classes, places)
    model.load_state_dict({name: torch.tensor(weights[name]) for name in model.state_dict()})
    return probabilities(model.eval(), patches, np.arange(len(patches)))


def probabilities(model: nn.Module, inputs: np.ndarray, rows: np.ndarray) -> np.ndarray:
    device = next(model.parameters()).device
    with torch.no_grad():
        batches = np.array_split(rows, len(rows) // BATCH + 1)
        scores = [model(torch.from_numpy(inputs[batch]).to(device).float()) for batch in batches]
    return torch.cat(scores).softmax(1).cpu().numpy()
