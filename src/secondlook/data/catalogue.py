"""Every image of a user's folder, with its class, its side of the split and its patient."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from secondlook.data.imageset import take_rows
from secondlook.data.labels.classes import UNLABELLED, distinct_spellings, number_classes
from secondlook.data.labels.folders import (
    TEST,
    TRAIN,
    Folders,
    classes_beside,
    classes_from,
    may_be_classes,
    outer_folders,
    take_sides,
)
from secondlook.data.labels.layout import without_patients, without_wrappers
from secondlook.data.labels.names import Finder, composed, plain
from secondlook.data.labels.patients import find_patients
from secondlook.data.labels.roles import Hints
from secondlook.data.labels.statements import UNKNOWN, read_statements
from secondlook.data.labels.tables import read_table, tables_among
from secondlook.data.listing import MOST_IMAGES, is_clutter, list_contents
from secondlook.data.reading import white_level
from secondlook.data.scale import Scale
from secondlook.errors import InputError, listing

WORKBOOKS = {".xlsx", ".xls", ".ods", ".numbers"}
NO_HINTS = Hints()


@dataclass(frozen=True)
class Catalogue:
    """Image files, before they are read. Every array has a row for each."""

    folder: Path
    paths: np.ndarray
    files: np.ndarray  # the names to show, relative to the folder
    labels: np.ndarray  # indices into `classes`, or UNLABELLED
    classes: tuple[str, ...]  # a set with no labels has one, with an empty name
    sides: np.ndarray  # empty where the user made no split
    patients: np.ndarray  # a group number for each image, its own if none is given
    notes: tuple[str, ...] = ()
    label_columns: dict[Path, str] = field(default_factory=dict)  # by table
    patients_from: tuple[str, ...] = ()  # of "a table", "names" and "DICOM headers"

    @classmethod
    def of(
        cls,
        folder: Path,
        paths: Sequence[Path],
        files: Sequence[str],
        labels: np.ndarray,
        classes: Sequence[str],
        notes: Sequence[str] = (),
    ) -> Self:
        """For images with no split and no known patients."""
        sides, patients = np.full(len(paths), ""), np.arange(len(paths))
        named = np.array(paths), np.array(files)
        return cls(folder, *named, labels, tuple(classes), sides, patients, tuple(notes))

    def __len__(self) -> int:
        return len(self.files)

    @cached_property
    def white(self) -> Scale | None:
        """The one scale of the set's images of over 8 bits. Some are read to find it."""
        return white_level(self.paths.tolist())

    def take(self, rows: np.ndarray) -> Self:
        return take_rows(self, rows)

    def require_labels(self) -> None:
        if len(loose := self.files[self.labels == UNLABELLED]):
            raise InputError(f"These images in {self.folder} have no label: {listing(loose)}.")

    def require_classes(self, fewest: int) -> Self:
        """The images to learn from and to score: all but a test side that has no labels at all.

        Stops unless each of them has one of two or more classes, each of `fewest` images.
        """
        is_test = self.sides == TEST
        if is_test.any() and (self.labels[is_test] == UNLABELLED).all():
            note = f"The {is_test.sum():,} test images have no labels, and were left out."
            rest = replace(self.take(~is_test), notes=(*self.notes, note))
            return rest.require_classes(fewest)
        self.require_labels()
        if len(self.classes) < 2:
            raise InputError(
                f"{self.folder} needs a folder for each of two or more classes, or a label table."
            )
        members = (self.files[self.labels == label] for label in range(len(self.classes)))
        small = [
            f"{name} has {len(files)} ({listing(files, 3)})"
            for name, files in zip(self.classes, members, strict=True)
            if len(files) < fewest
        ]
        if small:
            raise InputError(
                f"Too small to split. Each class needs {fewest} images: {listing(small)}."
            )
        return self


