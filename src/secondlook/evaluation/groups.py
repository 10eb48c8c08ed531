"""A user's set in memory, with the groups that no split may part."""

import hashlib
from collections.abc import Callable

import numpy as np
import pandas as pd

from secondlook.data.catalogue import Catalogue
from secondlook.data.images import read_unless_unchanged
from secondlook.data.imageset import ImageSet
from secondlook.errors import InputError, listing
from secondlook.evaluation.survey import survey
from secondlook.evaluation.twins import joined

MOST_IN_MEMORY = 10_000
# One each to train, to validate and to test.
FEWEST_GROUPS = 3


def read_own(found: Catalogue, size: int, fewest: int) -> ImageSet:
    """Each class needs `fewest` images. The `groups` join copies, and images of one patient."""
    if len(found.classes) < 2:
        raise InputError(
            f"{found.folder} needs a folder for each of two or more classes, or a label table."
        )
    groups = joined(survey(found.paths).twins, found.patients)
    require_splittable(found, groups, fewest)
    images = read_unless_unchanged(found.paths, size)
    digest = hashlib.sha256(images.data)
    digest.update(found.labels.astype("<i8").data)
    named = found.labels, found.files, found.classes
    return ImageSet(images, *named, "own", digest.hexdigest(), " ".join(found.notes), groups)


def groups_by_class(labels: np.ndarray, groups: np.ndarray, classes: int) -> np.ndarray:
    counts = pd.Series(groups).groupby(labels).nunique()
    return counts.reindex(range(classes), fill_value=0).to_numpy()


def require_splittable(found: Catalogue, groups: np.ndarray, fewest: int, what: str = "") -> None:
    counts = np.bincount(found.labels, minlength=len(found.classes))
    distinct = groups_by_class(found.labels, groups, len(found.classes))
    small = [
        f"{found.classes[label]} has {counts[label]} in {distinct[label]} groups "
        f"({listing(found.files[found.labels == label], 3)})"
        for label in np.flatnonzero((counts < fewest) | (distinct < FEWEST_GROUPS))
    ]
    if small:
        raise InputError(
            f"Too small to split. Each class needs {fewest} {what}images, in {FEWEST_GROUPS} "
            f"groups that are neither copies nor of one patient: {listing(small)}."
        )


def kept_together(
    data: ImageSet, look_alikes: np.ndarray, tell: Callable[[str], object]
) -> np.ndarray:
    """A user's groups joined with a chapter's `look_alikes`. If not, it `tell`s why.

    A chapter's rule suits its own kind of image. On another it may take a whole class for one.
    """
    if data.groups is None:
        return look_alikes
    both = joined(data.groups, look_alikes)
    before, after = (
        groups_by_class(data.labels, g, len(data.classes)) for g in (data.groups, both)
    )
    if (after >= np.maximum(before / 2, FEWEST_GROUPS)).all():
        return both
    tell(
        "The chapter's rule for look-alikes would merge most of a class, so only copies and "
        "patients are kept together. If these images are near-repeats, the scores are too high."
    )
    return data.groups
