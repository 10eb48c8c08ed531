"""Backbones: their names, sizes and blocks."""

import pytest
import timm
from torch import nn

from secondlook.errors import InputError, UnavailableError
from secondlook.training.backbones import Backbone, with_weights_tag
from secondlook.training.hardware import Hardware


def test_the_trained_share_is_counted_from_the_top():
    backbone = Backbone("efficientnet_b0", 96, Hardware())
    model = timm.create_model("efficientnet_b0", num_classes=0)
    upper = nn.ModuleList([model.blocks[3:], model.conv_head, model.bn2])
    counts = [sum(weights.numel() for weights in part.parameters()) for part in (upper, model)]
    assert backbone.share_from(backbone.first_trained(0.98)) == pytest.approx(counts[0] / counts[1])
    assert backbone.first_trained(1) == 0


def test_bad_names_and_sizes_are_explained():
    with pytest.raises(InputError, match="Did you mean 'resnet18"):
        with_weights_tag("resnet_18.a1_in1k")
    with pytest.raises(UnavailableError, match="could not be downloaded"):
        Backbone.pretrained(with_weights_tag("resnet10t"), 96, Hardware(), "as pretrained")
    with pytest.raises(InputError, match="cannot take 32 px"):
        Backbone("inception_v3", 32, Hardware()).blocks()
