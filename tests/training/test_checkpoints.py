import threading

import pytest
import torch

from secondlook.training import checkpoints


@pytest.fixture(autouse=True)
def save_every_epoch(cache, monkeypatch):
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)


def train(identity="counting", stop_at=None):
    """Adds 1 to every weight in each of 5 epochs. Returns the epochs run and the mean weight."""
    layer, history, epochs = torch.nn.Linear(64, 64), [], []
    torch.nn.init.zeros_(layer.weight)
    for epoch in checkpoints.resumable_epochs(5, {"layer": layer}, history, identity, "Training"):
        if epoch == stop_at:
            break
        layer.weight.data += 1
        history.append(epoch)
        epochs.append(epoch)
    return epochs, layer.weight.mean().item()


def test_a_stopped_training_resumes(cache):
    train(stop_at=3)
    assert train() == ([3, 4], 5)
    assert not list(cache.rglob("*.pt"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: b"junk" * 100,
        lambda whole: whole[:-100],
        lambda whole: whole[:4096] + bytes(4096) + whole[8192:],
    ],
    ids=["empty", "junk", "cut off", "zeroed block"],
)
def test_a_damaged_checkpoint_is_ignored(cache, damage):
    train(stop_at=3)
    (path,) = cache.rglob("*.pt")
    path.write_bytes(damage(path.read_bytes()))
    assert train() == ([0, 1, 2, 3, 4], 5)


def test_training_goes_on_without_a_fingerprint(cache):
    train(threading.Lock(), stop_at=3)
    assert not list(cache.rglob("*.pt"))
    assert train(threading.Lock()) == ([0, 1, 2, 3, 4], 5)


def test_training_goes_on_without_a_cache(cache):
    cache.write_text("a file, where a folder should be")
    assert train() == ([0, 1, 2, 3, 4], 5)
