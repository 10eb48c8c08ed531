"""Two tests of whether a model uses the tumour: blank it out, and see where attention peaks."""

import cv2
import numpy as np
import pandas as pd

from secondlook.data.images import resize
from secondlook.studies.brain.origins import BACKGROUND

AS_IT_IS, TUMOUR_BLANKED, OTHER_BLANKED = VERSIONS = "as it is", "tumour blanked", "control blanked"
TRIES = 100


def has_box(boxes: np.ndarray) -> np.ndarray:
    return ~np.isnan(boxes[:, 0])


def box_masks(boxes: np.ndarray, side: int) -> np.ndarray:
    """(images, side, side): true for the pixels whose centre is in the box. NaN gives none."""
    centres = (np.arange(side) + 0.5) / side
    x, y, width, height = boxes.T[:, :, None]
    return (abs(centres - y) <= height / 2)[:, :, None] & (abs(centres - x) <= width / 2)[:, None]


def head_mask(grey: np.ndarray) -> np.ndarray:
    """True within the outline of all that is not background."""
    mask = np.zeros_like(grey)
    if (points := cv2.findNonZero((grey > BACKGROUND).astype(np.uint8))) is None:
        return mask == 0
    return cv2.fillConvexPoly(mask, cv2.convexHull(points), (1,)) > 0


def control_boxes(grey: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Boxes of the same sizes, at random places in the head that are clear of the tumour."""
    controls = boxes.copy()
    for image, box, control in zip(grey, boxes, controls, strict=True):
        # Seeded by the box, so that a slice has one control whichever model or fold asks.
        random = np.random.default_rng((1000 * box).round().astype(int))
        places = (random.choice(np.argwhere(head_mask(image)), TRIES)[:, ::-1] + 0.5) / len(image)
        apart = (abs(places - box[:2]) / box[2:]).max(1)  # in box sizes; from 1, they do not touch
        control[:2] = places[np.minimum(apart, 1).argmax()]
    return controls


def blanked(grey: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Each box filled with the median grey of its head."""
    fills = np.array([np.median(image[head_mask(image)]) for image in grey], np.uint8)
    return np.where(box_masks(boxes, grey.shape[1]), fills[:, None, None], grey)


def blanked_versions(grey: np.ndarray, boxes: np.ndarray) -> dict[str, np.ndarray]:
    controls = control_boxes(grey, boxes)
    return {TUMOUR_BLANKED: blanked(grey, boxes), OTHER_BLANKED: blanked(grey, controls)}


def pointing_test(attention: np.ndarray, grey: np.ndarray, masks: np.ndarray) -> pd.DataFrame:
    """How the `attention` maps, of any size, lie within the head and on the tumour's `masks`.

    `hit` is whether the peak is on the tumour, and `chance` how likely that is by luck. `inside`
    and `outside` are the mean attention on the tumour and on the rest of the head.
    """
    rows = []
    for small, image, mask in zip(attention, grey, masks, strict=True):
        weights, head = resize(small.astype(np.float32), len(image)), head_mask(image) | mask
        hit, rest = mask[head][weights[head].argmax()], head & ~mask
        rows.append((hit, mask.sum() / head.sum(), weights[mask].mean(), weights[rest].mean()))
    return pd.DataFrame(rows, columns=["hit", "chance", "inside", "outside"])
