"""One twin laid over the other, for a person to check."""

import cv2
import numpy as np

from secondlook.evaluation.copies.alignment import match, refine, scaling, warp
from secondlook.evaluation.copies.comparison import compare
from secondlook.evaluation.copies.keypoints import keypoints_of
from secondlook.evaluation.copies.pictures import picture_of
from secondlook.evaluation.copies.signatures import (
    COPY_CORRELATION,
    lookalikes,
    signature,
    transform_of,
)


def line_up(one_rgb: np.ndarray, other_rgb: np.ndarray) -> np.ndarray | None:
    """The other image warped onto the one: in its shape, and black where the other ends.

    None if they cannot be lined up. Images that line up need not be copies.
    """
    if np.array_equal(one_rgb, other_rgb):
        return other_rgb.copy()
    one, other = picture_of(one_rgb), picture_of(other_rgb)
    guesses = match(keypoints_of(one), keypoints_of(other))
    signatures = np.stack([signature(one_rgb), signature(other_rgb)])
    pairs = lookalikes(signatures, np.array([0]), np.arange(2), 0.5)
    guesses += [transform_of(pair.view, one.shape, other.shape) for pair in pairs]

    transforms = [refine(one, other, guess) for guess in guesses]
    scores = [compare(one, other, transform).score for transform in transforms]
    if pairs and pairs[0].correlation > COPY_CORRELATION:
        transform = guesses[-1]
    elif max(scores, default=0) > 0.5:
        transform = transforms[np.argmax(scores)]
    else:
        return None
    transform = (
        scaling(other.shape, other_rgb.shape) @ transform @ scaling(one_rgb.shape, one.shape)
    )
    return warp(other_rgb, transform, one_rgb.shape, cv2.BORDER_CONSTANT)
