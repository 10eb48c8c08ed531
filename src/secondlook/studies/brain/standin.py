"""Generated pictures of a head with a bright patch, for when the real images cannot be had."""

from dataclasses import replace

import cv2
import numpy as np

from secondlook.data.images import resize
from secondlook.data.imageset import ImageSet
from secondlook.data.loading import generated_set

SIZE, CLASSES = 224, ("glioma", "meningioma", "no tumour", "pituitary")


def stand_in(count: int, size: int) -> ImageSet:
    """Like the real set, it copies some test images from training, one under another label."""
    labels = np.arange(count) % len(CLASSES)
    tested = np.arange(count) >= count - count // 4
    sources = np.arange(count)
    copies = np.flatnonzero(tested)[: count // 8]
    sources[copies] = copies - copies[0] // len(CLASSES) * len(CLASSES)
    sources[copies[0]] += 1
    grey = np.stack([resize(_slice(int(labels[row]), int(row)), size) for row in sources])
    odd = (labels == CLASSES.index("no tumour")) | (tested & (sources == np.arange(count)))
    data = generated_set(np.repeat(grey[..., None], 3, 3), labels, CLASSES)
    return replace(data, in_test_folder=tested, sizes=np.where(odd[:, None], [236, 260], 512))


def _slice(label: int, seed: int) -> np.ndarray:
    random, middle = np.random.default_rng(seed), np.array([SIZE // 2, SIZE // 2])
    folds = cv2.resize(random.normal(95, 45, (14, 14)), (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)
    head, radii = np.zeros((SIZE, SIZE)), random.integers([68, 85], [92, 106])
    cv2.ellipse(head, middle.tolist(), radii.tolist(), 0, 0, 360, (1,), -1)
    image, angle = head * folds, random.uniform(0, 2 * np.pi)
    cv2.ellipse(image, middle.tolist(), radii.tolist(), 0, 0, 360, (190,), 4)
    # How far out the patch lies, its radius, and the width of its ring (-1 fills it).
    patches = {"glioma": (0.45, 18, 5), "meningioma": (0.8, 17, -1), "pituitary": (0.05, 10, -1)}
    if patch := patches.get(CLASSES[label]):
        place = middle + patch[0] * radii * [np.cos(angle), np.sin(angle)]
        cv2.circle(image, place.astype(int).tolist(), patch[1], (240,), patch[2])
    return cv2.GaussianBlur(image, (0, 0), 1.2).clip(0, 255).astype(np.uint8)