def catalogue(folder: Path, hints: Hints = NO_HINTS, most: int = MOST_IMAGES) -> Catalogue:
    """The images below a folder. Labels come from its tables first, and then from its folders."""
    images, others, in_headers = list_contents(folder, most)
    files = [path.relative_to(folder).as_posix() for path in images]
    sides, parents = take_sides([tuple(file.split("/")[:-1]) for file in files])
    parents = without_patients(without_wrappers(parents, sides), in_headers)
    class_folders = outer_folders(parents) if may_be_classes(parents) else [""] * len(files)
    paths, finder = [hints.labels] if hints.labels else tables_among(others), Finder(files)
    tables = [table for path in paths if (table := read_table(path, finder))]
    if hints != NO_HINTS and not tables:
        raise InputError(f"No table names an image in {folder}. Looked in: {listing(paths)}.")
    said, notes, label_columns = read_statements(
        tables, folder, finder, sides, hints, class_folders
    )
    used = {table.path.resolve() for table in tables}
    if unread := [p.relative_to(folder).as_posix() for p in others if p.resolve() not in used]:
        notes.append(f"Not read, as neither an image nor a table of labels: {listing(unread)}.")
    if empty := _empty_folders(folder, files):
        notes.append(f"These folders hold no images: {listing(empty)}.")

    names, distinct = _labels(said, files, parents, sides)
    sheets = [path for path in others if path.suffix.lower() in WORKBOOKS]
    if not any(names) and (sheets := sheets + [p for p in paths if p.resolve() not in used]):
        raise InputError(
            f"No labels were found in {listing(sheets)}. Save the table as CSV, with the images' "
            "names in a column 'file' and their classes in a column 'label'."
        )
    labels, classes = number_classes(names, distinct)
    notes += _doubts(names, classes, class_folders)
    patients = find_patients(said, files, names, in_headers)
    return Catalogue(
        folder,
        np.array(images),
        np.array(files),
        labels,
        classes,
        _sides(said, files, sides),
        patients.groups,
        (*notes, patients.note),
        label_columns,
        patients.sources,
    )


def _labels(
    said: pd.DataFrame, files: Sequence[str], parents: Sequence[Folders], sides: Sequence[str]
) -> tuple[list[str], set[str]]:
    """Each image's label as it is spelt, or "", and the labels whose exact spelling matters."""
    stated = _stated(said, "label", files, "have more than one label")
    if not stated:
        by_folder = classes_from(parents)
        return by_folder, distinct_spellings(by_folder, sides, set())
    by_folder = classes_beside(stated, parents)
    names = [label or folder for label, folder in zip(stated, by_folder, strict=True)]
    return names, distinct_spellings(by_folder, sides, set(stated))


def _doubts(
    names: Sequence[str], classes: Sequence[str], class_folders: Sequence[str]
) -> list[str]:
    """Notes on the labels that could have been read another way."""
    notes = []
    unused = {folder for name, folder in zip(names, class_folders, strict=True) if not name}
    if unused := unused - {""}:
        notes.append(
            f"Not read as classes, as no table has such labels: {listing(sorted(unused))}."
        )
    if respelt := sorted({composed(name) for name in set(names)} - {"", *classes}):
        notes.append(f"Read as other spellings of a class: {listing(respelt)}.")
    if gaps := [name for name in classes if name and plain(name) in UNKNOWN]:
        notes.append(
            f"Read as a class: {listing(gaps)}. For a missing label, leave the cell empty."
        )
    return notes


def _empty_folders(folder: Path, files: Sequence[str]) -> list[str]:
    """Those beside a folder of images, which may be classes that failed to copy."""
    full = {outer for own in {Path(file).parent for file in files} for outer in (own, *own.parents)}
    beside = (
        path.relative_to(folder)
        for outer in {own.parent for own in full if own.name}
        for path in (folder / outer).iterdir()
        if path.is_dir()
    )
    return sorted(path.as_posix() for path in beside if path not in full and not is_clutter(path))


def _stated(said: pd.DataFrame, what: str, files: Sequence[str], clash: str) -> list[str]:
    """What the tables say of each image, in their column `what`. No list if they say nothing."""
    given = said[said[what] != ""]
    given = given[~given.assign(key=given[what].map(plain)).duplicated(["row", "key"]).to_numpy()]
    if len(twice := given[given.duplicated("row", keep=False)]):
        both = twice.groupby("row")[what].agg(" and ".join)
        named = listing(f"{files[row]} ({texts})" for row, texts in both.items())
        raise InputError(f"These images {clash}: {named}.")
    by_row = given.set_index("row")[what]
    return by_row.reindex(range(len(files)), fill_value="").tolist() if len(given) else []


def _sides(said: pd.DataFrame, files: Sequence[str], by_folder: list[str]) -> np.ndarray:
    """A column comes first, then the folders, and then the names of the tables."""
    clash = "are on two sides of the split"
    stated = _stated(said, "side", files, clash) or [""] * len(files)
    sides = pd.Series(stated).replace("", None).fillna(pd.Series(by_folder))
    if len(torn := np.compress(np.equal(by_folder, TEST) & (sides != TEST), files)):
        raise InputError(f"A table trains on these images of a test folder: {listing(torn)}.")
    if (unsaid := sides == "").any():
        listed = _stated(said[unsaid[said["row"]].to_numpy()], "listed", files, clash)
        sides = sides.mask(unsaid, pd.Series(listed or [""] * len(files)))
    if not (sides == TRAIN).any():
        sides = sides.replace("", TRAIN)
    if len(set(sides) - {""}) < 2:
        return np.full(len(files), "")
    if len(loose := np.compress(sides == "", files)):
        raise InputError(f"These images are on no side of the split: {listing(loose)}.")
    return sides.to_numpy(str)
