"""A small fixed run of each method, against the numbers that it gave when it was recorded.

If one fails, the method has changed. Run its experiments again, record them with `--replace`, and
only then write its new numbers here.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from secondlook.studies.brain import baselines, best, plan, training
from secondlook.studies.brain.architectures import BY_NAME
from secondlook.studies.brain.ssdhr import SSDHR, Design
from secondlook.studies.brain.standin import stand_in
from secondlook.training.classifier import Split
from secondlook.training.hardware import Hardware
from secondlook.training.heads import train_head

DATA, SPLIT = stand_in(80, 64), Split(*np.split(np.arange(80), [64, 72]))
TASK = DATA.labels, SPLIT, 2, 0, Hardware()
DESIGN = Design(64, 4, normal=2)


def whole(build, side, rate=training.RATE):
    return training.train(build, training.standardised(DATA.grey, side).numpy(), *TASK, rate)


def frozen():
    head = partial(baselines.RowHead, recurrent=("LSTM", "GRU"))
    return train_head(head, DATA.grey[:, ::8] / np.float32(255), *TASK)


def ours():
    boxes = np.random.default_rng(0).uniform(0.3, 0.6, (80, 4))
    return best.train(best.inputs(partial(best.patches, None), DATA.grey, boxes, 56, 4), *TASK)


METHODS = {
    **{
        variant: partial(whole, partial(SSDHR, replace(DESIGN, **changes), 4), 64)
        for variant, changes in {"SSDHR": {}, **plan.ABLATIONS}.items()
        if variant != plan.OTHER_SEEDS
    },
    "LeNet-5": partial(whole, partial(training.LeNet5, 4), 32),
    "whole network": partial(
        whole, partial(baselines.WholeNetwork, BY_NAME["EfficientNet-B0"], 4), 64, 1e-6
    ),
    "frozen": frozen,
    "best": ours,
}
# The mean loss in each of the two epochs.
LOSSES = {
    "SSDHR": [3.7128, 3.154],
    "no attention": [3.7327, 3.1256],
    "no centre loss": [3.5115, 3.0265],
    "no reconstruction": [1.661, 1.5315],
    "no AdaCos": [3.6997, 3.1169],
    "no 7×7 branch": [2.6447, 2.274],
    "summed errors": [8425.9, 6587.8],
    "LeNet-5": [1.4271, 1.3881],
    "whole network": [1.4111, 1.4006],
    "frozen": [1.3896, 1.3797],
    "best": [2.3475, 1.8699],
}


@pytest.mark.parametrize("method", METHODS)
def test_a_method_is_the_one_that_was_recorded(method):
    assert METHODS[method]().history["loss"].tolist() == pytest.approx(LOSSES[method], rel=1e-3)


def test_the_constants_that_those_runs_leave_out():
    assert (training.CONTEST_RATES, training.FINE_TUNING_RATE) == ((1e-4, 6e-4, 3e-3), 2e-4)
    assert best.LAYERS == (7, 11)


def test_a_whole_network_does_not_depend_on_its_validation_labels():
    images = training.standardised(DATA.grey, 32).numpy()
    other = DATA.labels.copy()
    other[SPLIT.validation] = (other[SPLIT.validation] + 1) % 4
    one, two = (
        training.train(partial(training.LeNet5, 4), images, own, SPLIT, 12, 0, Hardware())
        for own in (DATA.labels, other)
    )
    assert one.history["validation_error"].idxmin() != two.history["validation_error"].idxmin()
    assert np.array_equal(one.test, two.test)
