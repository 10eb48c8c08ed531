"""Every image of a user's folder, with its class, its side of the split and its patient."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from secondlook.data.images import SUFFIXES, find_files
from secondlook.errors import InputError, listing
from secondlook.evaluation.twins import joined
from secondlook.own.folders import classes_from, take_sides
from secondlook.own.tables import Finder, Hints, folded, read_statements

MOST_IMAGES = 200_000
TABLES, WORKBOOKS = {".csv", ".tsv"}, {".xlsx", ".xls", ".ods", ".numbers"}
# Pictures that we do not read. Passing over them would shrink the set unseen.
OTHER_PICTURES = {
    *(".heic", ".heif", ".avif", ".gif", ".jfif", ".jp2", ".jxl", ".pgm", ".ppm", ".psd"),
    *(".dcm", ".nii", ".dng", ".cr2", ".cr3", ".nef", ".arw"),
}
NO_HINTS = Hints()


@dataclass(frozen=True)
class Catalogue:
    folder: Path
    files: np.ndarray  # relative to the folder
    labels: np.ndarray  # indices into `classes`
    classes: tuple[str, ...]  # a set with no labels has one, with an empty name
    sides: np.ndarray  # empty where the user made no split
    patients: np.ndarray  # a group number for each image, its own if none is given
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.files)

    @property
    def paths(self) -> list[Path]:
        return [self.folder / file for file in self.files]

    def take(self, rows: np.ndarray) -> Self:
        arrays = ("files", "labels", "sides", "patients")
        return replace(self, **{name: getattr(self, name)[rows] for name in arrays})


def catalogue(folder: Path, hints: Hints = NO_HINTS, most: int = MOST_IMAGES) -> Catalogue:
    """Labels come from the tables in the folder if they have any, and else from its folders."""
    images, others = list_images(folder, most)
    files = [path.relative_to(folder).as_posix() for path in images]
    sides, parents = take_sides([tuple(file.split("/")[:-1]) for file in files])
    tables = [hints.labels] if hints.labels else [p for p in others if p.suffix.lower() in TABLES]
    finder, has_folders = Finder(files), len(set(parents)) > 1
    read = {path: read_statements(path, finder, sides, hints, has_folders) for path in tables}
    used = {path: found for path, found in read.items() if found}
    if hints != NO_HINTS and not used:
        raise InputError(f"No table names an image in {folder}. Looked in: {listing(tables)}.")
    said = pd.concat(
        [pd.DataFrame(columns=["row", "label", "side"])] + [s for s, _ in used.values()]
    )
    notes = [note for _, note in used.values()]
    if unread := [path.relative_to(folder).as_posix() for path in others if path not in used]:
        notes.append(f"Not read, as neither an image nor a CSV table of them: {listing(unread)}.")

    names = _stated(said, "label", files) or classes_from(parents)
    if any(names) and len(loose := np.compress([not name for name in names], files)):
        raise InputError(f"These images in {folder} have no label: {listing(loose)}.")
    if not any(names) and (odd := [p for p in others if p.suffix.lower() in TABLES | WORKBOOKS]):
        raise InputError(
            f"No labels were found in {listing(odd)}. Save the table as CSV, with the images' "
            "names in a column 'file' and their classes in a column 'label'."
        )
    if not any(sides) and len(set(stated := _stated(said, "side", files))) > 1:
        sides = stated
    return Catalogue(
        folder,
        np.array(files),
        *_numbered(names),
        np.array(sides),
        _patients(said, files),
        tuple(notes),
    )


def list_images(folder: Path, most: int = MOST_IMAGES) -> tuple[list[Path], list[Path]]:
    """The images below a folder, and its other files."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    found = find_files(folder)
    if odd := [p.relative_to(folder) for p in found if p.suffix.lower() in OTHER_PICTURES]:
        raise InputError(f"Convert these to JPEG or PNG, or move them away: {listing(odd)}.")
    if odd := [ascii(path.name) for path in found if re.search("[\ud800-\udfff]", str(path))]:
        raise InputError(f"Rename these, as their paths are not valid text: {listing(odd)}.")
    if not (images := [path for path in found if path.suffix.lower() in SUFFIXES]):
        raise InputError(f"There are no images in {folder}.")
    if len(images) > most:
        raise InputError(f"{folder} holds {len(images):,} images; the limit is {most:,}.")
    return images, [path for path in found if path.suffix.lower() not in SUFFIXES]


def _stated(said: pd.DataFrame, what: str, files: Sequence[str]) -> list[str]:
    """What the tables say of each image, in their column `what`. No list if they say nothing."""
    given = said[said[what] != ""]
    given = given[~given.assign(key=given[what].map(folded)).duplicated(["row", "key"]).to_numpy()]
    twice = given[given.duplicated("row", keep=False)]
    if what == "label" and len(twice):
        both = twice.groupby("row")[what].agg(" and ".join)
        named = listing(f"{files[row]} ({labels})" for row, labels in both.items())
        raise InputError(f"These images have more than one label: {named}.")
    # A table of test images is more particular than one that is only named train.csv.
    by_row = given.sort_values(what).drop_duplicates("row").set_index("row")[what]
    return by_row.reindex(range(len(files)), fill_value="").tolist() if len(given) else []


def _numbered(names: Sequence[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Names that differ only in letter case are one class, spelt as it most often is."""
    spellings = pd.Series(names).value_counts().index[::-1]
    spelt = {folded(name): unicodedata.normalize("NFC", name).strip() for name in spellings}
    order = sorted(spelt, key=lambda key: (re.sub(r"\d+", lambda n: n[0].zfill(20), key), key))
    number = {name: order.index(folded(name)) for name in spellings}
    return np.array([number[name] for name in names]), tuple(spelt[key] for key in order)


def _patients(said: pd.DataFrame, files: Sequence[str]) -> np.ndarray:
    groupings = [np.arange(len(files))]
    for _, names in said.set_index("row").filter(like="group ").items():
        names = names[names.fillna("") != ""].reset_index().drop_duplicates().set_index("row")
        if len(twice := names.index[names.index.duplicated()]):
            named = listing(files[row] for row in twice)
            raise InputError(f"These images belong to more than one patient or group: {named}.")
        groupings.append(pd.factorize(names.iloc[:, 0].reindex(range(len(files))))[0])
    return joined(*groupings)
