"""Depthwise gradients, against PyTorch's."""

import copy

import pytest
import torch
from torch import nn

from secondlook.training.depthwise import speed_up_depthwise


@pytest.mark.parametrize(("size", "stride"), [(5, 1), (5, 2), (3, 2), (7, 1)])
@pytest.mark.parametrize("shape", [(8, 8), (7, 10), (3, 3)])
def test_depthwise_gradients_equal_pytorchs(size, stride, shape):
    torch.manual_seed(0)
    usual = nn.Conv2d(6, 6, size, stride, size // 2, groups=6).double()
    speed_up_depthwise(ours := copy.deepcopy(usual))
    assert type(ours) is not nn.Conv2d
    maps = torch.randn(3, 6, *shape, dtype=torch.double, requires_grad=True)
    gradients = [
        torch.autograd.grad(layer(maps).sin().sum(), [maps, *layer.parameters()])
        for layer in (ours, usual)
    ]
    torch.testing.assert_close(*gradients)
