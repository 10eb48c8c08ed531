"""Temperature scaling: one number that makes a model as confident as it is right."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax


def temperature(scores: np.ndarray, labels: np.ndarray) -> float:
    """The divisor of held-out scores that makes their probabilities fit the labels best.

    One pretended mistake, as in Laplace's rule, keeps a flawless small set from certainty.
    """
    doubt, classes = 1 / (len(labels) + 2), scores.shape[1]
    targets = np.where(np.eye(classes, dtype=bool)[labels], 1 - doubt, doubt / (classes - 1))

    def loss(logarithm: float) -> float:
        return -(targets * log_softmax(scores / np.exp(logarithm), 1)).sum()

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 12)).x))
