"""Generated dot patterns that let the chapter run where the real cloth cannot be had."""

import cv2
import numpy as np

from secondlook.data.imageset import ImageSet
from secondlook.data.loading import generated_set

CROPS = 4
INDIGO, CREAM, OCHRE = (32, 32, 58), (244, 228, 204), (206, 130, 62)


def stand_in(count: int, size: int) -> ImageSet:
    """Always the same images. Like the real set, it has one motif whose crops are identical."""
    motifs = count // CROPS
    labels = np.repeat(np.arange(motifs), CROPS)
    places = [(motif, crop) for motif in range(motifs) for crop in range(CROPS)]
    last = motifs - 1
    images = np.stack([_draw(motif, 0 if motif == last else crop, size) for motif, crop in places])
    classes = tuple(f"Pattern {motif + 1}" for motif in range(motifs))
    files = [f"{motif + 1} {classes[motif]} {crop + 1}.png" for motif, crop in places]
    return generated_set(images, labels, classes, files)


def _draw(motif: int, crop: int, size: int) -> np.ndarray:
    """Dots on a grid with the symmetry of a square: the motif places them, the hand wobbles."""
    design, hand = np.random.default_rng([motif]), np.random.default_rng([motif, crop + 1])
    half = int(design.integers(8, 15))
    corner = np.triu(design.choice(3, (half, half), p=design.dirichlet([14, 6, 3])))
    corner += np.triu(corner, 1).T
    grid = np.pad(corner, (0, half), mode="symmetric")
    step, radius = size / len(grid), design.uniform(0.3, 0.55)
    image = np.full((size, size, 3), INDIGO, np.uint8)
    for row, column in np.argwhere(grid):
        x, y = (np.array([column, row]) + 0.5 + hand.normal(0, 0.15, 2)) * step
        colour = CREAM if grid[row, column] == 1 else OCHRE
        dot = round(step * radius * hand.uniform(0.85, 1.15))
        cv2.circle(image, (round(x), round(y)), dot, colour, -1, cv2.LINE_AA)
    weave = hand.normal(0, 5, (size, size, 1))
    return np.clip(image + weave, 0, 255).astype(np.uint8)
