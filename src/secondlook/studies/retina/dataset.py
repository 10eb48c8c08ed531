"""APTOS 2019's training set: 3,662 photographs of the retina, each with a grade from 0 to 4."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook.data.catalogue import catalogue
from secondlook.data.images import find_files, find_images, read_unless_unchanged
from secondlook.data.imageset import ImageSet
from secondlook.data.labels.cells import column, read_columns, readings
from secondlook.data.labels.names import EXTENSION
from secondlook.data.labels.tables import GROUP, LABEL, named_as, tables_among
from secondlook.data.sources import KaggleSource, locate
from secondlook.errors import InputError, UnavailableError, listing
from secondlook.evaluation.groups import MOST_IN_MEMORY, read_own
from secondlook.studies.retina.grades import FEWEST_OF_A_GRADE, GRADES, scaled_counts
from secondlook.studies.retina.standin import stand_in

SIZE = 224
COLUMNS = ("id_code", "diagnosis")
SOURCE = KaggleSource("aptos", "sovitrath/diabetic-retinopathy-224x224-2019-data")
# The copies in use differ in size and encoding, so the set is known by the digest of its ids and
# grades, and by its mean colour, which a filtered or cropped copy does not share.
MEAN_COLOUR, COLOUR_TOLERANCE = (105.6, 56.4, 19.0), 3
OFFICIAL = "5c5048870065e5342e1257d8c59d949b186d2ed5fe352a5fda4bc43c9b779460"


def load(data_dir: Path | None, size: int, stand_ins: int) -> ImageSet:
    """Every image, at `size` or the paper's, whichever is larger. Else this many `stand_ins`."""
    try:
        folder = locate(SOURCE, data_dir)
    except UnavailableError as error:
        if not stand_ins:
            raise
        return stand_in(stand_ins, max(size, SIZE), why=str(error))
    if _is_laid_out_as_aptos(folder):
        return read(folder, max(size, SIZE))
    return read_own(catalogue(folder, most=MOST_IN_MEMORY), max(size, SIZE), FEWEST_OF_A_GRADE)


def read(folder: Path, size: int = SIZE) -> ImageSet:
    """The images that `train.csv` lists, at any depth, in order of id. Each is shrunk as read."""
    table = _label_table(folder)
    grades = _read_grades(table)
    found = pd.Series(paths := find_images(folder), [path.stem.lower() for path in paths], object)
    if missing := [name for name in grades.index if name not in found.index]:
        raise InputError(f"{table} lists images that are not in {folder}: {listing(missing)}.")
    listed = found[grades.index]
    if len(repeated := listed[listed.index.duplicated(keep=False)]):
        names = listing(path.relative_to(folder) for path in repeated)
        raise InputError(f"The same id is in {folder} more than once: {names}.")
    images = read_unless_unchanged(list(listed), size)
    labelling = hashlib.sha256(grades.to_csv(header=False, lineterminator="\n").encode())
    colour_shift = np.abs(images[:, ::4, ::4].mean((0, 1, 2)) - MEAN_COLOUR).max()
    official = labelling.hexdigest() == OFFICIAL and colour_shift < COLOUR_TOLERANCE
    labelling.update(images.data)
    root, others = table.parent, len(found) - len(listed)
    root = root if all(path.is_relative_to(root) for path in listed) else folder
    return ImageSet(
        images,
        grades.to_numpy(copy=True),
        np.array([path.relative_to(root).as_posix() for path in listed]),
        GRADES,
        "official" if official else "own",
        labelling.hexdigest(),
        f"{others} images that the label table does not list were left out." if others else "",
    )


def subset(grades: np.ndarray, count: int) -> np.ndarray:
    """The first rows of each grade: about `count` in all, in the set's own proportions."""
    sizes = scaled_counts(np.bincount(grades), count)
    return np.flatnonzero(pd.Series(grades).groupby(grades).cumcount() < sizes[grades])


def _is_laid_out_as_aptos(folder: Path) -> bool:
    """Five grades in the competition's columns. Patients or more labels need the general reader."""

    def says_more(cells: list[str], kinds: tuple[re.Pattern[str], ...] = (LABEL, GROUP)) -> bool:
        return len(cells) > 1 and any(named_as(kind, cell) for cell in cells for kind in kinds)

    named = _named_train(folder)
    others = (path for path in tables_among(find_files(folder)) if path not in named)
    if any(len(table) for path in others for table in readings(path, says_more)):
        return False
    for path in named:
        for table in readings(path, set(COLUMNS).issubset):
            counts = _as_numbers(column(table, "diagnosis", path)).value_counts()
            common = set(counts.index[counts >= FEWEST_OF_A_GRADE])
            return common == set(range(len(GRADES))) and not says_more(list(table), (GROUP,))
    return False


def _as_numbers(grades: pd.Series) -> pd.Series:
    return pd.to_numeric(grades.str.replace(",", "."), errors="coerce")


def _named_train(folder: Path) -> list[Path]:
    return [path for path in find_files(folder) if path.name.lower() == "train.csv"]


def _label_table(folder: Path) -> Path:
    if len(tables := _named_train(folder)) != 1:
        found = listing(path.relative_to(folder) for path in tables) or "none"
        raise InputError(f"{folder} must hold one train.csv, with the grades; it has {found}.")
    return tables[0]


def _read_grades(path: Path) -> pd.Series:
    table = read_columns(path, COLUMNS)
    not_the_id = rf"^.*[/\\]|{EXTENSION.pattern}"
    table["id"] = table["id_code"].str.lower().str.replace(not_the_id, "", regex=True)
    table["grade"] = _as_numbers(table["diagnosis"])
    if len(bad := table[~table["grade"].isin(range(len(GRADES))) | (table["id"] == "")]):
        rows = listing(f"'{row.id_code}' has '{row.diagnosis}'" for row in bad.itertuples())
        raise InputError(f"Each row of {path} needs an id and a grade from 0 to 4: {rows}.")
    grades = table.drop_duplicates(["id", "grade"]).set_index("id")["grade"].astype(np.int64)
    if len(twice := grades.index[grades.index.duplicated()]):
        raise InputError(f"{path} gives two grades to {listing(twice)}.")
    counts = zip(GRADES, np.bincount(grades, minlength=len(GRADES)), strict=True)
    if few := [f"{grade} has {count}" for grade, count in counts if count < FEWEST_OF_A_GRADE]:
        raise InputError(
            f"Each grade needs {FEWEST_OF_A_GRADE} images, one for each tenth: {listing(few)}."
        )
    return grades.sort_index()
