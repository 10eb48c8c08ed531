"""Brain Tumor Classification (MRI): 2,870 slices for training and 394 for testing, in 4 classes."""

import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from PIL import Image

from secondlook.data.folders import labels_from_folders
from secondlook.data.images import find_images, read_unless_unchanged
from secondlook.data.imageset import ImageSet
from secondlook.data.sources import KaggleSource, checksum
from secondlook.errors import InputError, listing

SIZE = 224
SOURCE = KaggleSource("brain", "sartajbhuvaji/brain-tumor-classification-mri")
CLASSES = ("glioma", "meningioma", "no tumour", "pituitary")
FOLDERS = ("glioma_tumor", "meningioma_tumor", "no_tumor", "pituitary_tumor")
FEWEST_OF_A_CLASS = 10
OFFICIAL = "5d51deab450c3a17ed42cfb2438b14edcfb5068765081fb4796f9016e35906e3"


@dataclass(frozen=True, kw_only=True)
class Scans(ImageSet):
    in_test_folder: np.ndarray
    sizes: np.ndarray  # each file's own width and height

    @property
    def folders(self) -> tuple[str, ...]:
        """The classes as the files name them."""
        return FOLDERS if self.classes == CLASSES else self.classes

    def take(self, rows: np.ndarray) -> Self:
        part = super().take(rows)
        return replace(part, in_test_folder=self.in_test_folder[rows], sizes=self.sizes[rows])


def read(folder: Path, size: int = SIZE) -> Scans:
    paths = find_images(folder)
    table = labels_from_folders(folder, paths)
    if not {"train", "test"} <= set(table["side"]):
        raise InputError(f"{folder} must hold the folders Training and Testing.")
    labels, names = pd.factorize(table["label"].str.lower(), sort=True)
    tested = (table["side"] == "test").to_numpy()
    counts = zip(names, np.bincount(labels[~tested], minlength=len(names)), strict=True)
    if few := [f"{name} has {count}" for name, count in counts if count < FEWEST_OF_A_CLASS]:
        raise InputError(f"Each class needs {FEWEST_OF_A_CLASS} training images: {listing(few)}.")
    images, files = read_unless_unchanged(paths, size), np.array(paths)
    cells = pd.Series(files).groupby([tested, labels]).agg(checksum)
    fingerprint = hashlib.sha256(cells.to_csv(lineterminator="\n").encode()).hexdigest()
    official = fingerprint == OFFICIAL and tuple(names) == FOLDERS
    root = Path(os.path.commonpath(paths))
    return Scans(
        images,
        labels,
        np.array([path.relative_to(root).as_posix() for path in paths]),
        CLASSES if tuple(names) == FOLDERS else tuple(names),
        "official" if official else "own",
        fingerprint,
        in_test_folder=tested,
        sizes=np.array([_size(path) for path in paths]),
    )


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
    needed = training.groupby(data.labels).rank(method="dense") <= FEWEST_OF_A_CLASS
    return np.flatnonzero(np.isin(groups, groups[drawn | needed]))


def _size(path: Path) -> tuple[int, int]:
    with Image.open(path) as image:
        return image.size
