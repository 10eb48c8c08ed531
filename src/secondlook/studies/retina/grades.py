"""The five grades of diabetic retinopathy."""

import numpy as np

GRADES = ("no DR", "mild", "moderate", "severe", "proliferative")
NUMBERS = ("0", "1", "2", "3", "4")  # as a label table names them
REFERABLE = GRADES.index("moderate")
SQUARED_GAPS = np.subtract.outer(range(len(GRADES)), range(len(GRADES))) ** 2
# One for each tenth of a split.
FEWEST_OF_A_GRADE = 10


def scaled_counts(counts: np.ndarray, total: int) -> np.ndarray:
    """About `total` images in the same proportions, with no grade too small to split."""
    return np.maximum(np.round(counts * total / counts.sum()).astype(int), FEWEST_OF_A_GRADE)
