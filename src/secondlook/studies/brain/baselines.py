"""The eight large baselines: trained from scratch, fine-tuned, or frozen under a trained head."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from secondlook._support.cache import cached
from secondlook.data.weights import weights_path
from secondlook.errors import NotRunError, UnavailableError
from secondlook.studies.brain import architectures
from secondlook.studies.brain.architectures import PRETRAINED, RELATIVES, WEIGHTS, Baseline
from secondlook.studies.brain.ssdhr import SSDHR, Design
from secondlook.studies.brain.training import LeNet5
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Classifier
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


class WholeNetwork(Classifier):
    """A baseline whose every weight is trained. Like SSDHR, it takes standardised grey images.

    It starts from the `pretrained` weights, or with none from random ones.
    """

    selected_by = SSDHR.selected_by

    def __init__(
        self, baseline: Baseline, classes: int, pretrained: Backbone | None = None
    ) -> None:
        import timm

        super().__init__()
        name = WEIGHTS[baseline.network]
        network: Any = (
            pretrained.network() if pretrained else timm.create_model(name, num_classes=0)
        )
        for part in ("pre_logits", "head"):  # VGG's dense layers and ConvNeXt's last norm
            setattr(network, part, nn.Identity())
        self.network: Any = network
        self.head = RowHead(network.num_features, classes, baseline.recurrent)

    def forward(self, images: Tensor) -> Tensor:
        colours = images.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)
        return self.head(self.network.forward_features(colours).mean(3).mT)


def pretrained(network: str, size: int, hardware: Hardware) -> Backbone:
    """Raises `NotRunError` if the weights cannot be had, or a relative is not needed."""
    for own, relative in RELATIVES.items():
        if network == relative and _has_weights(own):
            raise NotRunError
    if not _has_weights(network):
        raise NotRunError(f"{network} has no weights.")
    return Backbone.pretrained(WEIGHTS[network], size, hardware, "as pretrained")


def fetch_weights(network: str) -> Path:
    """Where a network's weights are, or else its relative's."""
    try:
        return weights_path(WEIGHTS[network])
    except UnavailableError:
        if network not in RELATIVES:
            raise
        return weights_path(WEIGHTS[RELATIVES[network]])


def row_means(maps: Maps) -> Tensor:
    """Pooling across the width only: (images, rows, channels)."""
    return torch.from_numpy(whole_maps(maps).cpu().numpy().mean(2, dtype=np.float32))


@cached
def sizes(design: Design, classes: int) -> pd.DataFrame:
    """Each of the ten models' parameters, and their megabytes in float32."""
    builders = {own.name: partial(WholeNetwork, own) for own in PRETRAINED.values()}
    with torch.device("meta"):
        models: dict[str, nn.Module] = {name: build(classes) for name, build in builders.items()}
        models |= {
            architectures.LENET: LeNet5(classes),
            architectures.SSDHR: SSDHR(design, classes),
        }
    counts = [sum(weights.numel() for weights in own.parameters()) for own in models.values()]
    table = pd.DataFrame({"model": list(models), "parameters": counts})
    return table.assign(megabytes=4 * table["parameters"] / 1e6)


@cache
def _has_weights(network: str) -> bool:
    """Asked once, and not for each fold: a host that is down takes a while to say so."""
    try:
        weights_path(WEIGHTS[network])
    except UnavailableError:
        return False
    return True
