"""Our classifier: attention over a frozen transformer's patches, taught where tumours are."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import isqrt

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, unfold

from secondlook.data.images import resize_all
from secondlook.errors import UnavailableError
from secondlook.studies.brain import tumours
from secondlook.studies.brain.settings import DINOV2, Settings
from secondlook.studies.brain.training import standardised
from secondlook.studies.brain.views import view
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split, Trained
from secondlook.training.features import Maps, extract, patch_tokens
from secondlook.training.hardware import Hardware
from secondlook.training.heads import Head, train_head

PATCH, LAYERS, HIDDEN, HEADS, MEMBERS = 14, (7, 11), 128, 4, 3
RATE, SMOOTHING, BOX_WEIGHT = 3e-3, 0.1, 0.3
WITHOUT_WEIGHTS = "Our method reads plain pixels as a SUBSTITUTE for DINOv2, and does much worse"

Describe = Callable[[np.ndarray], np.ndarray]  # grey images to (images, patches, channels)


class TumourAttention(nn.Module):
    """From x, as (images, patches, channels): each class's score, and ln a for each head."""

    def __init__(self, channels: int, classes: int, places: int) -> None:
        super().__init__()
        self.embed = nn.Linear(channels, HIDDEN)
        self.places = nn.Parameter(torch.zeros(places, HIDDEN))
        self.attend = nn.Linear(HIDDEN, HEADS)
        self.classify = nn.Sequential(
            nn.BatchNorm1d(HEADS * HIDDEN), nn.Dropout(0.3), nn.Linear(HEADS * HIDDEN, classes)
        )

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        h = (self.embed(x) + self.places.type_as(x)).relu()
        log_a = self.attend(h).float().log_softmax(1)
        z = log_a.exp().mT.type_as(h) @ h
        return self.classify(z.flatten(1)).float(), log_a


class Ensemble(Head):
    """A few `TumourAttention`s, averaged. The inputs' last channel is t, for the loss alone."""

    def __init__(self, channels: int, classes: int, places: int) -> None:
        super().__init__()
        self.members = nn.ModuleList(
            TumourAttention(channels - 1, classes, places) for _ in range(MEMBERS)
        )

    def look(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Both of the members' outputs, each with the members on its first axis."""
        x = inputs[..., :-1].contiguous()
        scores, log_a = zip(*(member(x) for member in self.members), strict=True)
        return torch.stack(scores), torch.stack(log_a)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.look(inputs)[0].mean(0)

    def loss(self, inputs: Tensor, labels: Tensor) -> Tensor:
        scores, log_a = self.look(inputs)
        t = inputs[..., -1].float()  # all zero for a slice with no box
        box_loss = -(t * log_a.mean((0, 3))).sum() / t.sum().clamp(min=1)
        wrong = cross_entropy(
            scores.flatten(0, 1), labels.repeat(MEMBERS), label_smoothing=SMOOTHING
        )
        return wrong + BOX_WEIGHT * box_loss


def load_backbone(settings: Settings, hardware: Hardware) -> Backbone | None:
    """None if its weights cannot be had, and the profile may go on without them."""
    name = DINOV2[settings.attention_backbone]
    try:
        return Backbone.pretrained(name, settings.attention_size, hardware, "per image", LAYERS)
    except UnavailableError:
        if not settings.allows_substitutes:
            raise
        return None


def both_layers(maps: Maps) -> Tensor:
    """Their sum takes half the memory. The middle layer's values are twice as large."""
    middle, last = maps
    return patch_tokens([middle / 2 + last])


def patches(backbone: Backbone | None, grey: np.ndarray) -> np.ndarray:
    """The transformer's vector for each patch or, with no `backbone`, the patch's pixels."""
    if backbone:
        return extract(backbone, grey, both_layers).values
    return unfold(standardised(grey, grey.shape[1]), PATCH, stride=PATCH).mT.half().numpy()


def inputs(
    describe: Describe, grey: np.ndarray, boxes: np.ndarray, size: int, views: int
) -> np.ndarray:
    """What an `Ensemble` takes, for every view: (views, images, patches, channels)."""
    masks = tumours.box_masks(boxes, grey.shape[1])
    for number in range(views):
        images, moved = _viewed(grey, masks, size, number)
        features = describe(images)
        if number == 0:  # filled in place, as it takes gigabytes
            every = np.empty((views, *features.shape[:2], features.shape[2] + 1), np.float16)
        covered = resize_all(moved, size // PATCH).reshape(len(grey), -1)
        every[number, ..., :-1] = features
        every[number, ..., -1] = covered / covered.sum(1, keepdims=True).clip(1e-6)
    return every


def train(
    every: np.ndarray, labels: np.ndarray, split: Split, epochs: int, seed: int, hardware: Hardware
) -> Trained:
    """All the views of a slice stay on its side. Their probabilities are averaged."""
    views, count, places, channels = every.shape
    rows = Split(*((count * np.arange(views)[:, None] + side).ravel() for side in split))
    head, flat = partial(Ensemble, places=places), every.reshape(-1, places, channels)
    trained = train_head(head, flat, np.tile(labels, views), rows, epochs, seed, hardware, RATE)

    def averaged(probabilities: np.ndarray) -> np.ndarray:
        return probabilities.reshape(views, -1, probabilities.shape[1]).mean(0)

    return replace(trained, validation=averaged(trained.validation), test=averaged(trained.test))


def tumour_tests(
    model: Ensemble, describe: Describe, plain: np.ndarray, grey: np.ndarray, boxes: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """The tables `blanking` and `pointing`, from the inputs of the `plain` view alone.

    The `boxes` are indexed by file, and may be empty.
    """
    boxed, size = tumours.has_box(boxes.to_numpy()), PATCH * isqrt(plain.shape[1])
    if not boxed.any():
        return {}
    grey, files, places = grey[boxed], boxes.index[boxed], boxes.to_numpy()[boxed]
    versions = {tumours.AS_IT_IS: plain[boxed]} | {
        name: inputs(describe, images, places, size, views=1)[0]
        for name, images in tumours.blanked_versions(grey, places).items()
    }
    blanking = pd.DataFrame({n: model.probabilities(own).argmax(1) for n, own in versions.items()})
    with torch.no_grad():
        attention = model.look(model.as_batch(plain[boxed]))[1].exp().mean((0, 3))
    maps = attention.unflatten(1, (size // PATCH, -1)).numpy()
    images, masks = _viewed(grey, tumours.box_masks(places, grey.shape[1]), size, 0)
    pointing = tumours.pointing_test(maps, images, masks >= masks.max((1, 2), keepdims=True) / 2)
    return {
        "blanking": blanking.assign(file=files),
        "pointing": pointing.assign(file=files, attention="its weights"),
    }


def _viewed(
    grey: np.ndarray, masks: np.ndarray, size: int, number: int
) -> tuple[np.ndarray, np.ndarray]:
    """A slice's own pixels seed its restyling, so its place in the set has no effect."""
    pairs = [
        view(image, mask, size, number, zlib.crc32(image.tobytes()))
        for image, mask in zip(grey, masks, strict=True)
    ]
    return np.stack([image for image, _ in pairs]), np.stack([mask for _, mask in pairs])
