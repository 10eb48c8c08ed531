"""Our classifier for photographs."""

import numpy as np

from secondlook.studies.batik import classifier


def test_the_discriminant_discounts_what_photographs_vary():
    rng = np.random.default_rng(0)
    motifs = np.eye(6)[:3, None]

    def photograph(count):
        return motifs + rng.normal(size=(3, count, 6)) * [0.1, 0.1, 0.1, 30, 30, 30]

    model = classifier.fit_discriminant(photograph(30), np.arange(3))
    assert classifier.predict(model, photograph(5)).tolist() == [[0] * 5, [1] * 5, [2] * 5]
