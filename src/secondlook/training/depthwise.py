"""Gradients of depthwise convolutions, written as forward convolutions.

On a CPU in bfloat16, PyTorch's own gradient takes up to a hundred times as long as the forward
pass when the kernel is wider than 3 or has a stride. That is half of an EfficientNet's step.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d


def speed_up_depthwise(network: nn.Module) -> None:
    """In place. The weights and their names stay as they are."""
    for layer in network.modules():
        if type(layer) is nn.Conv2d and 1 < layer.groups == layer.in_channels == layer.out_channels:
            size, stride = layer.kernel_size[0], layer.stride[0]
            shape = layer.kernel_size, layer.stride, layer.padding, layer.dilation
            usual = shape == ((size, size), (stride, stride), (size // 2, size // 2), (1, 1))
            if usual and size % 2 and layer.padding_mode == "zeros" and (size > 3 or stride > 1):
                layer.__class__ = _DepthwiseLayer


class _DepthwiseLayer(nn.Conv2d):
    def forward(self, maps: Tensor) -> Tensor:
        result = _Depthwise.apply(maps, self.weight, self.stride[0])
        return result if self.bias is None else result + self.bias[:, None, None].to(result.dtype)


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, maps: Tensor, kernels: Tensor, stride: int) -> Tensor:
        result = conv2d(maps, kernels, None, stride, kernels.shape[-1] // 2, 1, len(kernels))
        context.save_for_backward(maps.to(result.dtype), kernels.to(result.dtype))
        context.stride = stride
        return result

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (maps, kernels), stride = context.saved_tensors, context.stride
        (count, channels, height, width), size = maps.shape, kernels.shape[-1]
        spread = gradient
        if stride > 1:
            spread = torch.zeros_like(maps)
            spread[..., ::stride, ::stride] = gradient
        for_maps = conv2d(spread, kernels.flip(2, 3), None, 1, size // 2, 1, channels)
        # With the batch folded into the channels, each map's gradient is a kernel to slide over it.
        folded = maps.permute(2, 3, 0, 1).reshape(1, height, width, -1).permute(0, 3, 1, 2)
        sliders = gradient.reshape(-1, 1, *gradient.shape[2:])
        each = conv2d(folded, sliders, None, 1, size // 2, stride, count * channels)
        each = each[..., :size, :size].reshape(count, *kernels.shape)
        return for_maps, each.sum(0, dtype=torch.promote_types(each.dtype, torch.float32)), None
