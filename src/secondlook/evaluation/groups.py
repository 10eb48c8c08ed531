"""Groups of twins: images so alike that testing on one after training on another proves nothing."""

from collections.abc import Callable

import numpy as np

from secondlook.data.grouping import groups_by_class, joined
from secondlook.data.imageset import ImageSet
from secondlook.errors import InputError, listing
from secondlook.evaluation.copies import find_copies

# One each to train, to validate and to test.
FEWEST_GROUPS = 3


def group_images(
    data: ImageSet,
    look_alikes: Callable[[np.ndarray], np.ndarray],
    tell: Callable[[str], object] = print,
    fewest_groups: int = FEWEST_GROUPS,
) -> np.ndarray:
    """A number for each image, shared by those that no split may part.

    Those are its copies, its patient's images, and its `look_alikes` by a study's own rule. That
    rule suits one kind of image. If it would merge most of a class of a user's set, it is left out,
    and this function `tell`s so. Each of a user's classes needs `fewest_groups`.
    """
    certain = joined(find_copies(data.sources, white=data.white).groups, data.patients)
    groups = joined(certain, look_alikes(data.images))
    if data.origin != "own":
        return groups
    _require_groups(data, certain, np.arange(len(data)), fewest_groups, "images")
    before, after = (groups_by_class(data.labels, g, len(data.classes)) for g in (certain, groups))
    if (after >= np.maximum(before / 2, fewest_groups)).all():
        return groups
    tell(
        "The chapter's rule for look-alikes would merge most of a class, so only copies and "
        "patients are kept together. If these images are near-repeats, the scores are too high."
    )
    return certain


def require_training_groups(data: ImageSet, groups: np.ndarray) -> None:
    """Stop unless each class has enough groups outside the test folder to be split."""
    training = np.flatnonzero(~data.in_test_folder)
    _require_groups(data, groups, training, FEWEST_GROUPS, "training images")


def _require_groups(
    data: ImageSet, groups: np.ndarray, rows: np.ndarray, fewest: int, what: str
) -> None:
    labels, files = data.labels[rows], data.files[rows]
    counts = np.bincount(labels, minlength=len(data.classes))
    distinct = groups_by_class(labels, groups[rows], len(data.classes))
    small = [
        f"{data.classes[label]} has {counts[label]} in {distinct[label]} groups "
        f"({listing(files[labels == label], 3)})"
        for label in np.flatnonzero(distinct < fewest)
    ]
    if small:
        raise InputError(
            f"Too small to split. Each class needs {what} in {fewest} groups that are neither "
            f"copies nor of one patient: {listing(small)}."
        )
