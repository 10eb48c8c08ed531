"""3×3 convolutions with fewer multiplications (Lavin and Gray, 2016), through PyTorch's NNPACK."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor, nn

from secondlook.training.hardware import Hardware


def helps(hardware: Hardware) -> bool:
    """NNPACK has code for AVX2 in float32, and none for the wider instructions."""
    avx2 = torch.backends.cpu.get_cpu_capability() == "AVX2"
    return hardware == Hardware("cpu") and avx2 and torch.backends.nnpack.is_available()


def convert(network: nn.Module) -> nn.Module:
    """In place, for inference, in a network whose convolutions are all plain 3×3 ones."""
    for layer in network.modules():
        if type(layer) is nn.Conv2d:
            layer.__class__ = Convolution
    return network


class Convolution(nn.Conv2d):
    def forward(self, maps: Tensor) -> Tensor:
        return torch._nnpack_spatial_convolution(maps, self.weight, self.bias, (1, 1))


def one_on_each_core(
    work: Callable[[np.ndarray], np.ndarray], images: np.ndarray
) -> list[np.ndarray]:
    """NNPACK loses most of its gain when cores share an image."""
    cores = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(cores) as pool:
            return list(pool.map(work, images))
    finally:
        torch.set_num_threads(cores)
