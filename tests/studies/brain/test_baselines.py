"""The pretrained baselines."""

import pytest
import torch

from secondlook.errors import UnavailableError
from secondlook.studies.brain import baselines
from secondlook.studies.brain.architectures import PRETRAINED, WEIGHTS
from secondlook.studies.brain.ssdhr import Design
from secondlook.training.backbones import Backbone
from secondlook.training.hardware import Hardware


def test_parameters_agree_with_the_published_architectures():
    counts = baselines.sizes(Design(32, 2), 4).set_index("model")
    frozen = counts["parameters"] - counts["trained"]
    # torchvision's totals, less their ImageNet classifiers.
    assert frozen["ResNet101"] == 44_549_160 - 2_049_000
    assert frozen["VGG19"] == 143_667_240 - 123_642_856
    assert frozen["ConvNeXt-Base"] == 88_591_464 - 1_025_000 - 2048
    assert counts.loc["LeNet-5", "trained"] == 156 + 2416 + 48_120 + 10_164 + 340
    gru = 3 * (2 * 128 * 128 + 2 * 128)
    assert counts["trained"]["ResNet101-LSTM-GRU"] - counts["trained"]["ResNet101-LSTM"] == gru


@pytest.mark.parametrize("baseline", PRETRAINED.values(), ids=PRETRAINED)
def test_every_baseline_turns_images_into_four_scores(baseline):
    with torch.device("meta"):
        network, head = baselines.build(baseline, 4)
        maps = network.forward_features(torch.zeros(2, 3, 224, 224))
    head = baselines.RowHead(maps.shape[1], 4, baseline.recurrent).eval()
    rows = torch.randn(2, maps.shape[2], maps.shape[1], generator=torch.manual_seed(0))
    assert head(rows).shape == (2, 4)
    order_matters = not torch.allclose(head(rows), head(rows.flip(1)), atol=1e-5)
    assert order_matters == bool(baseline.recurrent)


def test_a_relative_is_used_only_when_the_weights_are_missing_and_keeps_its_name(monkeypatch):
    def pretrained(name, *_):
        if name not in (WEIGHTS["VGG19"], WEIGHTS["VGG16"], WEIGHTS["ResNet50"]):
            raise UnavailableError
        return name

    monkeypatch.setattr(Backbone, "pretrained", pretrained)
    found = baselines.find_weights(PRETRAINED.values(), 80, Hardware())
    assert found == {name: WEIGHTS[name] for name in ("ResNet50", "VGG19")}
