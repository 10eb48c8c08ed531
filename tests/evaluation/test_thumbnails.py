"""Look-alikes."""

import numpy as np

from secondlook.evaluation.thumbnails import most_alike, similar_thumbnails


def test_a_dimmed_copy_is_a_twin():
    a, b = np.random.default_rng(0).integers(256, size=(2, 64, 64), dtype=np.uint8)
    assert similar_thumbnails(np.stack([a, b, a // 2 + 10])[..., None].repeat(3, 3)).tolist() == [
        0,
        1,
        0,
    ]
    assert most_alike(np.stack([b // 2]), np.stack([a, b]))[0].tolist() == [1]
