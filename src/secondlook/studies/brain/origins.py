"""Clues to where an image came from, which have nothing to do with its tumour."""

from collections.abc import Callable

import cv2
import numpy as np
import pandas as pd
from skimage.exposure import match_histograms
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from secondlook.data.images import resize
from secondlook.evaluation.splits import shuffled_group_folds

BACKGROUND, SCANNER_SIZE = 25, 512


def head(grey: np.ndarray) -> np.ndarray:
    """The smallest box around everything that is not background."""
    left, top, width, height = cv2.boundingRect((grey > BACKGROUND).astype(np.uint8))
    return grey[top : top + height, left : left + width] if width else grey


def clues(grey: np.ndarray, sizes: np.ndarray) -> pd.DataFrame:
    """A row for each grey image. `sizes` holds each file's width and height."""
    return pd.DataFrame(
        {
            "512 × 512 (%)": 100.0 * (sizes == SCANNER_SIZE).all(1),
            "frame filled (%)": [100 * head(image).size / image.size for image in grey],
            "head's brightness": [head(image).mean() for image in grey],
        }
    )


def restyled(grey: np.ndarray, like: np.ndarray) -> dict[str, np.ndarray]:
    """The images as they are, changed in each of three ways towards those `like`, and in all."""
    side = grey.shape[1]

    def tones(image: np.ndarray, model: np.ndarray) -> np.ndarray:
        return match_histograms(image, model).astype(np.uint8)

    changes: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
        "cropped to the head": lambda image, _: resize(head(image), side),
        "at half the resolution": lambda image, _: resize(resize(image, side // 2), side),
        "with an unseen image's tones": tones,
    }
    models, versions, combined = like[np.arange(len(grey)) % len(like)], {"unchanged": grey}, grey
    for name, change in changes.items():
        versions[name], combined = (np.stack([*map(change, v, models)]) for v in (grey, combined))
    return versions | {"all three": combined}


def separability(features: np.ndarray, marked: np.ndarray, groups: np.ndarray) -> float:
    """The area under the ROC curve, in percent, of a linear model that finds the marked rows."""
    model = make_pipeline(StandardScaler(), RidgeClassifier(100))
    folds = shuffled_group_folds(marked, groups, 3, seed=0)
    scores = cross_val_predict(model, features, marked, cv=folds, method="decision_function")
    return 100 * roc_auc_score(marked, scores)
