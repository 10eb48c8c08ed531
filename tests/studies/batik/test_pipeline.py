"""The paper's forest, as a model folder stores it."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from secondlook.studies.batik import pipeline


def test_the_stored_forest_votes_as_scikit_learns_does():
    rng = np.random.default_rng(0)
    features, new = rng.random((2, 80, 12), np.float32)
    forest = RandomForestClassifier(25, random_state=0).fit(features, rng.integers(5, size=80))
    votes = pipeline.votes(pipeline.as_arrays(forest), new)
    assert np.allclose(votes / 25, forest.predict_proba(new))
