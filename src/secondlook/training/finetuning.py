"""Fine-tuning: a backbone's upper blocks and a new head, trained together."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Classifier, Split, Trained, train_classifier
from secondlook.training.features import as_batch, extract, whole_maps
from secondlook.training.schedules import Schedule

HIDDEN, DROPOUT = 256, 0.3


class FineTuned(Classifier):
    """The blocks from `start` on, then a head. With no `start`, only a head for pooled features.

    `shape` is that of one input.
    """

    def __init__(
        self, backbone: Backbone, start: int | None, shape: tuple[int, ...], classes: int
    ) -> None:
        super().__init__()
        self.backbone, self.start = backbone, start
        self.blocks = nn.Sequential() if start is None else backbone.blocks()[start:]
        with torch.no_grad():
            width = self.blocks(as_batch(np.zeros((1, *shape)))).shape[1]
        pooling = [] if start is None else [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
        self.head = nn.Sequential(
            *pooling,
            nn.BatchNorm1d(width),
            nn.Linear(width, HIDDEN),
            nn.ReLU(),
            nn.Dropout(DROPOUT),
            nn.Linear(HIDDEN, classes),
        )

    def as_batch(self, inputs: np.ndarray) -> Tensor:
        return as_batch(inputs, self.device)

    def forward(self, batch: Tensor) -> Tensor:
        return self.head(self.blocks(batch))


def fine_tune(
    backbone: Backbone,
    start: int | None,
    inputs: np.ndarray,
    labels: np.ndarray,
    split: Split,
    schedule: Schedule,
    seed: int,
) -> Trained:
    """Train a `FineTuned`. The `inputs` are what `extract` gives when it stops at `start`."""
    build = partial(FineTuned, backbone, start, inputs.shape[1:], int(labels.max()) + 1)
    return train_classifier(build, inputs, labels, split, schedule, seed, backbone.hardware)


def seconds_per_image(backbone: Backbone, start: int, batch_size: int) -> float:
    """What training costs, from the second of two short epochs on noise."""
    shape = 2 * batch_size, backbone.size, backbone.size
    noise = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    rows, inputs = np.arange(len(noise)), extract(backbone, noise, whole_maps, stop=start).values
    split, schedule = Split(rows, rows[:2], rows[:2]), Schedule(2, batch_size, 1e-6)
    history = fine_tune(backbone, start, inputs, rows % 2, split, schedule, 0).history
    return float(history.set_index("epoch")["seconds"][2]) / len(rows)
