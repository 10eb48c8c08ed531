"""One epoch of fine-tuning all of EfficientNet-B0, from files, beside plain PyTorch."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import timm
import torch
from timing import PRECISIONS, Row, require, timed
from torch import nn
from torch.utils.data import DataLoader, Subset
from torchvision import transforms
from torchvision.datasets import ImageFolder

from secondlook.data.images import to_grey
from secondlook.data.reading import read_images
from secondlook.data.sources import locate
from secondlook.studies.brain.dataset import SOURCE
from secondlook.studies.retina.settings import B0
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split
from secondlook.training.finetuning import fine_tune
from secondlook.training.schedules import Schedule

BATCH, RATE, TESTED, TOLERANCE = 32, 1e-3, 300, 10


def with_pytorch(files: ImageFolder, split: Split) -> tuple[float, float]:
    """The accuracy, and the seconds of the epoch with its validation."""
    torch.manual_seed(0)
    body = timm.create_model(B0, pretrained=True, num_classes=0)
    head = nn.BatchNorm1d(1280), nn.Linear(1280, 256), nn.ReLU(), nn.Dropout(0.3), nn.Linear(256, 4)
    model = nn.Sequential(body, *head)
    optimiser = torch.optim.Adam(model.parameters(), RATE)

    @torch.no_grad()
    def accuracy(rows: np.ndarray) -> float:
        batches = DataLoader(Subset(files, rows), BATCH)
        return (
            100 * sum((model.eval()(x).argmax(1) == y).sum().item() for x, y in batches) / len(rows)
        )

    def epoch() -> None:
        for images, labels in DataLoader(Subset(files, split.train), BATCH, shuffle=True):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(images), labels).backward()
            optimiser.step()
        accuracy(split.validation)

    _, seconds = timed(epoch)
    return accuracy(split.test), seconds


def rows() -> Iterator[Row]:
    config = timm.get_pretrained_cfg(B0)
    steps = transforms.Resize((224, 224)), transforms.ToTensor()
    prepare = transforms.Compose([*steps, transforms.Normalize(config.mean, config.std)])
    files = ImageFolder(next(locate(SOURCE).rglob("Training")), prepare)
    order = np.random.default_rng(0).permutation(len(files))
    for count in (192, 768):
        used = order[: TESTED + BATCH + count]
        test, validation, train = np.split(np.arange(len(used)), [TESTED, TESTED + BATCH])
        theirs, peer = with_pytorch(files, Split(used[train], used[validation], used[test]))
        paths, labels = [Path(files.samples[row][0]) for row in used], np.take(files.targets, used)
        _, reading = timed(read_images, paths[TESTED:], 224)
        grey, split = to_grey(read_images(paths, 224)), Split(train, validation, test)
        for precision, hardware in PRECISIONS.items():
            backbone = Backbone.pretrained(B0, 224, hardware, "as pretrained")
            trained = fine_tune(backbone, 0, grey, labels, split, Schedule(1, BATCH, RATE), 0)
            ours = 100 * np.mean(trained.test.argmax(1) == labels[test])
            require(ours > theirs - TOLERANCE, f"we reach {ours:.0f}%, and the peer {theirs:.0f}%")
            size = f"{count} images; {ours:.0f}% right, the peer {theirs:.0f}%"
            seconds = reading + trained.history["seconds"].sum()
            yield Row(f"fine-tuning, {precision}", "PyTorch, ImageFolder", size, seconds, peer)
