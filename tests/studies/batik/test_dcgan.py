import numpy as np
import pytest
import torch
from torch import nn

from secondlook.errors import InputError
from secondlook.studies.batik import dcgan
from secondlook.training import checkpoints
from secondlook.training.hardware import Hardware

CPU = Hardware()
DARK = np.random.default_rng(0).integers(20, 60, size=(16, 16, 16), dtype=np.uint8)


def start(config):
    torch.manual_seed(0)
    return dcgan.GanTraining(DARK[:2], config, CPU)


def step(task, real, noise):
    losses = task.step((real, noise), 0)
    return losses["discriminator"].item(), losses["generator"].item()


def test_the_papers_size_takes_a_step():
    task = start(dcgan.Config())
    noise = torch.randn(2, 100, 1, 1)
    before = task.generator(noise).detach()
    assert before.shape == (2, 1, 512, 512)
    assert np.isfinite(step(task, torch.zeros_like(before), noise)).all()
    assert not torch.equal(before, task.generator(noise))


def test_an_undecided_discriminator_has_the_losses_of_a_coin():
    task = start(dcgan.Config(16, 4, learning_rate=1e-12))
    nn.init.zeros_(task.discriminator[-1][0].weight)
    nn.init.zeros_(task.discriminator[-1][0].bias)
    losses = step(task, torch.zeros(4, 1, 16, 16), torch.randn(4, 100, 1, 1))
    assert losses == pytest.approx((2 * np.log(2), np.log(2)), abs=1e-5)


def test_steps_agree_with_a_textbook_loop():
    config = dcgan.Config(32, 8)
    task = start(config)
    torch.manual_seed(0)
    generator, discriminator = dcgan.make_generator(config), dcgan.make_discriminator(config)
    adams = [
        torch.optim.Adam(net.parameters(), 2e-4, (0.5, 0.999)) for net in (discriminator, generator)
    ]

    def descend(adam, loss):
        adam.zero_grad()
        loss.backward()
        adam.step()
        return loss.item()

    for _ in range(5):
        real, noise = torch.rand(8, 1, 32, 32), torch.randn(8, 100, 1, 1)
        fake = generator(noise)
        on_real, on_fake = discriminator(real).sigmoid(), discriminator(fake.detach()).sigmoid()
        first = descend(adams[0], -(on_real.log() + (1 - on_fake).log()).mean())
        second = descend(adams[1], -discriminator(fake).sigmoid().log().mean())
        assert step(task, real, noise) == pytest.approx((first, second), rel=2e-3)


def test_training_moves_the_samples_toward_the_data():
    def gap(epochs):
        gan = dcgan.train(DARK, dcgan.Config(16, 8, epochs, 8, 2e-3), 0, CPU)
        return abs(dcgan.generate(gan, 16, 0, CPU).mean() - DARK.mean())

    assert gap(60) < gap(1) / 2


def test_an_interrupted_training_resumes_to_the_same_weights(cache, monkeypatch):
    config = dcgan.Config(16, 4, 6, 8)
    unbroken = dcgan.train.__wrapped__(DARK, config, 0, CPU)
    shuffles, randperm = [], torch.randperm

    def fail_in_fifth_epoch(*args, **kwargs):
        shuffles.append(1)
        if len(shuffles) == 5:
            raise KeyboardInterrupt
        return randperm(*args, **kwargs)

    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(torch, "randperm", fail_in_fifth_epoch)
    with pytest.raises(KeyboardInterrupt):
        dcgan.train(DARK, config, 0, CPU)
    resumed = dcgan.train(DARK, config, 0, CPU)
    assert len(shuffles) == 5 + 2
    assert resumed.history.drop(columns="seconds").equals(unbroken.history.drop(columns="seconds"))
    assert all(np.array_equal(w, unbroken.weights[name]) for name, w in resumed.weights.items())
    assert not list(cache.rglob("*.pt"))


def test_divergence_is_reported():
    with pytest.raises(InputError, match="diverged"):
        dcgan.train(DARK, dcgan.Config(16, 4, 5, 8, 1e30), 0, CPU)
