"""Training with Adam and a validation set, against loops written out by hand."""

import copy
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import mse_loss

from secondlook.errors import InputError
from secondlook.training import loop
from secondlook.training.classifier import Classification, Classifier, Split
from secondlook.training.hardware import Hardware, choose_hardware
from secondlook.training.schedules import Schedule

X = torch.linspace(-1, 1, 40).reshape(20, 2)
TRAIN, VALIDATION = np.arange(16), np.arange(16, 20)


class Regression(Classifier):
    """Fits a line. Its labels are row numbers, which `spy` is shown."""

    def __init__(self, network, targets, spy):
        super().__init__()
        self.network, self.spy = network, spy
        self.register_buffer("targets", targets)

    def loss(self, batch, rows):
        self.spy(rows.cpu().numpy())
        return mse_loss(self.network(batch).float(), self.targets[rows])


def line(network, hardware=None, targets=None, schedule=None, spy=lambda rows: None):
    """Leaves the best epoch's weights in the network, and returns the history."""
    targets = X.sum(1, keepdim=True) if targets is None else targets
    schedule, split = schedule or Schedule(30, 5, 0.05), Split(TRAIN, VALIDATION, VALIDATION)
    build = partial(Regression, network, targets, spy)
    given = build, X.numpy(), np.arange(20), split, schedule, hardware or Hardware(), None
    task, history = loop.run_training(partial(Classification, *given), schedule.epochs, 0)
    network.load_state_dict(task.best.network.state_dict())
    return history


def small_network():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(2, 16), nn.Dropout(0.1), nn.Linear(16, 1))


def test_steps_equal_adam_with_keras_decay():
    torch.manual_seed(0)
    ours = nn.Linear(2, 1)
    by_hand = copy.deepcopy(ours)
    line(ours, schedule=Schedule(4, 16, 0.01, decay=0.5))
    optimiser = torch.optim.Adam(by_hand.parameters())
    for rate in (0.01, 0.01 / 1.5, 0.01 / 2, 0.01 / 2.5):
        optimiser.param_groups[0]["lr"] = rate
        optimiser.zero_grad()
        mse_loss(by_hand(X[:16]), X[:16].sum(1, keepdim=True)).backward()
        optimiser.step()
    torch.testing.assert_close(ours.weight, by_hand.weight)


def test_it_stops_after_its_patience_and_restores_the_best_epoch():
    network = nn.Linear(2, 1, bias=False)
    nn.init.zeros_(network.weight)
    # The validation rows want a weight of 0.25, which training passes on its way to 1.
    targets = X.sum(1, keepdim=True) * torch.tensor([1] * 16 + [0.25] * 4)[:, None]
    history = line(network, targets=targets, schedule=Schedule(50, 16, 0.05, patience=3))
    assert history["validation_loss"].argmin() + 1 == 5
    assert len(history) == 5 + 3
    assert network.weight[0, 0].item() == pytest.approx(0.25, abs=0.01)


def test_every_training_row_is_seen_once_an_epoch_and_no_batch_is_tiny():
    batches = []
    line(small_network(), schedule=Schedule(1, 5, 0.01), spy=batches.append)
    assert [len(batch) for batch in batches] == [4, 4, 4, 4, 4]
    assert sorted(np.concatenate(batches[:4])) == list(TRAIN)


def test_a_loss_that_is_not_finite_stops_with_advice():
    with pytest.raises(InputError, match=r"epoch 1: 'loss' became (inf|nan).*below 1e\+30"):
        line(small_network(), schedule=Schedule(3, 4, 1e30))


@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float16])
def test_mixed_precision_computes_narrow_and_still_learns(precision, monkeypatch):
    monkeypatch.setattr(loop, "training_precision", lambda _: precision)
    network, seen = small_network(), set()
    network[0].register_forward_hook(lambda _, __, output: seen.add(output.dtype))
    assert line(network)["validation_loss"].min() < 0.01
    assert seen == {precision}
    assert network[0].weight.dtype == torch.float32


def test_it_learns_on_the_best_device_here():
    assert line(small_network(), choose_hardware())["validation_loss"].min() < 0.01
