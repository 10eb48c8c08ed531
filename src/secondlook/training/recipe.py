"""A method that `secondlook train` can fit to a user's images."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from secondlook.data.loading import MOST_IN_MEMORY
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split
from secondlook.training.hardware import Hardware

Features = list[np.ndarray]  # each has a row for every image
Weights = dict[str, np.ndarray]


class Recipe(ABC):
    """Features from frozen backbones, and a small model that is fitted to them."""

    size: ClassVar[int]  # images are squeezed to this side as they are read
    most_images: ClassVar[int] = MOST_IN_MEMORY
    backbones: ClassVar[tuple[tuple[str, int, tuple[int, ...]], ...]]  # timm name, size, layers

    @abstractmethod
    def look_alikes(self, images: np.ndarray) -> np.ndarray:
        """The study's own rule for twins: a group number for each RGB image."""

    @abstractmethod
    def features(self, images: np.ndarray, backbones: list[Backbone]) -> Features:
        """The features of 8-bit (images, size, size, 3). Nothing is fitted here."""

    def training_features(
        self, images: np.ndarray, backbones: list[Backbone], seed: int
    ) -> Features | None:
        """Those of augmented copies, if the method learns from them and not from the originals."""
        return None

    def other_views(self, images: np.ndarray, seed: int) -> list[np.ndarray]:
        """Altered copies, each shaped like `images`, that the model should find familiar too."""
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
        """Log-probabilities, as (images, classes), give or take a constant for each image."""

    def decide(self, probabilities: np.ndarray, classes: tuple[str, ...]) -> np.ndarray:
        """The number of each image's class."""
        return probabilities.argmax(1)
