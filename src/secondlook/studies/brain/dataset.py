"""Brain Tumor Classification (MRI): 2,870 slices for training and 394 for testing, in 4 classes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook.data.catalogue import Catalogue, catalogue
from secondlook.data.imageset import ImageSet
from secondlook.data.labels.folders import TEST, TRAIN
from secondlook.data.loading import MOST_IN_MEMORY, DataSpec, load_set
from secondlook.data.sources import KaggleSource
from secondlook.errors import InputError
from secondlook.evaluation.splits import shuffled_folds
from secondlook.studies.brain.standin import CLASSES, SIZE, stand_in

SOURCE = KaggleSource("brain", "sartajbhuvaji/brain-tumor-classification-mri/versions/3")
FOLDERS = ("glioma_tumor", "meningioma_tumor", "no_tumor", "pituitary_tumor")
FEWEST_OF_A_CLASS, FEWEST_IN_A_SUBSET = 5, 10
OFFICIAL = "a01670c9a81e1948bb741669bb5fb0eef52321e4bfa4ec7b9a052b9249e31f2f"


def load(data_dir: Path | None, size: int = SIZE, stand_ins: int = 0) -> ImageSet:
    """The official set or a user's, at `size` pixels. Else this many `stand_ins`."""
    spec = DataSpec((SOURCE,), read, lambda data: data.fingerprint == OFFICIAL, stand_in)
    data = load_set(spec, [data_dir], size, stand_ins)
    if data.origin != "official":
        return data
    files = np.array(["/".join(file.split("/")[-3:]) for file in data.files])
    return replace(data, files=files, classes=CLASSES, note="")


def read(folder: Path) -> Catalogue:
    """A set with no test images gets a fifth of its files as those, drawn at random."""
    found = catalogue(folder, most=MOST_IN_MEMORY)
    found = found.require_classes(FEWEST_OF_A_CLASS)
    if TEST in found.sides:
        return found
    sides = np.full(len(found), TRAIN)
    _, test = shuffled_folds(found.labels, 5, seed=0)[0]
    sides[test] = TEST
    note = "A fifth of the files, drawn at random, stand for the official test folder."
    return replace(found, sides=sides, notes=(*found.notes, note))


def folder_names(data: ImageSet) -> tuple[str, ...]:
    """The classes as the files name them."""
    return FOLDERS if data.origin == "official" else data.classes


def description(images: int, used: int) -> str:
    return f"{images:,} images" if used >= images else f"about {used:,} of {images:,} images"


def grey_of(data: ImageSet, files: pd.Series) -> np.ndarray:
    """The grey images, in the order of a table of files that another machine may have made."""
    rows = pd.Index(data.files).get_indexer(files)
    if data.origin == "official" and (rows < 0).any():
        raise InputError("The paper's files have been renamed, so the recorded ones are not found.")
    return data.grey[rows] if data.origin == "official" else data.grey


def short_name(name: str) -> str:
    """A class as the page names it."""
    return dict(zip(FOLDERS, CLASSES, strict=True)).get(name, name)


def normal_class(names: Sequence[str]) -> int | None:
    """The number of the class without a tumour, if the set has one by the paper's name."""
    short = [short_name(name) for name in names]
    return short.index("no tumour") if "no tumour" in short else None


def subset(data: ImageSet, groups: np.ndarray, count: int) -> np.ndarray:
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
