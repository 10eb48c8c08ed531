"""A learning rate that falls to zero as the training ends."""

import math
from dataclasses import dataclass
from typing import Self

from secondlook.training.loop import Schedule


@dataclass(frozen=True)
class Cosine(Schedule):
    steps: int = 1
    warm_up: float = 0  # the share of the steps over which the rate first rises

    @classmethod
    def over(cls, rows: int, epochs: int, batch: int, rate: float, warm_up: float = 0) -> Self:
        return cls(epochs, batch, rate, steps=epochs * math.ceil(rows / batch), warm_up=warm_up)

    def rate_at(self, step: int) -> float:
        rising = min(1, (step + 1) / (self.warm_up * self.steps + 1))
        return rising * self.learning_rate * (1 + math.cos(math.pi * step / self.steps)) / 2
