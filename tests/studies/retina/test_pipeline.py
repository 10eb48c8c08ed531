"""The paper's pipeline, as a recipe."""

import numpy as np

from secondlook.studies.retina import pipeline
from secondlook.training.classifier import Split
from secondlook.training.hardware import Hardware


def test_it_learns_a_rare_class_and_never_sees_a_test_image(tiny_networks, monkeypatch):
    monkeypatch.setattr(pipeline, "EPOCHS", 100)  # the fewest steps, in which batch norm settles
    random, labels = np.random.default_rng(0), np.tile([0, 0, 0, 1], 10)
    images = random.integers(100, size=(40, 32, 32), dtype=np.uint8)
    images[labels == 1, 8:24, 8:24] += 150
    recipe, split = pipeline.PapersPipeline(), Split(*np.split(np.arange(40), [20, 24]))
    task = labels, np.arange(40), split, 0, Hardware()
    weights = recipe.fit([images[:24]], *task)  # the test rows are not even there
    assert recipe.scores(weights, [images[24:]]).argmax(1).tolist() == labels[24:].tolist()
