"""An image classifier: a network's upper blocks and a new head, trained by the common loop."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from secondlook._support.cache import cached
from secondlook.training.blocks import Network, as_batch, run_frozen
from secondlook.training.loop import Schedule, fit

HIDDEN, DROPOUT = 256, 0.3


class Split(NamedTuple):
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Trained:
    """`validation` and `test` hold each row's probabilities."""

    network: Network
    start: int | None
    weights: dict[str, np.ndarray]
    history: pd.DataFrame
    validation: np.ndarray
    test: np.ndarray


class Classifier(nn.Sequential):
    """Blocks from `start` on, then the head. With no `start`, a head for averaged features."""

    def __init__(self, network: Network, start: int | None, example: Tensor, classes: int) -> None:
        blocks = nn.Sequential() if start is None else network.blocks()[start:]
        with torch.no_grad():
            width = blocks(example.cpu()).shape[1]
        head = nn.Sequential(
            *([] if start is None else [nn.AdaptiveAvgPool2d(1), nn.Flatten()]),
            *(nn.BatchNorm1d(width), nn.Linear(width, HIDDEN), nn.ReLU(), nn.Dropout(DROPOUT)),
            nn.Linear(HIDDEN, classes),
        )
        super().__init__(OrderedDict(blocks=blocks, head=head))


@cached
def train(
    network: Network,
    start: int | None,
    inputs: np.ndarray,
    labels: np.ndarray,
    split: Split,
    schedule: Schedule,
    seed: int,
) -> Trained:
    """`inputs` are what `run_frozen` gives when it stops at `start`."""
    hardware = network.hardware
    torch.manual_seed(seed)
    model = Classifier(network, start, as_batch(inputs[:1], hardware), int(labels.max()) + 1)
    targets = torch.from_numpy(labels).long().to(hardware.device)

    def loss_of(rows: np.ndarray) -> Tensor:
        return cross_entropy(model(as_batch(inputs[rows], hardware)).float(), targets[rows])

    def probabilities(rows: np.ndarray) -> np.ndarray:
        with torch.no_grad(), hardware.autocast():
            batches = np.array_split(rows, len(rows) // schedule.batch_size + 1)
            scores = torch.cat([model(as_batch(inputs[batch], hardware)) for batch in batches])
        return scores.float().softmax(1).cpu().numpy()

    identity = train, network, start, inputs, labels
    history = fit(model, loss_of, split.train, split.validation, schedule, seed, hardware, identity)
    weights = {name: value.cpu().numpy() for name, value in model.state_dict().items()}
    answers = probabilities(split.validation), probabilities(split.test)
    return Trained(network, start, weights, history, *answers)


def seconds_per_image(network: Network, start: int, batch_size: int) -> float:
    """What training costs, from the second of two short epochs on noise."""
    shape = 2 * batch_size, network.size, network.size
    noise = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    rows, inputs = np.arange(len(noise)), run_frozen(network, noise, stop=start)[0]
    split, schedule = Split(rows, rows[:2], rows[:2]), Schedule(2, batch_size, 1e-6)
    history = train(network, start, inputs, rows % 2, split, schedule, 0).history
    return float(history["seconds"].iloc[-1]) / len(rows)
