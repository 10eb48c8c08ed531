"""What is particular to our grader, beside its kernel model and its attention model."""

import numpy as np

from secondlook.studies.retina.grades import SQUARED_GAPS

RIDGE, DISTANCE_WEIGHT = 0.2, 0.3
# We chose the networks and the models' constants on this many images, the first by id.
DESIGN_IMAGES = 1792


def decide(probabilities: np.ndarray) -> np.ndarray:
    """The grade with the lowest expected cost. A mistake costs 1, and more if it is far off."""
    costs = (SQUARED_GAPS > 0) + DISTANCE_WEIGHT * SQUARED_GAPS
    return (probabilities @ costs).argmin(1)
