"""How close an output is to its target, and how much information arrived."""

import numpy as np
import pandas as pd
from scipy.stats import entropy
from skimage.metrics import mean_squared_error, peak_signal_noise_ratio, structural_similarity
from sklearn.metrics import pairwise_distances_argmin

from secondlook._support.cache import cached

MEASURES = ["ssim", "mse", "psnr"]


@cached
def quality(outputs: np.ndarray, targets: np.ndarray) -> pd.DataFrame:
    """A row for each pair, from scikit-image, on pixels from 0 to 1.

    SSIM has its default 7x7 uniform window, and is the mean over the three colours.
    """
    rows: list[tuple[float, ...]] = []
    for output, target in zip(outputs / 255, targets / 255, strict=True):
        ssim = structural_similarity(target, output, data_range=1, channel_axis=-1)
        with np.errstate(divide="ignore"):  # an exact copy has an infinite PSNR
            psnr = peak_signal_noise_ratio(target, output, data_range=1)
        rows.append((len(rows) + 1, ssim, mean_squared_error(target, output), psnr))
    return pd.DataFrame(rows, columns=["image_set", *MEASURES])


def nearest(images: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """For each image, the row of the candidate that is closest to it, pixel by pixel."""
    flat = (part.reshape(len(part), -1).astype(np.float32) for part in (images, candidates))
    return pairwise_distances_argmin(*flat)


def bits_per_symbol(choices: int, error: float) -> float:
    """What one of `choices` equally likely symbols carries at least, if this share arrive wrong.

    This is Fano's bound. For 2 choices it is the capacity of a channel that flips bits.
    """
    if error >= 1 - 1 / choices:
        return 0.0
    return float(
        np.log2(choices) - entropy([error, 1 - error], base=2) - error * np.log2(choices - 1)
    )
