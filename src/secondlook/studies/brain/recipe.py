"""The brain chapter's best method, for `secondlook train`: for a small thing in its place."""

import numpy as np

from secondlook.evaluation.thumbnails import similar_thumbnails
from secondlook.studies.brain import best, dataset
from secondlook.studies.brain.settings import BEST_BACKBONE, Settings
from secondlook.training import heads
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split
from secondlook.training.features import extract, patch_tokens
from secondlook.training.hardware import Hardware
from secondlook.training.recipe import Features, Recipe, Weights

FULL = Settings.resolve({"profile": "full"})


class Scans(Recipe):
    size = dataset.SIZE
    backbones = ((BEST_BACKBONE, FULL.attention_size, best.LAYERS),)

    def look_alikes(self, images: np.ndarray) -> np.ndarray:
        return similar_thumbnails(images)

    def features(self, images: np.ndarray, backbones: list[Backbone]) -> Features:
        return [extract(backbones[0], images, patch_tokens).values]

    def fit(
        self,
        features: Features,
        labels: np.ndarray,
        groups: np.ndarray,
        split: Split,
        seed: int,
        hardware: Hardware,
    ) -> Weights:
        epochs = heads.enough_epochs(FULL.attention_epochs, len(split.train))
        return best.train(features[0], labels, split, epochs, seed, hardware).weights

    def scores(self, weights: Weights, features: Features) -> np.ndarray:
        return np.log(heads.attend(weights, features[0]).clip(1e-12))
