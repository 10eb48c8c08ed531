"""For `secondlook train`: attention over patches that know their place, and the paper's SSDHR."""

from functools import partial

import numpy as np

from secondlook.data.images import to_grey
from secondlook.evaluation.thumbnails import similar_thumbnails
from secondlook.studies.brain import dataset, training
from secondlook.studies.brain.settings import DINOV2
from secondlook.studies.brain.ssdhr import SSDHR, Design
from secondlook.training import heads
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split
from secondlook.training.features import extract, patch_tokens
from secondlook.training.hardware import Hardware
from secondlook.training.loop import with_weights
from secondlook.training.recipe import Features, Recipe, Weights

HEAD_EPOCHS, HEAD_RATE, SMOOTHING = 10, 3e-3, 0.1


class Scans(Recipe):
    """The chapter's best method, less what needs tumour boxes or suits only heads."""

    size = dataset.SIZE
    backbones = ((DINOV2["small"], 224, (7, 11)),)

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
        (patches,), epochs = features, heads.enough_epochs(HEAD_EPOCHS, len(split.train))
        head = partial(heads.PatchAttention, places=patches.shape[1], label_smoothing=SMOOTHING)
        trained = heads.train_head(head, patches, labels, split, epochs, seed, hardware, HEAD_RATE)
        return trained.weights

    def scores(self, weights: Weights, features: Features) -> np.ndarray:
        return np.log(heads.attend(weights, features[0]).clip(1e-12))


class PapersNetwork(Recipe):
    """SSDHR from scratch, on grey images. Its one-class centre is that of all the classes."""

    size = dataset.SIZE
    backbones = ()
    # Saved models are rebuilt from this, so it does not follow the chapter's settings.
    design, epochs = Design(size=128, width=16), 40

    def look_alikes(self, images: np.ndarray) -> np.ndarray:
        return similar_thumbnails(images)

    def features(self, images: np.ndarray, backbones: list[Backbone]) -> Features:
        return [training.standardised(to_grey(images), self.design.size).numpy()]

    def fit(
        self,
        features: Features,
        labels: np.ndarray,
        groups: np.ndarray,
        split: Split,
        seed: int,
        hardware: Hardware,
    ) -> Weights:
        build = partial(SSDHR, self.design, int(labels.max()) + 1)
        epochs = heads.enough_epochs(self.epochs, len(split.train))
        return training.train(build, features[0], labels, split, epochs, seed, hardware).weights

    def scores(self, weights: Weights, features: Features) -> np.ndarray:
        network = with_weights(SSDHR(self.design, len(weights["classify.centres"])), weights)
        return np.log(network.probabilities(features[0]).clip(1e-12))
