"""A simple steganalyst: a logistic regression on how neighbouring pixels differ."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from secondlook._support.cache import cached
from secondlook.evaluation.predictions import make_predictions

TILES, LARGEST_STEP = 2, 6


def fine_texture(tile: np.ndarray) -> np.ndarray:
    """Histograms of second differences along both axes, in green and in two colour differences."""
    red, green, blue = tile.astype(int).transpose(2, 0, 1)
    counts = [
        np.bincount(
            np.abs(np.diff(plane, 2, axis)).clip(max=LARGEST_STEP).ravel(),
            minlength=LARGEST_STEP + 1,
        )
        for plane in (green, red - green, blue - green)
        for axis in (0, 1)
    ]
    return np.sqrt(np.concatenate(counts) / green.size)


@cached
def detect(one_kind: np.ndarray, other_kind: np.ndarray) -> pd.DataFrame:
    """A prediction for each image. The two kinds are versions of the same pictures, in order.

    Each picture's two versions are judged by a detector that has seen neither.
    """
    images, count = np.concatenate([one_kind, other_kind]), len(one_kind)
    kinds, pictures = np.repeat([0, 1], count), np.tile(np.arange(count), 2)
    textures = [
        fine_texture(tile)
        for image in images
        for strip in np.array_split(image, TILES)
        for tile in np.array_split(strip, TILES, axis=1)
    ]
    by_tile = cross_val_predict(
        make_pipeline(StandardScaler(), LogisticRegression(max_iter=500)),
        np.array(textures),
        kinds.repeat(TILES**2),
        groups=pictures.repeat(TILES**2),
        cv=LeaveOneGroupOut(),
        method="predict_proba",
    )
    by_image = by_tile.reshape(len(images), -1, 2).mean(1)
    return make_predictions(np.arange(len(images)), kinds, pictures, by_image)
