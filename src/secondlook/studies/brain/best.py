"""Our classifier: attention over a frozen transformer's patches, which know their place."""

from functools import partial

import numpy as np
import torch

from secondlook.data.images import to_grey
from secondlook.studies.brain.training import standardised
from secondlook.training.classifier import Split, Trained
from secondlook.training.hardware import Hardware
from secondlook.training.heads import PatchAttention, train_head

PATCH, LAYERS, RATE, SMOOTHING = 14, (7, 11), 3e-3, 0.1
# We chose the network and these numbers on the first folds of the grouped split with seed 0.
DESIGN_FOLDS = 3


def train(
    patches: np.ndarray,
    labels: np.ndarray,
    split: Split,
    epochs: int,
    seed: int,
    hardware: Hardware,
) -> Trained:
    """`patches` are the transformer's tokens, as (images, patches, channels)."""
    head = partial(PatchAttention, places=patches.shape[1], label_smoothing=SMOOTHING)
    return train_head(head, patches, labels, split, epochs, seed, hardware, RATE)


def pixel_patches(images: np.ndarray, size: int) -> np.ndarray:
    """What stands in for the transformer when its weights cannot be had: the pixels themselves."""
    pixels = standardised(to_grey(images), size)
    return torch.nn.functional.unfold(pixels, PATCH, stride=PATCH).mT.half().contiguous().numpy()
