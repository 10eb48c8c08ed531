"""Heads on frozen features."""

import numpy as np

from secondlook.training.classifier import Split
from secondlook.training.hardware import Hardware
from secondlook.training.heads import PatchAttention, train_head

GRADES = np.arange(300) % 5
SPLIT = Split(*np.split(np.arange(300), [220, 250]))


def test_attention_finds_the_one_patch_in_sixty_that_holds_the_grade():
    random = np.random.default_rng(0)
    patches = random.normal(size=(300, 60, 16)).astype(np.float16)
    patches[np.arange(300), random.integers(60, size=300), GRADES] += 10
    probabilities = train_head(PatchAttention, patches, GRADES, SPLIT, 20, 0, Hardware()).test
    assert (probabilities.argmax(1) == GRADES[SPLIT.test]).mean() > 0.9
