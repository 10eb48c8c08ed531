"""Clues to where an image came from, which have nothing to do with its tumour."""

from collections.abc import Callable

import cv2
import numpy as np
import pandas as pd
from skimage.exposure import match_histograms

from secondlook.data.images import resize

BACKGROUND, SCANNER_SIZE = 25, 512


def head(grey: np.ndarray) -> np.ndarray:
    """The smallest box around everything that is not background."""
    left, top, width, height = cv2.boundingRect((grey > BACKGROUND).astype(np.uint8))
    return grey[top : top + height, left : left + width] if width else grey


def clues(grey: np.ndarray) -> pd.DataFrame:
    """For each grey image, the percent of its frame that the head fills, and its brightness."""
    heads = [head(image) for image in grey]
    filled = [100 * own.size / grey[0].size for own in heads]
    return pd.DataFrame({"filled": filled, "brightness": [own.mean() for own in heads]}).round(1)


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
        versions[name], combined = (
            np.stack([*map(change, v, models, strict=True)]) for v in (grey, combined)
        )
    return versions | {"all three": combined}


def restyling_test(
    predict: Callable[[np.ndarray], np.ndarray],
    grey: np.ndarray,
    files: pd.DataFrame,
    validation: np.ndarray,
) -> dict[str, pd.DataFrame]:
    """The table `restyled`: what familiar images are called once they look like the unseen ones.

    It takes the commonest class of the unseen images, and that class's `validation` rows.
    """
    labels, unseen = files["number"].to_numpy(), files["no_look_alike"].to_numpy()
    label = np.bincount(labels[unseen], minlength=1).argmax()
    familiar = validation[labels[validation] == label]
    if not unseen.any() or not len(familiar):
        return {}
    versions = restyled(grey[familiar], like=grey[unseen & (labels == label)])
    parts = [
        pd.DataFrame(
            {"images": f"familiar, {name}", "number": label, "called": predict(own).argmax(1)}
        )
        for name, own in versions.items()
    ]
    return {"restyled": pd.concat(parts)}
