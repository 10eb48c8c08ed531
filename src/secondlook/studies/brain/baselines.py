"""The pretrained baselines: a frozen network, and a dense or recurrent head that is trained."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from secondlook._support.cache import cached
from secondlook.data.weights import weights_path
from secondlook.errors import UnavailableError
from secondlook.studies.brain import architectures
from secondlook.studies.brain.architectures import PRETRAINED, WEIGHTS, Baseline
from secondlook.studies.brain.ssdhr import SSDHR, Design
from secondlook.studies.brain.training import LeNet5
from secondlook.training.backbones import Backbone
from secondlook.training.features import Maps, whole_maps
from secondlook.training.hardware import Hardware
from secondlook.training.heads import Head

DENSE, RECURRENT, DROPOUT = 256, 128, 0.3


class RowHead(Head):
    """Takes the rows of a feature map, from top to bottom.

    The `recurrent` layers read them as a sequence, and their last state is classified. With none,
    the rows are averaged.
    """

    def __init__(self, channels: int, classes: int, recurrent: tuple[str, ...] = ()) -> None:
        super().__init__()
        self.norm, self.recurrent = nn.BatchNorm1d(channels), nn.ModuleList()
        for kind in recurrent:
            self.recurrent.append(getattr(nn, kind)(channels, RECURRENT, batch_first=True))
            channels = RECURRENT
        self.dense = nn.Sequential(
            nn.Linear(channels, DENSE), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(DENSE, classes)
        )

    def forward(self, rows: Tensor) -> Tensor:
        rows = rows if self.recurrent else rows.mean(1, keepdim=True)
        rows = self.norm(rows.flatten(0, 1)).view(rows.shape)
        for layer in self.recurrent:
            rows, _ = layer(rows)
        return self.dense(rows[:, -1])


def find_weights(wanted: Iterable[Baseline], size: int, hardware: Hardware) -> dict[str, Backbone]:
    """The networks that can be had, by name. A relative is tried only for one that cannot."""
    found = {}
    for name in dict.fromkeys(baseline.network for baseline in wanted):
        for candidate in filter(None, (name, architectures.RELATIVES.get(name))):
            with suppress(UnavailableError):
                found[candidate] = Backbone.pretrained(
                    WEIGHTS[candidate], size, hardware, "as pretrained"
                )
                break
    return found


def fetch_weights(network: str) -> Path:
    """Where a network's weights are, or else its relative's."""
    try:
        return weights_path(WEIGHTS[network])
    except UnavailableError:
        if network not in architectures.RELATIVES:
            raise
        return weights_path(WEIGHTS[architectures.RELATIVES[network]])


def row_means(maps: Maps) -> Tensor:
    """Pooling across the width only: (images, rows, channels)."""
    return torch.from_numpy(whole_maps(maps).cpu().numpy().mean(2, dtype=np.float32))


def build(baseline: Baseline, classes: int) -> tuple[nn.Module, RowHead]:
    """The network up to its last feature map, with random weights, and its head."""
    network = Backbone(WEIGHTS[baseline.network], 224, Hardware()).network()
    for name in ("pre_logits", "head"):  # VGG's dense layers and ConvNeXt's last norm
        setattr(network, name, nn.Identity())
    return network, RowHead(network.num_features, classes, baseline.recurrent)


@cached
def sizes(design: Design, classes: int) -> pd.DataFrame:
    """For every model and relative: its parameters, those that we train, and their megabytes."""
    with torch.device("meta"):
        models: dict[str, tuple[nn.Module, nn.Module]] = {
            baseline.name: build(baseline, classes)
            for named in PRETRAINED.values()
            for baseline in filter(None, (named, named.relative))
        }
        models[architectures.LENET] = nn.Identity(), LeNet5(classes)
        models[architectures.SSDHR] = nn.Identity(), SSDHR(design, classes)
    rows = []
    for name, parts in models.items():
        frozen, trained = (sum(weights.numel() for weights in part.parameters()) for part in parts)
        rows.append((name, frozen + trained, trained, 4 * (frozen + trained) / 1e6))
    return pd.DataFrame(rows, columns=["model", "parameters", "trained", "megabytes"])
