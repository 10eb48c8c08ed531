"""A training step as a CUDA graph. These tests need a recent NVIDIA card."""

from functools import partial

import numpy as np
import pytest
import torch

from secondlook._support.cache import bypassed
from secondlook.studies.brain.training import LeNet5
from secondlook.training.classifier import Split, train_classifier
from secondlook.training.hardware import choose_hardware
from secondlook.training.replay import can_replay
from secondlook.training.schedules import Cosine

pytestmark = pytest.mark.skipif(not can_replay(choose_hardware()), reason="needs CUDA and bfloat16")


def test_a_replayed_training_equals_a_plain_one(monkeypatch):
    random = np.random.default_rng(0)
    images, labels = random.normal(size=(130, 1, 32, 32)).astype(np.float32), np.arange(130) % 2
    split, runs = Split(*np.split(np.arange(130), [110, 120])), []
    for is_replayable in (False, True):
        monkeypatch.setattr(LeNet5, "is_replayable", is_replayable)
        task = partial(LeNet5, 2), images, labels, split, Cosine.over(110, 8, 16, 1e-3)
        with bypassed():
            runs.append(
                train_classifier(*task, 0, choose_hardware(), lambda x: x + torch.rand_like(x))
            )
    plain, replayed = (run.history["loss"].to_numpy() for run in runs)
    assert plain[-1] < 0.95 * plain[0]
    assert replayed == pytest.approx(plain, rel=0.01)
