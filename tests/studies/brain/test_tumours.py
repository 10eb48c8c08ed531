"""The tests of whether a model uses the tumour, and the views that our method learns from."""

from functools import partial

import numpy as np
import pytest

from secondlook.studies.brain import best, tumours, views
from secondlook.studies.brain.standin import stand_in
from secondlook.training.classifier import Split
from secondlook.training.hardware import Hardware

BOXES = np.array([[0.3, 0.6, 0.2, 0.1], [np.nan] * 4])


def test_a_box_covers_its_pixels_and_none_covers_nothing():
    masks = tumours.box_masks(BOXES, 20)
    expected = np.zeros((2, 20, 20), bool)
    expected[0, 11:13, 4:8] = True
    assert (masks == expected).all()


def test_blanking_removes_the_tumour_and_its_control_spares_it():
    grey = np.full((1, 100, 100), 90, np.uint8)
    grey[:, ::2, ::2] = 80
    grey[tumour := tumours.box_masks(BOXES[:1], 100)] = 250
    without, control = tumours.blanked_versions(grey, BOXES[:1]).values()
    assert (without[tumour] == 90).all()
    assert (without == grey)[~tumour].all()
    assert (control[tumour] == 250).all()
    assert (control != grey).any()


def test_pointing_worked_by_hand():
    grey, masks = np.full((2, 20, 20), 90, np.uint8), tumours.box_masks(BOXES[[0, 0]], 20)
    attention = np.stack([1.0 + masks[0], 2.0 - masks[0]])
    assert tumours.pointing_test(attention, grey, masks).to_numpy().tolist() == [
        [True, 8 / 400, 2, 1],
        [False, 8 / 400, 1, 2],
    ]


@pytest.mark.parametrize("number", range(4))
def test_a_view_moves_the_mask_with_the_tumour(number, monkeypatch):
    monkeypatch.setattr(views, "SCRAMBLED", 0)
    grey = np.zeros((100, 100), np.uint8)
    grey[20:90, 10:70] = 60
    grey[mask := tumours.box_masks(np.array([[0.3, 0.5, 0.2, 0.25]]), 100)[0]] = 250
    image, moved = views.view(grey, mask, 56, number, seed=3)
    assert np.corrcoef((image > 200).ravel(), moved.ravel())[0, 1] > 0.85
    assert (np.nonzero(moved)[1].mean() > 28) == (number % 2 == 1)
    assert (image > 25).mean() > 0.6  # the head had filled 42% of the frame


def test_a_test_images_box_cannot_reach_its_answer():
    data, rows = stand_in(48, 28), np.arange(48)
    boxes = np.random.default_rng(0).uniform(0.3, 0.6, (48, 4))
    hidden = np.where(rows[:, None] < 40, boxes, np.nan)
    split = Split(*np.split(rows, [32, 40]))
    answers = [
        best.train(
            best.inputs(partial(best.patches, None), data.grey, own, 28, 2),
            *(data.labels, split, 1, 0, Hardware()),
        ).test
        for own in (boxes, hidden, np.full_like(boxes, np.nan))
    ]
    assert np.array_equal(answers[0], answers[1])
    assert not np.allclose(answers[0], answers[2])
