"""A labelled set of images in memory."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from secondlook.data.images import to_grey
from secondlook.data.scale import Scale

Origin = Literal["official", "own", "stand-in"]


def take_rows(table: Any, rows: np.ndarray) -> Any:
    """A copy of a dataclass with only these rows of each of its arrays."""
    values = {field.name: getattr(table, field.name) for field in fields(table)}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    return replace(table, **{name: array[rows] for name, array in arrays.items()})


@dataclass(frozen=True)
class ImageSet:
    """Every array has a row for each image."""

    images: np.ndarray  # (n, height, width, 3), 8-bit RGB
    labels: np.ndarray  # indices into `classes`
    files: np.ndarray  # relative to the data set
    classes: tuple[str, ...]
    patients: np.ndarray  # a group number, which is the image's own if no patient is known
    in_test_folder: np.ndarray
    sizes: np.ndarray  # (n, 2): each file's own width and height
    paths: np.ndarray | None  # None for stand-ins, which have no files
    origin: Origin
    fingerprint: str
    note: str = ""  # what was left out, or why these are stand-ins
    white: Scale | None = None  # the scale that its files of over 8 bits were read on

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def grey(self) -> np.ndarray:
        """(n, height, width)."""
        return to_grey(self.images)

    @property
    def sources(self) -> list[Any]:
        """The files or, for stand-ins, the pixels."""
        return list(self.images if self.paths is None else self.paths)

    def take(self, rows: np.ndarray) -> Self:
        return take_rows(self, rows)

    def with_classes(self, kept: list[int]) -> Self:
        """Only the images of these classes, renumbered."""
        kept = sorted(kept)
        part = self.take(np.isin(self.labels, kept))
        return replace(
            part,
            labels=np.searchsorted(kept, part.labels),
            classes=tuple(self.classes[index] for index in kept),
        )
