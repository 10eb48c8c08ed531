"""Muon (Jordan and others, 2024): momentum, with each update made nearly orthogonal.

PyTorch's own takes no convolutions, and always computes in bfloat16, which most laptops lack.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM, ROUNDS, POLYNOMIAL = 0.9, 5, (3.4445, -4.775, 2.0315)


class Muon(torch.optim.Optimizer):
    """For the weights of convolutions. The updates are orthogonalised in this `precision`."""

    def __init__(self, weights: Iterable[Tensor], rate: float, precision: torch.dtype) -> None:
        super().__init__(weights, {"lr": rate})
        self.precision = precision

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weights in group["params"]:
            mean = self.state[weights].setdefault("mean", torch.zeros_like(weights))
            ahead = weights.grad.lerp(mean.lerp_(weights.grad, 1 - MOMENTUM), MOMENTUM)
            rows = ahead.movedim(1, -1)  # the order in memory, so that nothing is copied
            update = orthogonalised(rows.flatten(1).to(self.precision))
            weights.sub_(update.reshape(rows.shape).movedim(-1, 1), alpha=group["lr"])


def orthogonalised(matrix: Tensor) -> Tensor:
    """With every singular value moved towards 1, by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = POLYNOMIAL
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    for _ in range(ROUNDS):
        square = matrix @ matrix.T
        matrix = matrix.addmm(square.addmm(square, square, beta=b, alpha=c), matrix, beta=a)
    return matrix
