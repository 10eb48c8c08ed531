"""Clues to where a scan came from."""

import numpy as np

from secondlook.studies.brain import origins


def test_clues_to_the_source_worked_by_hand():
    grey = np.zeros((2, 10, 10), np.uint8)
    grey[0, 2:7, 1:5] = 100
    clues = origins.clues(grey)
    assert clues.to_numpy().tolist() == [[20, 100], [100, 0]]
