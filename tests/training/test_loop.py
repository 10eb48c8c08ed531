"""The training loop, against loops written out by hand."""

import copy

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import mse_loss

from secondlook.errors import InputError
from secondlook.training import checkpoints, loop
from secondlook.training.depthwise import speed_up_depthwise
from secondlook.training.hardware import Hardware, choose_hardware, training_precision
from secondlook.training.loop import Schedule, fit

X = torch.linspace(-1, 1, 40).reshape(20, 2)
TRAIN, VALIDATION = np.arange(16), np.arange(16, 20)


def line(network, hardware=None, targets=None, schedule=None, spy=lambda rows: None):
    hardware = hardware or Hardware()
    inputs = X.to(hardware.device)
    targets = (X.sum(1, keepdim=True) if targets is None else targets).to(hardware.device)

    def loss_of(rows):
        spy(rows)
        return mse_loss(network(inputs[rows]).float(), targets[rows])

    schedule = schedule or Schedule(30, 5, 0.05)
    return fit(network, loss_of, TRAIN, VALIDATION, schedule, 0, hardware, "line")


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


def test_a_killed_run_resumes_with_the_same_result(cache, monkeypatch):
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    unbroken, calls = small_network(), []
    expected = line(unbroken)

    def killed_in_epoch_21(rows):
        calls.append(rows)
        if len(calls) == 20 * 5 + 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        line(small_network(), spy=killed_in_epoch_21)
    resumed, later = small_network(), []
    history = line(resumed, spy=later.append)
    assert len(later) == 10 * 5
    assert history["loss"].tolist() == expected["loss"].tolist()
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)
    assert not list((cache / "checkpoints").iterdir())


def test_a_loss_that_is_not_finite_stops_with_advice():
    with pytest.raises(InputError, match=r"epoch 1: the loss became (inf|nan).*below 1e\+30"):
        line(small_network(), schedule=Schedule(3, 4, 1e30))


@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float16])
def test_mixed_precision_computes_narrow_and_still_learns(precision, monkeypatch):
    monkeypatch.setattr(loop, "training_precision", lambda _: precision)
    network, seen = small_network(), set()
    network[0].register_forward_hook(lambda _, __, output: seen.add(output.dtype))
    assert line(network)["validation_loss"].min() < 0.01
    assert seen == {precision}
    assert network[0].weight.dtype == torch.float32


def test_precision_follows_the_hardware():
    devices = [Hardware("cpu"), Hardware("cpu", True), Hardware("cuda"), Hardware("mps")]
    assert list(map(training_precision, devices)) == [None, torch.bfloat16, torch.float16, None]


def test_it_learns_on_the_best_device_here():
    assert line(small_network(), choose_hardware())["validation_loss"].min() < 0.01


@pytest.mark.parametrize(("size", "stride"), [(5, 1), (5, 2), (3, 2), (7, 1)])
@pytest.mark.parametrize("shape", [(8, 8), (7, 10), (3, 3)])
def test_depthwise_gradients_equal_pytorchs(size, stride, shape):
    torch.manual_seed(0)
    usual = nn.Conv2d(6, 6, size, stride, size // 2, groups=6).double()
    speed_up_depthwise(ours := copy.deepcopy(usual))
    assert type(ours) is not nn.Conv2d
    maps = torch.randn(3, 6, *shape, dtype=torch.double, requires_grad=True)
    gradients = [
        torch.autograd.grad(layer(maps).sin().sum(), [maps, *layer.parameters()])
        for layer in (ours, usual)
    ]
    torch.testing.assert_close(*gradients)
