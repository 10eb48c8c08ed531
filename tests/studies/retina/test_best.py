"""How our grader decides."""

import numpy as np

from secondlook.studies.retina import best


def test_a_decision_avoids_far_mistakes():
    # Expected costs of the second row: 2.65 for grade 0, 1.72 for grade 2, 2.82 for grade 4.
    probabilities = np.array([[0, 0.6, 0.4, 0, 0], [0.4, 0, 0.2, 0.05, 0.35]])
    assert best.decide(probabilities).tolist() == [1, 2]
