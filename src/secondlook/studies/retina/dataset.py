"""APTOS 2019's training set: 3,662 photographs of the retina, each with a grade from 0 to 4."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook.data.catalogue import UNLABELLED, Catalogue, catalogue
from secondlook.data.imageset import ImageSet
from secondlook.data.labels.names import plain
from secondlook.data.loading import MOST_IN_MEMORY, DataSpec, load_set
from secondlook.data.sources import KaggleSource
from secondlook.studies.retina.grades import FEWEST_OF_A_GRADE, GRADES, NUMBERS, scaled_counts
from secondlook.studies.retina.standin import stand_in

SIZE = 224
SOURCE = KaggleSource("aptos", "sovitrath/diabetic-retinopathy-224x224-2019-data/versions/4")
# The copies in use differ in size and encoding, so the set is known by the digest of its ids and
# grades, and by its mean colour, which a filtered or cropped copy does not share.
MEAN_COLOUR, COLOUR_TOLERANCE = (105.6, 56.4, 19.0), 3
OFFICIAL = "5c5048870065e5342e1257d8c59d949b186d2ed5fe352a5fda4bc43c9b779460"


def load(data_dir: Path | None, size: int, stand_ins: int) -> ImageSet:
    """Every image, at `size` or the paper's, whichever is larger. Else this many `stand_ins`."""
    spec = DataSpec((SOURCE,), read, is_official, stand_in)
    return load_set(spec, [data_dir], max(size, SIZE), stand_ins)


def read(folder: Path) -> Catalogue:
    """The graded images in order of id, if a column `diagnosis` gives the grades 0 to 4.

    Any other set is read as a user's, with classes that have no order.
    """
    found = catalogue(folder, most=MOST_IN_MEMORY)
    if "diagnosis" in found.label_columns.values() and tuple(map(plain, found.classes)) == NUMBERS:
        left_out = np.sum(found.labels == UNLABELLED)
        by_id = np.argsort([path.stem.lower() for path in found.paths], kind="stable")
        found = found.take(by_id[found.labels[by_id] != UNLABELLED])
        root = os.path.commonpath(
            [path.absolute() for path in (*found.paths, *found.label_columns)]
        )
        files = [path.absolute().relative_to(root).as_posix() for path in found.paths]
        note = f"{left_out} images that the label table does not list were left out."
        found = replace(
            found, files=np.array(files), classes=GRADES, notes=(note,) if left_out else ()
        )
    return found.require_classes(FEWEST_OF_A_GRADE)


def is_official(data: ImageSet) -> bool:
    rows = zip(data.files, data.labels, strict=True)
    grades = "".join(f"{Path(file).stem.lower()},{grade}\n" for file, grade in rows)
    colour_shift = np.abs(data.images[:, ::4, ::4].mean((0, 1, 2)) - MEAN_COLOUR).max()
    return (
        hashlib.sha256(grades.encode()).hexdigest() == OFFICIAL and colour_shift < COLOUR_TOLERANCE
    )


def subset(grades: np.ndarray, count: int) -> np.ndarray:
    """The first rows of each grade: about `count` in all, in the set's own proportions."""
    sizes = scaled_counts(np.bincount(grades), count)
    return np.flatnonzero(pd.Series(grades).groupby(grades).cumcount() < sizes[grades])
