"""Brain Tumor Classification (MRI): 2,870 slices for training and 394 for testing, in 4 classes."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from secondlook.data.catalogue import catalogue
from secondlook.data.images import read_unless_unchanged, size_of
from secondlook.data.imageset import ImageSet
from secondlook.data.labels.folders import TEST
from secondlook.data.sources import KaggleSource, checksum
from secondlook.evaluation.groups import FEWEST_GROUPS, MOST_IN_MEMORY, read_own, require_splittable
from secondlook.evaluation.splits import shuffled_folds

SIZE = 224
SOURCE = KaggleSource("brain", "sartajbhuvaji/brain-tumor-classification-mri")
CLASSES = ("glioma", "meningioma", "no tumour", "pituitary")
FOLDERS = ("glioma_tumor", "meningioma_tumor", "no_tumor", "pituitary_tumor")
FEWEST_OF_A_CLASS, FEWEST_IN_A_SUBSET = 5, 10
OFFICIAL = "5d51deab450c3a17ed42cfb2438b14edcfb5068765081fb4796f9016e35906e3"


@dataclass(frozen=True, kw_only=True)
class Scans(ImageSet):
    in_test_folder: np.ndarray
    sizes: np.ndarray  # each file's own width and height

    @property
    def folders(self) -> tuple[str, ...]:
        """The classes as the files name them."""
        return FOLDERS if self.origin == "official" else self.classes

    def take(self, rows: np.ndarray) -> Self:
        part = super().take(rows)
        return replace(part, in_test_folder=self.in_test_folder[rows], sizes=self.sizes[rows])


def read(folder: Path, size: int = SIZE) -> Scans:
    """The official set, or a user's. One with no test images gets a fifth, drawn at random."""
    found = catalogue(folder, most=MOST_IN_MEMORY)
    tested, paths = found.sides == TEST, found.paths
    if found.classes == FOLDERS and _digest(paths, tested, found.labels) == OFFICIAL:
        files = np.array(["/".join(path.parts[-3:]) for path in paths])
        images = read_unless_unchanged(paths, size)
        data = ImageSet(images, found.labels, files, CLASSES, "official", OFFICIAL)
    else:
        data = read_own(found, size, FEWEST_OF_A_CLASS)
        if not tested.any():
            tested[shuffled_folds(found.labels, 5, seed=0)[0][1]] = True
            note = "A fifth of the files, drawn at random, stand for the official test folder."
            data = replace(data, note=f"{data.note} {note}".strip())
        require_splittable(found.take(~tested), data.groups[~tested], FEWEST_GROUPS, "training ")  # type: ignore[index]
    return Scans(**vars(data), in_test_folder=tested, sizes=np.array(list(map(size_of, paths))))


def subset(data: Scans, groups: np.ndarray, count: int) -> np.ndarray:
    """About `count` rows, as whole groups of twins, so that a subset leaks as the whole set does.

    Groups with a test image are twice as likely to be drawn: the test folder is small.
    """
    if count >= len(data):
        return np.arange(len(data))
    luck = np.random.default_rng(0).random(groups.max() + 1)
    luck[np.unique(groups[data.in_test_folder])] /= 2
    drawn = luck[groups] <= np.sort(luck[groups])[count - 1]
    training = pd.Series(luck[groups]).mask(data.in_test_folder)
    needed = training.groupby(data.labels).rank(method="dense") <= FEWEST_IN_A_SUBSET
    needed[np.where(data.in_test_folder, luck[groups], 1).argmin()] = True
    return np.flatnonzero(np.isin(groups, groups[drawn | needed]))


def _digest(paths: list[Path], tested: np.ndarray, labels: np.ndarray) -> str:
    cells = pd.Series(paths).groupby([tested, labels]).agg(checksum)
    return hashlib.sha256(cells.to_csv(lineterminator="\n").encode()).hexdigest()
