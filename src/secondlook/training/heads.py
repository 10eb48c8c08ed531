"""Heads: small classifiers of the features that a frozen backbone gives."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from secondlook.training.classifier import Classifier, Split, Trained, train_classifier
from secondlook.training.hardware import Hardware
from secondlook.training.loop import with_weights
from secondlook.training.schedules import Cosine

HIDDEN, HEADS, BATCH, FEWEST_STEPS = 128, 4, 32, 100


class Head(Classifier):
    """Takes (images, places, channels). It is cheap, so it predicts in full precision."""

    predicts_in_float32 = True

    def as_batch(self, inputs: np.ndarray) -> Tensor:
        kind = self.device.type
        mixed = torch.is_autocast_enabled(kind)
        precision = torch.get_autocast_dtype(kind) if mixed else torch.float32
        return torch.from_numpy(inputs).to(self.device, precision)


class PatchAttention(Head):
    """Each head learns which patches to average, so that one small lesion can decide the class.

    Given the number of `places`, it also learns what it means for a patch to be at each.
    """

    def __init__(
        self, channels: int, classes: int, places: int = 0, label_smoothing: float = 0
    ) -> None:
        super().__init__()
        self.label_smoothing = label_smoothing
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


def train_head(
    head: Callable[[int, int], Head],
    features: np.ndarray,
    labels: np.ndarray,
    split: Split,
    epochs: int,
    seed: int,
    hardware: Hardware,
    rate: float = 1e-3,
) -> Trained:
    """`head` takes the numbers of channels and classes. `features`: (images, places, channels)."""
    build = partial(head, features.shape[-1], int(labels.max()) + 1)
    schedule = Cosine.over(len(split.train), epochs, BATCH, rate)
    return train_classifier(build, features, labels, split, schedule, seed, hardware)


def enough_epochs(epochs: int, images: int) -> int:
    """More than `epochs` for a set so small that they would make only a few steps."""
    return max(epochs, math.ceil(FEWEST_STEPS / math.ceil(images / BATCH)))


def attend(weights: dict[str, np.ndarray], patches: np.ndarray) -> np.ndarray:
    """The probabilities, as (images, classes), that a `PatchAttention` with these weights gives."""
    classes, places = len(weights["classify.2.bias"]), len(weights.get("places", ()))
    model = PatchAttention(patches.shape[2], classes, places)
    return with_weights(model, weights).probabilities(patches)
