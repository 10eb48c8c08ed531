"""Any timm network as a row of blocks, so that the first ones can be frozen and run only once."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor, nn

from secondlook.training.fusing import trial_image


@torch.no_grad()
def cut_into_blocks(model: Any, size: int) -> list[nn.Module]:
    """Modules that, run in order on images of `size` pixels, give the model's last feature map.

    For most CNNs these are the model's own parts. Any other model is one block.
    """
    parts, maps = list(_parts(model)), trial_image(size)
    expected = model.forward_features(maps)
    if expected.ndim == 4 and expected.shape[1] == model.num_features:
        with suppress(RuntimeError, TypeError, ValueError, AssertionError, AttributeError):
            for count, part in enumerate(parts, 1):
                if torch.equal(maps := part(maps), expected):
                    return parts[:count]
    return [_Whole(model)]


def _parts(module: nn.Module) -> Iterator[nn.Module]:
    for child in module.children():
        yield from _parts(child) if type(child) is nn.Sequential else [child]


class _Whole(nn.Module):
    """A model that cannot be cut, such as a transformer, with its tokens laid out as a map."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor) -> Tensor:
        maps = self.model.forward_features(images)
        if maps.ndim == 3:
            side = math.isqrt(maps.shape[1] - getattr(self.model, "num_prefix_tokens", 0))
            maps = maps[:, -side * side :].unflatten(1, (side, side))
        return maps if maps.shape[1] == self.model.num_features else maps.permute(0, 3, 1, 2)
