"""SSDHR's losses on its features: the paper's equations 7 to 9 and 12 to 14."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, one_hot

CENTRE_RATE = 0.5
# With two classes the formulas give s = 0, from which nothing is learned. Four never come near.
LOWEST_SCALE = 0.5


class CentreLoss(nn.Module):
    """Equation 7: ½ Σ ‖x − c(y)‖². With one class, it is the one-class loss of equation 8.

    After each training batch, a centre c with n samples moves by `CENTRE_RATE` Σ (x − c) / (1 + n).
    Only the samples that are `counted` move it; by default, all.
    """

    centres: Tensor

    def __init__(self, classes: int, width: int) -> None:
        super().__init__()
        self.register_buffer("centres", torch.zeros(classes, width))

    def forward(self, x: Tensor, y: Tensor, counted: Tensor | None = None) -> Tensor:
        offsets = x.float() - self.centres[y]
        if self.training:
            members = one_hot(y, len(self.centres))[:, :, None]  # (samples, classes, 1)
            if counted is not None:
                members = members.where(counted[:, None, None], 0)
            pulls = (members * offsets.detach()[:, None]).sum(0)
            self.centres += CENTRE_RATE * pulls / (1 + members.sum(0))
        return offsets.square().sum() / 2


class MixedCentreLoss(nn.Module):
    """Equation 9: λ1 times the centre loss, plus λ2 times the one-class centre loss.

    The latter pulls every sample towards the centre of the `normal` class or, with none, of all.
    """

    def __init__(
        self, classes: int, width: int, lambdas: tuple[float, float], normal: int | None = None
    ) -> None:
        super().__init__()
        self.each, self.one_class = CentreLoss(classes, width), CentreLoss(1, width)
        self.lambdas, self.normal = lambdas, normal

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        first, second = self.lambdas
        counted = None if self.normal is None else y == self.normal
        return first * self.each(x, y) + second * self.one_class(x, torch.zeros_like(y), counted)


class AdaCos(nn.Module):
    """Equations 12 to 14: the scores s cos θ, whose softmax is the probability of each class.

    θ is the angle from x to each of K learned `centres`. The `scale` s starts at √2 ln(K − 1).
    Given labels, it first becomes ln B / cos min(π/4, θmed). B is the batch's mean of
    Σ exp(s cos θ) over the wrong classes, and θmed the median angle to the true class.
    """

    scale: Tensor

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.centres = nn.Parameter(torch.randn(classes, width) / math.sqrt(width))
        first = max(math.sqrt(2) * math.log(classes - 1), LOWEST_SCALE)
        self.register_buffer("scale", torch.tensor(first))

    def forward(self, x: Tensor, y: Tensor | None = None) -> Tensor:
        with torch.autocast(x.device.type, enabled=False):  # bfloat16 blurs small angles
            cosines = normalize(x.float()) @ normalize(self.centres).T
        if y is not None and self.training:
            self.scale.copy_(self._adapted(cosines.detach(), y[:, None]))
        return self.scale * cosines

    def _adapted(self, cosines: Tensor, true: Tensor) -> Tensor:
        wrong = (self.scale * cosines).exp().scatter(1, true, 0).sum() / len(cosines)
        median = cosines.gather(1, true).clamp(-1, 1).acos().quantile(0.5)
        return (wrong.log() / median.clamp(max=math.pi / 4).cos()).clamp(min=LOWEST_SCALE)
