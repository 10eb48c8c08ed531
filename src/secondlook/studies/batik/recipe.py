"""The batik chapter's best method, for `secondlook train`: it suits textures, and few images."""

import numpy as np

from secondlook.evaluation.thumbnails import similar_thumbnails
from secondlook.studies.batik import classifier, photos
from secondlook.studies.batik.features import describe_copies, random_stream
from secondlook.studies.batik.settings import BACKBONES, DINO
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split
from secondlook.training.features import extract
from secondlook.training.hardware import Hardware
from secondlook.training.kernel import for_every_class
from secondlook.training.recipe import Features, Recipe, Weights

# A large set has variety of its own, so each of its images is photographed less often.
PHOTOS_IN_ALL, PHOTOS_OF_AN_IMAGE = 8000, (4, 32)
OTHER_VIEWS = 2


class Textures(Recipe):
    size = photos.PHOTO_SIZE
    backbones = ((DINO, *BACKBONES[DINO][1:]),)

    def look_alikes(self, images: np.ndarray) -> np.ndarray:
        return similar_thumbnails(images)

    def features(self, images: np.ndarray, backbones: list[Backbone]) -> Features:
        return [extract(backbones[0], images).values]

    def training_features(
        self, images: np.ndarray, backbones: list[Backbone], seed: int
    ) -> Features:
        count = int(np.clip(PHOTOS_IN_ALL // len(images), *PHOTOS_OF_AN_IMAGE))
        return [describe_copies(images, photos.TRAINING_CAMERA, count, backbones[0], seed, "train")]

    def other_views(self, images: np.ndarray, seed: int) -> list[np.ndarray]:
        """Without these, the model would refuse the very photographs that it was trained for."""
        random = random_stream(seed, "familiar")
        return [
            np.stack([photos.TRAINING_CAMERA(image, random) for image in images])
            for _ in range(OTHER_VIEWS)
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
        scaler, discriminant = classifier.fit_discriminant(features[0][rows], labels[rows])
        slopes, offsets = for_every_class(discriminant)
        slopes = slopes / scaler.scale_
        return {"slopes": slopes, "offsets": offsets - slopes @ scaler.mean_}

    def scores(self, weights: Weights, features: Features) -> np.ndarray:
        return features[0] @ weights["slopes"].T + weights["offsets"]
