"""A reader's augmentation in the place of the paper's."""

import inspect

import numpy as np
from numpy.random import Generator

from secondlook._support.progress import parallel_map
from secondlook.errors import InputError
from secondlook.studies.batik.augment import Augmentation
from secondlook.studies.batik.readings import Describe
from secondlook.studies.batik.standin import stand_in
from secondlook.trying.candidates import Candidate, seed_global_generators

SIZE = 512


def as_augmentation(candidate: Candidate) -> Augmentation:
    """It is tried on one generated image at once, and checked again at every call."""
    # A second argument with a default may be anything, such as a strength.
    takes_generator = not candidate.takes(1) or _second_argument(candidate) == "rng"
    candidate.require_arguments(2 if takes_generator else 1, "(image) or (image, rng)")

    def augment(image: np.ndarray, rng: Generator) -> np.ndarray:
        copy = candidate.image_from(image, *([rng] if takes_generator else []))
        if copy.shape != image.shape:
            raise InputError(
                f"{candidate.name} turned an image of shape {image.shape} into {copy.shape}. "
                "An augmentation must keep the shape."
            )
        return copy

    try:
        augment(stand_in(4, SIZE).grey[0], np.random.default_rng(0))
    except InputError as error:
        hint = " Its second argument is a NumPy random generator." if takes_generator else ""
        raise InputError(f"{error}{hint}") from None
    return augment


def describe_fresh_copies(
    grey: np.ndarray, augment: Augmentation, copies: int, describe: Describe, seed: int
) -> np.ndarray:
    """As (images, copies, features). A reader's code runs on one thread, and is never cached."""
    seed_global_generators(seed)
    rng, features = np.random.default_rng(seed), []
    for some in np.array_split(grey, len(grey) // 32 + 1):
        made = [augment(image, rng) for image in some for _ in range(copies)]
        features += parallel_map(describe, made, "Describing copies")
    return np.array(features, np.float32).reshape(len(grey), copies, -1)


def _second_argument(candidate: Candidate) -> str:
    if not inspect.isfunction(candidate.function):
        return ""
    _, second, *_ = [*inspect.signature(candidate.function).parameters, ""]
    return second
