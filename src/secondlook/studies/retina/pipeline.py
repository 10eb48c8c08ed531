"""The paper's own pipeline, for `secondlook train --recipe efficientnet`."""

from dataclasses import replace

import numpy as np

from secondlook.data.images import resize_all, to_grey
from secondlook.studies.retina import dataset, esrgan, twins, weights
from secondlook.studies.retina.preprocess import Pool, clahe
from secondlook.studies.retina.settings import B0
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split
from secondlook.training.finetuning import FineTuned, fine_tune
from secondlook.training.hardware import Hardware
from secondlook.training.heads import BATCH, enough_epochs
from secondlook.training.loop import with_weights
from secondlook.training.recipe import Features, Recipe, Weights
from secondlook.training.schedules import Cosine

# Saved models depend on these, so they do not follow the chapter's settings.
CLIP_LIMIT, ESRGAN = 8, "compact"
EPOCHS, RATE, WARM_UP = 4, 1e-3, 0.05


class PapersPipeline(Recipe):
    """Grey, CLAHE, Real-ESRGAN and back, balancing with copies, and a fine-tuned EfficientNet.

    To suit a laptop, the network is B0, and each image is enhanced once, before it is copied.
    """

    size = dataset.SIZE
    backbones = ((B0, dataset.SIZE, ()),)

    def look_alikes(self, images: np.ndarray) -> np.ndarray:
        return twins.same_eye_groups(images)

    def features(self, images: np.ndarray, backbones: list[Backbone]) -> Features:
        (backbone,) = backbones
        upscaler = weights.load(ESRGAN, None, backbone.hardware)
        equalised = clahe(resize_all(to_grey(images), backbone.size), CLIP_LIMIT)
        return [esrgan.there_and_back(equalised, upscaler).values]

    def fit(
        self,
        features: Features,
        labels: np.ndarray,
        groups: np.ndarray,
        split: Split,
        seed: int,
        hardware: Hardware,
    ) -> Weights:
        (images,), ((name, size, _),) = features, self.backbones
        pool = Pool.balanced(labels[split.train], seed)
        inputs = np.vstack([pool.draw(images[split.train]), images[split.validation]])
        known = np.append(labels[split.train][pool.sources], labels[split.validation])
        train, validation = np.split(np.arange(len(known)), [len(pool.sources)])
        cosine = Cosine.over(len(train), enough_epochs(EPOCHS, len(train)), BATCH, RATE, WARM_UP)
        backbone = Backbone.pretrained(name, size, hardware, "as pretrained")
        rows, schedule = Split(train, validation, validation), replace(cosine, keeps_last=True)
        return fine_tune(backbone, 0, inputs, known, rows, schedule, seed).weights

    def scores(self, weights: Weights, features: Features) -> np.ndarray:
        (images,), ((name, size, _),) = features, self.backbones
        classes = len(weights["head.6.bias"])
        network = FineTuned(Backbone(name, size, Hardware()), 0, images.shape[1:], classes)
        return np.log(with_weights(network, weights).probabilities(images).clip(1e-12))
