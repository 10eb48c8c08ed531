"""Which of the lesions that experts outlined still stand out after each step of the pipeline."""

from collections.abc import Mapping

import cv2
import numpy as np
import pandas as pd
from scipy import ndimage
from scipy.stats import median_abs_deviation

from secondlook.data.images import resize, to_grey
from secondlook.evaluation.metrics import share
from secondlook.evaluation.predictions import where
from secondlook.runs.experiments.results import KEYS
from secondlook.studies.retina import fundus
from secondlook.studies.retina.esrgan import Upscaler, there_and_back
from secondlook.studies.retina.idrid import Segmented
from secondlook.studies.retina.preprocess import clahe

PHOTOGRAPH, SHRUNK, SIZE = "photograph", "224 px", 224
ABOUT = ["file", "kind", "is_control"]
# The surround lies this many pixels from a lesion, which is one to three after shrinking.
NEAREST, FURTHEST = 5, 15
TRIES, FALSE_ALARMS = 20, 0.05
ROUNDING = 0.5  # grey levels: no surround counts as smoother than this


def stages(
    image: np.ndarray, clip_limit: float, upscalers: Mapping[str, Upscaler]
) -> dict[str, np.ndarray]:
    """The grey photograph after each step, enlarged again so that its masks fit."""
    grey = to_grey(image)
    small = resize(grey, SIZE)[None]
    steps = {SHRUNK: small, "CLAHE": clahe(small, clip_limit)}
    for name, upscaler in upscalers.items():
        steps[f"Real-ESRGAN, {name}"] = there_and_back(steps["CLAHE"], upscaler).values
    return {PHOTOGRAPH: grey} | {
        name: cv2.resize(own[0], grey.shape[::-1], interpolation=cv2.INTER_CUBIC)
        for name, own in steps.items()
    }


def contrast(greys: np.ndarray, lesion: np.ndarray, surround: np.ndarray) -> np.ndarray:
    """In each image: how much brighter the lesion is than its surround, in units of its noise."""
    around = greys[:, surround].astype(float)
    noise = median_abs_deviation(around, 1, scale="normal").clip(ROUNDING)
    return (greys[:, lesion].mean(1) - np.median(around, 1)) / noise


def contrasts(eye: Segmented, versions: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """A row for each lesion, with its `contrast` at each stage. Dark kinds have the sign turned.

    Each outline is also laid on healthy retina, which gives a row that `is_control`.
    """
    greys, random = np.stack(list(versions.values())), np.random.default_rng(0)
    retina = ndimage.minimum_filter(fundus.mask(eye.image), 2 * NEAREST + 1)
    healthy, rows = retina & ~np.any(list(eye.masks.values()), 0), []
    for kind, mask in eye.masks.items():
        sign = 1 if "exudates" in kind else -1
        numbers, _ = ndimage.label(mask, np.ones((3, 3)))
        for number, box in enumerate(ndimage.find_objects(numbers), 1):
            window = tuple(slice(max(own.start - FURTHEST, 0), own.stop + FURTHEST) for own in box)
            lesion = numbers[window] == number
            distance = ndimage.distance_transform_edt(~lesion)
            ring = (distance >= NEAREST) & (distance <= FURTHEST)
            for is_control, place in ((False, window), (True, _elsewhere(lesion, healthy, random))):
                if place and (surround := ring & healthy[place]).any():
                    values = sign * contrast(greys[:, *place], lesion, surround)
                    rows.append((eye.file, kind, is_control, *values.round(2)))
    return pd.DataFrame(rows, columns=[*ABOUT, *versions])


def visibility(measured: pd.DataFrame) -> pd.DataFrame:
    """The percent of each kind that is `visible` at each stage, with the eyes as clusters.

    `kept` is the same, among those that were visible in the photograph.
    """
    rows, stages = [], measured.columns.drop([*ABOUT, *KEYS])
    for kind, part in measured.groupby("kind", sort=False):
        controls, real = (where(part, is_control=own) for own in (True, False))
        visible = real[stages] > controls[stages].quantile(1 - FALSE_ALARMS)
        for stage in stages:
            percent = share(visible[stage], real.assign(group=real.index, cluster=real["file"]))
            kept = 100 * visible.loc[visible[PHOTOGRAPH], stage].mean()
            rows.append((kind, stage, len(real), *percent, kept))
    return pd.DataFrame(
        rows, columns=["kind", "stage", "lesions", "visible", "low", "high", "kept"]
    )


def _elsewhere(
    lesion: np.ndarray, healthy: np.ndarray, random: np.random.Generator
) -> tuple[slice, ...]:
    """A window in which the outline covers only healthy retina. Empty if none is found."""
    for corner in random.integers(np.subtract(healthy.shape, lesion.shape) + 1, size=(TRIES, 2)):
        window = tuple(map(slice, corner, corner + lesion.shape))
        if healthy[window][lesion].all():
            return window
    return ()
