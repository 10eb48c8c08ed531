"""The retina chapter's best method, for `secondlook train`: the slowest, for fine detail."""

import numpy as np

from secondlook.studies.retina import best, dataset, fundus, twins
from secondlook.studies.retina.grades import NUMBERS
from secondlook.studies.retina.settings import (
    KERNEL_BACKBONES,
    PATCH_BACKBONE,
    PATCH_LAYERS,
    Settings,
)
from secondlook.training import heads
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split
from secondlook.training.features import channel_statistics, extract, patch_tokens
from secondlook.training.hardware import Hardware
from secondlook.training.kernel import KernelModel
from secondlook.training.recipe import Features, Recipe, Weights

FULL = Settings.resolve({"profile": "full"})


class Retinas(Recipe):
    size = dataset.SIZE
    backbones = (
        *((name, *KERNEL_BACKBONES[name]) for name in FULL.experts),
        (PATCH_BACKBONE, FULL.attention_size, PATCH_LAYERS),
    )

    def look_alikes(self, images: np.ndarray) -> np.ndarray:
        return twins.same_eye_groups(images)

    def features(self, images: np.ndarray, backbones: list[Backbone]) -> Features:
        poolings = [channel_statistics for _ in backbones[:-1]] + [patch_tokens]
        return [
            extract(backbone, images, pooling, fundus.crop).values
            for backbone, pooling in zip(backbones, poolings, strict=True)
        ]

    def fit(
        self,
        features: Features,
        labels: np.ndarray,
        groups: np.ndarray,
        split: Split,
        seed: int,
        hardware: Hardware,
    ) -> Weights:
        rows = np.concatenate([split.train, split.validation])
        known = [part[rows] for part in features[:-1]]
        kernel = KernelModel.fit(known, labels[rows], groups[rows], best.RIDGE)
        epochs = heads.enough_epochs(FULL.attention_epochs, len(split.train))
        head = heads.train_head(
            heads.PatchAttention, features[-1], labels, split, epochs, seed, hardware
        )
        parts = {f"kernel.known.{number}": part for number, part in enumerate(known)}
        parts |= {"kernel.weights": kernel.weights, "kernel.offsets": kernel.offsets}
        return head.weights | parts

    def scores(self, weights: Weights, features: Features) -> np.ndarray:
        known = [weights[f"kernel.known.{number}"] for number in range(len(features) - 1)]
        kernel = KernelModel(known, weights["kernel.weights"], weights["kernel.offsets"])
        both = kernel.probabilities(features[:-1]) + heads.attend(weights, features[-1])
        return np.log(both.clip(1e-12) / 2)

    def decide(self, probabilities: np.ndarray, classes: tuple[str, ...]) -> np.ndarray:
        return best.decide(probabilities) if classes == NUMBERS else probabilities.argmax(1)
