"""Frozen networks, rewritten for speed."""

import pytest
import timm
import torch
from torch import nn

from secondlook.training.fusing import fused


def test_a_batch_norm_that_does_not_follow_its_neighbour_is_not_folded():
    class NormFirst(nn.Module):
        def __init__(self):
            super().__init__()
            self.convolution, self.norm = nn.Conv2d(3, 3, 1), nn.BatchNorm2d(3)
            self.norm.running_mean += 1

        def forward(self, maps):
            return self.convolution(self.norm(maps))

    usual, unusual = nn.Sequential(nn.Conv2d(3, 3, 1), nn.BatchNorm2d(3)), NormFirst()
    probe = torch.rand(1, 3, 4, 4)
    assert isinstance(fused(usual.eval(), probe, "cpu", torch.float32)[1], nn.Identity)
    assert isinstance(fused(unusual.eval(), probe, "cpu", torch.float32).norm, nn.BatchNorm2d)


@pytest.mark.parametrize(
    "name", ["efficientnet_b0", "tf_efficientnet_b0", "mobilenetv3_small_050", "resnet18"]
)
@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16], ids=str)
def test_a_fused_network_gives_timms_maps_for_any_batch(name, precision):
    torch.manual_seed(0)
    model, images = timm.create_model(name, num_classes=0), torch.randn(5, 3, 64, 64)
    with torch.no_grad():
        for _ in range(5):  # so that the batch norms have statistics to fold
            model(images)
        expected = model.eval()(images)
        fast = fused(model, images[:1], "cpu", precision)
        ours = torch.cat([fast(batch.to(precision)) for batch in images.split(3)])
    assert not any(isinstance(layer, nn.BatchNorm2d) for layer in fast.modules())
    assert (ours - expected).norm() < (
        1e-4 if precision == torch.float32 else 0.05
    ) * expected.norm()
