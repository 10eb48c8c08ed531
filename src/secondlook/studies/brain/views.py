"""Views of a slice: cropped to the head, and restyled as another scanner or website might."""

import cv2
import numpy as np

from secondlook.data.images import resize
from secondlook.studies.brain.origins import BACKGROUND

LEVELS = np.arange(256)
ZOOM, STRETCH, SHIFT, TURN = (0.9, 1.3), 0.08, 0.05, np.radians(12)
SCRAMBLED = 0.25  # the share of restyled views whose greys change their order


def view(
    grey: np.ndarray, mask: np.ndarray, size: int, number: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The image and its tumour's mask, from 0 to 1, at `size` pixels.

    Views 0, 3 and 6 are only cropped, and the others restyled too. The odd ones are mirrored.
    """
    random = np.random.default_rng([number, seed]) if number % 3 else None
    moves = _moves(grey, size, random, is_mirrored=number % 2 == 1)
    image = cv2.warpAffine(grey, moves, (size, size), flags=cv2.INTER_CUBIC)
    if random:
        image = _other_sharpness(_other_tones(image, random), random)
    return image, cv2.warpAffine(mask.astype(np.float32), moves, (size, size))


def _moves(
    grey: np.ndarray, size: int, random: np.random.Generator | None, is_mirrored: bool
) -> np.ndarray:
    """The affine map that makes the head fill the frame."""
    # The median removes specks and thin borders.
    box = np.array(cv2.boundingRect((cv2.medianBlur(grey, 5) > BACKGROUND).astype(np.uint8)))
    corner, extent = (
        (box[:2], box[2:]) if min(box[2:]) > len(grey) // 4 else (0, np.full(2, len(grey)))
    )
    centre, scale, angle = corner + extent / 2, size / extent, 0.0
    if random:
        scale = scale * random.uniform(*ZOOM) * random.uniform(1 - STRETCH, 1 + STRETCH, 2)
        centre = centre + random.uniform(-SHIFT, SHIFT, 2) * extent
        angle = random.uniform(-TURN, TURN)
    if is_mirrored:
        scale[0] = -scale[0]
    linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * scale
    return np.column_stack([linear, size / 2 - linear @ centre])


def _other_tones(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    head = np.sort(image[image > BACKGROUND]) if image.max() > BACKGROUND else LEVELS
    if random.random() < SCRAMBLED:
        # Tissues that are dark in one kind of MRI are bright in another.
        knots = np.percentile(head, [25, 50, 75, 92, 99])
        curve = np.interp(LEVELS, [0, 15, *knots], [0, 0.03, *random.uniform(0.15, 1, len(knots))])
    else:
        white, gamma = (
            np.percentile(head, random.uniform(90, 100)),
            np.exp(random.uniform(-0.4, 0.6)),
        )
        equalised, share = np.searchsorted(head, LEVELS) / len(head), random.uniform(0, 0.7)
        curve = (1 - share) * (LEVELS / white).clip(0, 1) ** gamma + share * equalised
    return (255 * curve).astype(np.uint8)[image]


def _other_sharpness(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    coarse = resize(resize(image, int(len(image) * random.uniform(0.5, 1))), len(image))
    amount = random.uniform(0, 1)
    return cv2.addWeighted(coarse, 1 + amount, cv2.GaussianBlur(coarse, (0, 0), 1.5), -amount, 0)
