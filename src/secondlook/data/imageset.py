"""A labelled set of images in memory."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from secondlook.data.images import to_grey

Origin = Literal["official", "own", "stand-in"]


@dataclass(frozen=True)
class ImageSet:
    images: np.ndarray  # (n, height, width, 3), 8-bit RGB
    labels: np.ndarray  # indices into `classes`
    files: np.ndarray  # relative to the data set
    classes: tuple[str, ...]
    origin: Origin
    fingerprint: str
    note: str = ""  # what was left out, or why these are stand-ins
    groups: np.ndarray | None = None  # in a user's set, numbers that copies and patients share

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def grey(self) -> np.ndarray:
        return to_grey(self.images)

    def take(self, rows: np.ndarray) -> Self:
        images, labels, files = self.images[rows], self.labels[rows], self.files[rows]
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, images=images, labels=labels, files=files, groups=groups)

    def with_classes(self, kept: list[int]) -> Self:
        """Only the images of these classes, renumbered."""
        kept = sorted(kept)
        part = self.take(np.isin(self.labels, kept))
        return replace(
            part,
            labels=np.searchsorted(kept, part.labels),
            classes=tuple(self.classes[index] for index in kept),
        )
