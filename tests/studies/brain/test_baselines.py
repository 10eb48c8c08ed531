"""The pretrained baselines."""

from contextlib import suppress

import pytest
import torch

from secondlook.errors import UnavailableError
from secondlook.studies.brain import baselines
from secondlook.studies.brain.architectures import PRETRAINED, WEIGHTS
from secondlook.studies.brain.ssdhr import Design
from secondlook.training.backbones import Backbone
from secondlook.training.hardware import Hardware


def test_parameters_agree_with_the_published_architectures():
    counts = baselines.sizes(Design(32, 2), 4).set_index("model")["parameters"]

    def head(channels):
        return 2 * channels + (channels + 1) * 256 + 257 * 4

    # torchvision's totals, less their ImageNet classifiers.
    assert counts["ResNet101"] == 44_549_160 - 2_049_000 + head(2048)
    assert counts["VGG19"] == 143_667_240 - 123_642_856 + head(512)
    assert counts["ConvNeXt-Base"] == 88_591_464 - 1_025_000 - 2048 + head(1024)
    assert counts["LeNet-5"] == 156 + 2416 + 48_120 + 10_164 + 340
    gru = 3 * (2 * 128 * 128 + 2 * 128)
    assert counts["ResNet101-LSTM-GRU"] - counts["ResNet101-LSTM"] == gru


@pytest.mark.parametrize("baseline", PRETRAINED.values(), ids=PRETRAINED)
def test_every_baseline_turns_the_contests_grey_images_into_four_scores(baseline):
    with torch.device("meta"):
        model = baselines.WholeNetwork(baseline, 4)
        assert model(torch.zeros(2, 1, 96, 96)).shape == (2, 4)
    head = baselines.RowHead(8, 4, baseline.recurrent).eval()
    rows = torch.randn(2, 3, 8, generator=torch.manual_seed(0))
    order_matters = not torch.allclose(head(rows), head(rows.flip(1)), atol=1e-5)
    assert order_matters == bool(baseline.recurrent)


def test_a_relative_is_used_only_when_the_weights_are_missing(monkeypatch):
    monkeypatch.setattr(baselines, "_has_weights", {"VGG19", "VGG16", "ResNet50"}.__contains__)
    monkeypatch.setattr(Backbone, "pretrained", lambda name, *_: name)
    found = set()
    for network in WEIGHTS:
        with suppress(UnavailableError):
            found.add(baselines.pretrained(network, 80, Hardware()))
    assert found == {WEIGHTS["ResNet50"], WEIGHTS["VGG19"]}
