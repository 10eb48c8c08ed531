"""How long a classifier trains, and its learning rate at each step."""

import math
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Schedule:
    """A rate that falls as it does with the `decay` of Keras's optimisers."""

    epochs: int
    batch_size: int
    learning_rate: float
    decay: float = 0
    patience: float = math.inf  # epochs without a better validation before stopping
    keeps_last: bool = False  # the last epoch, and not the one that validates best

    def rate_at(self, step: int) -> float:
        return self.learning_rate / (1 + self.decay * step)


@dataclass(frozen=True)
class Cosine(Schedule):
    """A rate that falls to zero along a cosine."""

    steps: int = 1
    warm_up: float = 0  # the share of the steps over which the rate first rises

    @classmethod
    def over(cls, rows: int, epochs: int, batch: int, rate: float, warm_up: float = 0) -> Self:
        return cls(epochs, batch, rate, steps=epochs * math.ceil(rows / batch), warm_up=warm_up)

    def rate_at(self, step: int) -> float:
        rising = min(1, (step + 1) / (self.warm_up * self.steps + 1))
        return rising * self.learning_rate * (1 + math.cos(math.pi * step / self.steps)) / 2
