"""The one training loop, with each kind of model that it trains."""

from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from secondlook.errors import InputError
from secondlook.studies.batik import dcgan
from secondlook.studies.stego import cyclegan, mapper
from secondlook.studies.stego.best import PatchMapper
from secondlook.studies.stego.channels import noisy
from secondlook.training import checkpoints, loop
from secondlook.training.classifier import Classification, Split
from secondlook.training.hardware import Hardware
from secondlook.training.heads import PatchAttention
from secondlook.training.schedules import Schedule

EPOCHS, CPU = 4, Hardware()
IMAGES = np.random.default_rng(0).integers(256, size=(8, 32, 32, 3), dtype=np.uint8)
ROWS = np.arange(8)


def grain(image, rng):
    return noisy(image, 5, rng)


# Each takes two batches an epoch.
TASKS = {
    "classifier": partial(
        Classification,
        partial(PatchAttention, 32, 2),
        IMAGES[..., 0] / 255,
        ROWS % 2,
        Split(ROWS, ROWS[:2], ROWS[:2]),
        Schedule(EPOCHS, 4, 1e-3, decay=0.1),
        CPU,
        None,
    ),
    "DCGAN": partial(dcgan.GanTraining, IMAGES[..., 0], dcgan.Config(16, 4, EPOCHS, 4), CPU),
    "CycleGAN": partial(cyclegan.CycleGanTraining, [IMAGES[:4], IMAGES[4:]], 32, 4, EPOCHS, CPU),
    "mapper": partial(
        mapper.MapperTraining,
        mapper.Config(partial(PatchMapper, 32, 8), EPOCHS, 5e-3, 0.04, grain),
        IMAGES[:4, None],
        IMAGES[4:],
        CPU,
    ),
}
each_task = pytest.mark.parametrize("build", TASKS.values(), ids=TASKS)


@each_task
@pytest.mark.parametrize("precision", [None, torch.float16], ids=["float32", "float16"])
def test_a_killed_run_resumes_with_the_same_result(build, precision, cache, monkeypatch):
    descents, stop_at, update = [], None, torch.GradScaler.update

    def counted(scaler):
        descents.append(1)
        if len(descents) == stop_at:
            raise KeyboardInterrupt
        update(scaler)

    monkeypatch.setattr(torch.GradScaler, "update", counted)
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(loop, "training_precision", lambda _: precision)
    unbroken, expected = loop.run_training(build, EPOCHS, 0)
    each_epoch = len(descents) // EPOCHS

    stop_at = len(descents) + 2 * each_epoch + 2  # in the third epoch
    with pytest.raises(KeyboardInterrupt):
        loop.run_training(build, EPOCHS, 0)
    resumed, history = loop.run_training(build, EPOCHS, 0)

    assert len(descents) - stop_at == 2 * each_epoch
    assert history.drop(columns="seconds").equals(expected.drop(columns="seconds"))
    for ours, theirs in zip(resumed.networks, unbroken.networks, strict=True):
        torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=0)
    assert resumed.scaler.get_scale() == unbroken.scaler.get_scale()
    assert not list((cache / "checkpoints").iterdir())


@each_task
def test_a_divergence_stops_at_once_with_advice(build):
    def broken():
        task = build()
        next(task.networks[0].parameters()).data.fill_(np.nan)
        return task

    with pytest.raises(InputError, match=r"diverged in epoch 1: '\w+' became nan\. Try "):
        loop.run_training(broken, EPOCHS, 0)


@each_task
def test_float16_keeps_gradients_that_it_could_not_hold_unscaled(build, monkeypatch):
    """The loss is made so small that its gradients would round to zero in float16."""
    descend = loop.Task.descend
    monkeypatch.setattr(loop.Task, "descend", lambda t, loss, *rest: descend(t, loss / 1e5, *rest))

    def momentum(precision, is_scaled):
        monkeypatch.setattr(loop, "training_precision", lambda _: precision)
        torch.manual_seed(0)
        task, seen = build(), set()
        if not is_scaled:
            task.scaler = torch.GradScaler("cpu", enabled=False)
        for layer in task.networks[0].modules():
            if isinstance(layer, nn.Linear | nn.Conv2d | nn.ConvTranspose2d):
                layer.register_forward_hook(lambda _, __, output: seen.add(output.dtype))
        task.step(task.batches(0, np.random.default_rng(0))[0], 0)
        assert seen == {precision or torch.float32}
        states = task.optimisers[0].state.values()
        return torch.cat([state["exp_avg"].flatten() for state in states])

    exact = momentum(None, False)
    scaled, unscaled = ((momentum(torch.float16, on) - exact).norm() for on in (True, False))
    assert scaled < 0.1 * exact.norm()
    assert scaled < unscaled / 3
