"""Every image of a user's folder, with its class, its side of the split and its patient."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from secondlook.data.images import SUFFIXES, find_files, is_clutter
from secondlook.data.labels.folders import TEST, TRAIN, classes_from, may_be_classes, take_sides
from secondlook.data.labels.names import Finder
from secondlook.data.labels.statements import Hints, plain, read_statements
from secondlook.data.labels.tables import read_table, tables_among
from secondlook.errors import InputError, listing
from secondlook.evaluation.twins import joined

MOST_IMAGES = 200_000
WORKBOOKS = {".xlsx", ".xls", ".ods", ".numbers"}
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
    paths, finder = [hints.labels] if hints.labels else tables_among(others), Finder(files)
    tables = [table for path in paths if (table := read_table(path, finder))]
    if hints != NO_HINTS and not tables:
        raise InputError(f"No table names an image in {folder}. Looked in: {listing(paths)}.")
    said, notes = read_statements(tables, folder, finder, sides, hints, may_be_classes(parents))
    used = {table.path.resolve() for table in tables}
    if unread := [p.relative_to(folder).as_posix() for p in others if p.resolve() not in used]:
        notes.append(f"Not read, as neither an image nor a table of labels: {listing(unread)}.")
    if empty := _empty_folders(folder, files):
        notes.append(f"These folders hold no images: {listing(empty)}.")

    names = _stated(said, "label", files, "have more than one label") or classes_from(parents)
    if any(names) and len(loose := np.compress([not name for name in names], files)):
        raise InputError(f"These images in {folder} have no label: {listing(loose)}.")
    sheets = [path for path in others if path.suffix.lower() in WORKBOOKS]
    if not any(names) and (sheets := sheets + [p for p in paths if p.resolve() not in used]):
        raise InputError(
            f"No labels were found in {listing(sheets)}. Save the table as CSV, with the images' "
            "names in a column 'file' and their classes in a column 'label'."
        )
    return Catalogue(
        folder,
        np.array(files),
        *_numbered(names),
        _sides(said, files, sides),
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
    if garbled := [ascii(path.name) for path in found if re.search("[\ud800-\udfff]", str(path))]:
        raise InputError(f"Rename these, as their paths are not valid text: {listing(garbled)}.")
    if not (images := [path for path in found if path.suffix.lower() in SUFFIXES]):
        raise InputError(f"There are no images in {folder}.")
    if len(images) > most:
        raise InputError(f"{folder} holds {len(images):,} images; the limit is {most:,}.")
    return images, [path for path in found if path.suffix.lower() not in SUFFIXES]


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


def _numbered(names: Sequence[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Names that differ only in letter case are one class, spelt as it most often is."""
    spellings = pd.Series(names).value_counts().index[::-1]
    spelt = {plain(name): unicodedata.normalize("NFC", name).strip() for name in spellings}
    order = sorted(spelt, key=lambda key: (re.sub(r"\d+", lambda n: n[0].zfill(20), key), key))
    number = {name: order.index(plain(name)) for name in spellings}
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
