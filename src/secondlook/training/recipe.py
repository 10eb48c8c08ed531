"""What a study provides, as `RECIPE` in its `recipe.py`, so that its best method can be trained."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from secondlook.evaluation.twins import twin_groups
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split
from secondlook.training.hardware import Hardware

Features = list[np.ndarray]  # each has a row for every image
Weights = dict[str, np.ndarray]


class Recipe(ABC):
    size: ClassVar[int]  # images are squeezed to this side as they are read
    networks: ClassVar[tuple[tuple[str, int, tuple[int, ...]], ...]]  # timm name, size, layers

    def look_alikes(self, images: np.ndarray, grey: np.ndarray) -> np.ndarray:
        """The chapter's groups of twins."""
        return twin_groups(grey)

    @abstractmethod
    def describe(self, images: np.ndarray, networks: list[Backbone]) -> Features:
        """What the frozen networks make of each image. Nothing is fitted here."""

    def describe_copies(self, images: np.ndarray, networks: list[Backbone], seed: int) -> Features:
        """The same for altered copies, if the method learns from those and not the originals."""
        return []

    @abstractmethod
    def fit(
        self,
        features: Features,
        labels: np.ndarray,
        groups: np.ndarray,
        split: Split,
        seed: int,
        hardware: Hardware,
    ) -> Weights:
        """Learn from the split's training and validation rows."""

    @abstractmethod
    def scores(self, weights: Weights, features: Features) -> np.ndarray:
        """For each image and class, a log-probability, give or take a constant for the image."""

    def decide(self, probabilities: np.ndarray, classes: tuple[str, ...]) -> np.ndarray:
        return probabilities.argmax(1)
