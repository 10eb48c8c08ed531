"""Generated pictures of a disc with vessels and spots, for when the real images cannot be had."""

import cv2
import numpy as np

from secondlook.data.images import resize
from secondlook.data.imageset import ImageSet
from secondlook.data.loading import generated_set
from secondlook.studies.retina.grades import GRADES, scaled_counts
from secondlook.studies.retina.published import table

SIDE, SPOTS_A_GRADE = 224, 6


def stand_in(count: int, size: int) -> ImageSet:
    """About `count` images, in the real set's proportions. A higher grade has more spots."""
    counts = scaled_counts(table(1)["images"].to_numpy(), count)
    grades = np.random.default_rng(0).permutation(np.repeat(np.arange(len(GRADES)), counts))
    images = np.stack([resize(_eye(int(grade), row), size) for row, grade in enumerate(grades)])
    # Like the real set, it has one picture under two grades.
    images[np.argmax(grades == 2)] = images[np.argmax(grades == 1)]
    return generated_set(images, grades, GRADES)


def _eye(grade: int, seed: int) -> np.ndarray:
    random, centre = np.random.default_rng(seed), (SIDE // 2, SIDE // 2)
    colour = random.uniform(0.7, 1.2) * np.array([170, 90, 45])
    image = np.full((SIDE, SIDE, 3), colour, np.float32)
    disc = np.array([random.choice([60, 164]), random.integers(95, 130)])
    for angle in random.uniform(0, 2 * np.pi, 12):
        headings = angle + random.normal(0, 0.2, 28).cumsum()
        path = disc + 6 * np.stack([np.cos(headings), np.sin(headings)], 1).cumsum(0)
        cv2.polylines(image, [path.astype(np.int32)], False, (0.7 * colour).tolist(), 1)
    cv2.circle(image, disc.tolist(), 13, (240, 190, 120), -1)
    for spot in random.integers(45, 180, (random.poisson(SPOTS_A_GRADE * grade**1.5), 2)):
        shade = random.choice([0.6, 1.4]) * colour
        cv2.circle(image, spot.tolist(), int(random.integers(1, 2 + grade)), shade.tolist(), -1)
    window = np.zeros((SIDE, SIDE), np.uint8)
    cv2.ellipse(window, centre, (int(random.choice([95, 110])), 110), 0, 0, 360, (1,), -1)
    grainy = cv2.GaussianBlur(image, (0, 0), 0.8) + random.normal(0, 1.5, (SIDE, SIDE, 1))
    return (grainy * window[..., None]).clip(0, 255).astype(np.uint8)
