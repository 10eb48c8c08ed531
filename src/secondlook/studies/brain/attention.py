"""Symmetric fusion attention (SFA): the paper's equations 1 to 6, and its Figures 2 and 3.

Maps are (batch, channels, height, width). The network was first made for sound, so the paper
calls the rows "frequency" and the columns "time".
"""

import torch
from torch import Tensor, nn


class CoordinateAttention(nn.Module):
    """Equations 1 and 2: X's mean over each row and each column, a 1x1 convolution, a sigmoid.

    Returns Wh, a weight for each channel and row, and Ww, one for each channel and column.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mix = nn.Conv1d(channels, channels, 1)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        weights = self.mix(torch.cat([x.mean(3), x.mean(2)], 2)).sigmoid()
        rows, columns = weights.split(list(x.shape[2:]), 2)
        return rows[:, :, :, None], columns[:, :, None, :]


class AxisAttention(nn.Module):
    """Equations 3 and 4: Fa, a weight for each row (`axis` 2), or Ta, for each column (`axis` 3).

    The axis swaps places with the channels, passes two 1x1 convolutions, is averaged to 1x1 and
    passes a sigmoid. A 1x1 convolution is a linear layer, and the second one commutes with the
    average, so it is applied after it.
    """

    def __init__(self, length: int, axis: int) -> None:
        super().__init__()
        self.axis = axis
        self.first, self.second = nn.Linear(length, length), nn.Linear(length, length)

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.first(x.transpose(self.axis, 3)).relu().mean((1, 2), keepdim=True)
        return self.second(hidden).sigmoid().transpose(self.axis, 3)


class BranchAttention(nn.Module):
    """Equations 5 and 6: X' = α X Wh Ww + β X Ta + γ X Fa, with (α, β, γ) = softmax(`shares`)."""

    def __init__(self, channels: int, side: int) -> None:
        super().__init__()
        self.coordinate = CoordinateAttention(channels)
        self.frequency, self.temporal = AxisAttention(side, 2), AxisAttention(side, 3)
        self.shares = nn.Parameter(torch.zeros(3))

    def forward(self, x: Tensor) -> Tensor:
        alpha, beta, gamma = self.shares.softmax(0)
        wh, ww = self.coordinate(x)
        return x * (alpha * wh * ww + (beta * self.temporal(x) + gamma * self.frequency(x)))


class Fusion(nn.Module):
    """Figure 2's last step. Each X' is pooled and softmaxed, and weights the other's channels.

    The two results are added and pass a sigmoid, which gives one gate for each place.
    """

    def forward(self, one: Tensor, other: Tensor) -> Tensor:
        def ask(query: Tensor, maps: Tensor) -> Tensor:
            return query.mean((2, 3)).softmax(1)[:, None] @ maps.flatten(2)

        return (ask(one, other) + ask(other, one)).sigmoid().unflatten(2, one.shape[2:])


class SymmetricFusionAttention(nn.Module):
    """Figure 2: scales every branch's maps by a shared gate, in each of G channel `groups`.

    A lone branch, as in the ablation, is fused with itself.
    """

    def __init__(self, channels: int, side: int, groups: int, branches: int = 2) -> None:
        super().__init__()
        self.groups, self.fusion = groups, Fusion()
        self.branches = nn.ModuleList(
            BranchAttention(channels // groups, side) for _ in range(branches)
        )

    def forward(self, maps: list[Tensor]) -> list[Tensor]:
        grouped = [x.reshape(len(x) * self.groups, -1, *x.shape[2:]) for x in maps]
        weighted = [attend(x) for attend, x in zip(self.branches, grouped, strict=True)]
        gate = self.fusion(weighted[0], weighted[-1])
        return [(x * gate).reshape(maps[0].shape) for x in grouped]
