"""Between 8-bit images and the tensors from 0 to 1 that the networks take and give."""

import numpy as np
import torch
from torch import Tensor, nn

from secondlook.training.hardware import Hardware
from secondlook.training.loop import with_weights


class Sigmoid(nn.Module):
    """In float32, as bfloat16 has too few steps for the brighter pixels."""

    def forward(self, scores: Tensor) -> Tensor:
        return scores.float().sigmoid()


def as_tensor(images: np.ndarray, hardware: Hardware) -> Tensor:
    """8-bit (images, height, width, 3) to (images, 3, height, width), from 0 to 1."""
    return torch.tensor(images, device=hardware.device).permute(0, 3, 1, 2) / 255


def apply(
    network: nn.Module, weights: dict[str, np.ndarray], images: np.ndarray, hardware: Hardware
) -> np.ndarray:
    """What the network, with these weights, makes of 8-bit (images, height, width, 3)."""
    with_weights(network, weights)
    network.eval().to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    with torch.no_grad(), hardware.autocast():
        outputs = torch.cat([network(image[None]).float() for image in as_tensor(images, hardware)])
    return (255 * outputs.clamp(0, 1)).round().byte().permute(0, 2, 3, 1).contiguous().cpu().numpy()
