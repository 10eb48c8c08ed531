"""Better, worse or undecided."""

import numpy as np
import pandas as pd
import pytest

from secondlook.trying import answer


def predictions(is_right, seed, folds):
    rows = np.arange(len(is_right))
    columns = {"file": rows, "group": rows, "fold": rows % folds, "seed": seed, "label": 1}
    return pd.DataFrame(columns).assign(predicted=np.asarray(is_right, int))


def simulated(rng, level, luck, seeds, images=400, folds=5):
    """Images of unequal difficulty. Each training is better or worse by its own `luck`."""
    difficulty = rng.random(images)

    def method(own):
        runs = (own + rng.normal(0, luck, folds)[np.arange(images) % folds] for _ in range(seeds))
        rights = (difficulty + rng.normal(0, 0.25, images) < run for run in runs)
        return pd.concat(predictions(right, seed, folds) for seed, right in enumerate(rights))

    return answer.compare(method(level), method(0.7)).answer


@pytest.mark.parametrize(
    ("luck", "seeds", "images", "folds"), [(0.08, 2, 400, 5), (0.08, 1, 2600, 4)]
)
def test_equal_methods_are_seldom_told_apart(luck, seeds, images, folds):
    """At the sizes of retina's quick trial, and of brain's."""
    rng = np.random.default_rng(0)
    answers = [simulated(rng, 0.7, luck, seeds, images, folds) for _ in range(150)]
    assert answers.count("undecided") >= 0.92 * 150


def test_400_images_show_a_gap_of_ten_points():
    rng = np.random.default_rng(0)
    assert [simulated(rng, 0.58, 0.02, 2) for _ in range(20)].count("worse") >= 18
    assert [simulated(rng, 0.84, 0.02, 2) for _ in range(20)].count("better") >= 18


def test_the_luck_of_training_worked_by_hand():
    index = pd.MultiIndex.from_product([[1, 2], [0, 1]], names=["fold", "seed"])
    # Both folds have a variance of 2 over their seeds. That is four runs, and Student's t is 4.303.
    luck = answer.training_luck(pd.Series([1, 3, 7, 9], index), 5)
    assert luck == pytest.approx(4.303 * 0.5**0.5, 1e-3)
    # The mean of two folds has an error of 1, and t is 12.706.
    luck = answer.training_luck(pd.Series([0, 2], index[::2]), 4)
    assert luck == pytest.approx((12.706**2 - 4**2) ** 0.5, 1e-3)


@pytest.mark.parametrize(
    ("gap", "reach", "luck", "needed"),
    [
        (2.5, 4, 3, "1,200 more test images and 6 more seeds"),  # half takes four times as many
        (-5, 3, 8, "about 6 more seeds"),  # 3² + 8² / 4 = 5²
        (0.01, 2, 0, "one point would take about 1,200 more"),
        (0.1, 0.5, 0.5, "under two points"),
    ],
)
def test_what_would_decide(gap, reach, luck, needed):
    assert needed in answer.what_would_decide(gap, reach, luck, images=400, seeds=2)
