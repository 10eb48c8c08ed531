"""A frozen network rewritten to make fewer passes over its feature maps."""

import copy
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d
from torch.nn.utils import fuse_conv_bn_eval

# What oneDNN, PyTorch's library for convolutions on a CPU, can apply as it writes their output.
ACTIVATIONS = {nn.ReLU: "relu", nn.SiLU: "swish", nn.Hardswish: "hardswish"}


def trial_image(size: int) -> Tensor:
    """A batch of one, on which to check that a rearranged network still gives the same."""
    return torch.linspace(-1, 1, 3 * size**2).reshape(1, 3, size, size)


def fused(blocks: nn.Module, probe: Tensor, device: str, precision: torch.dtype) -> nn.Module:
    """The same function as `blocks`, for inference only. It may use `blocks` up."""
    # In bfloat16, fusing changes the rounding enough to part a run from the reference runs.
    one_dnn = (device, precision) == ("cpu", torch.float32) and torch.backends.mkldnn.is_available()
    rewritten: Any = copy.deepcopy(blocks)
    for parent in list(rewritten.modules()):
        if one_dnn:
            _speed_up(parent)
        _fold_norms(parent)
    # Neighbours in the source need not be neighbours in the computation.
    with torch.no_grad():
        expected = blocks(probe)
        if not (rewritten(probe) - expected).norm() <= 1e-3 * expected.norm():
            rewritten = blocks
    rewritten.to(device, precision, memory_format=torch.channels_last)
    for layer in rewritten.modules():
        if isinstance(layer, _Convolution):
            layer.packed = None
    return rewritten


def _fold_norms(parent: nn.Module) -> None:
    """Merge each batch norm, and its activation if possible, into the convolution before it."""
    for (first, convolution), (second, norm) in pairwise(list(parent.named_children())):
        pair = isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d)
        if pair and convolution.out_channels == norm.num_features:
            folded = fuse_conv_bn_eval(convolution, norm)  # type: ignore[type-var, arg-type]
            after = getattr(norm, "act", nn.Identity())
            if isinstance(folded, _Convolution) and type(after) in ACTIVATIONS:
                folded.activation, after = ACTIVATIONS[type(after)], nn.Identity()
            setattr(parent, first, folded)
            setattr(parent, second, after)


def _speed_up(parent: nn.Module) -> None:
    from timm.models._efficientnet_blocks import SqueezeExcite

    for layer in parent.children():
        if type(layer) is SqueezeExcite:
            layer.__class__ = _SqueezeExcite  # type: ignore[assignment]
        elif type(layer) is nn.Conv2d and _pads_plainly(layer):
            layer.__class__ = _Convolution


def _pads_plainly(layer: nn.Conv2d) -> bool:
    return layer.padding_mode == "zeros" and not isinstance(layer.padding, str)


class _Convolution(nn.Conv2d):
    """Calls oneDNN as `torch.compile` would, but needs no C++ compiler and no minute to start."""

    activation = "none"
    packed: Tensor | None = None

    def forward(self, maps: Tensor) -> Tensor:
        one_dnn, layout = torch.ops.mkldnn, (self.padding, self.stride, self.dilation, self.groups)
        if self.packed is None:  # the weights are rearranged once, not for every batch
            self.packed = one_dnn._reorder_convolution_weight(self.weight, *layout, maps.shape)
        return one_dnn._convolution_pointwise(
            maps, self.packed, self.bias, *layout, self.activation, [], ""
        )


class _SqueezeExcite(nn.Module):
    """timm's, but it scales the maps in place."""

    def forward(self: Any, maps: Tensor) -> Tensor:
        means = avg_pool2d(maps, maps.shape[2:])
        return maps.mul_(self.gate(self.conv_expand(self.act1(self.conv_reduce(means)))))
