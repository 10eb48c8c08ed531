"""Batik Nitik 960 (Minarno, Soesanti and Nugroho; CC BY 4.0): 60 motifs, four crops of each."""

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook.data.catalogue import Catalogue, catalogue
from secondlook.data.imageset import ImageSet
from secondlook.data.labels.folders import may_be_classes, take_sides
from secondlook.data.labels.names import Finder
from secondlook.data.labels.tables import read_table, tables_among
from secondlook.data.listing import find_files, find_images
from secondlook.data.loading import MOST_IN_MEMORY, DataSpec, load_set
from secondlook.data.sources import Source
from secondlook.errors import InputError, listing
from secondlook.evaluation.groups import FEWEST_GROUPS
from secondlook.studies.batik.published import NAMED_MOTIFS
from secondlook.studies.batik.standin import CROPS, stand_in

SIZE = 512
MOST_WHOLE = 2000  # of a user's images, as each is held at 512 px
FILE_NAME = re.compile(r"(\d+)[ _]+(.+?)[ _]+(\d+)")
ROTATED = re.compile(r"rotate[ _]*(90|180|270)$", re.IGNORECASE)


def unrotated(folder: Path) -> list[Path]:
    """The download also holds three rotations of each crop, which the paper leaves out."""
    return [path for path in find_images(folder) if not ROTATED.search(path.stem)]


SOURCE = Source(
    "batik",
    "https://data.mendeley.com/public-api/zip/sgh484jxzy/download/3",
    "a37911c773e663a972f1499d0879f82c16bf13fb7b6c68737037ffdb758632d2",
    unrotated,
)
# The fingerprint of the same files with their motifs, so that a relabelled set differs.
OFFICIAL = "43b91fb674386242250af5ddbf52567087700fc21322e65de0931ea363993302"


def load(
    data_dir: Path | None, motifs: int, allow_stand_in: bool, crops: int | None = None
) -> ImageSet:
    """At most `motifs` motifs: those that the paper names, then the others by number.

    Of a user's classes, at most `crops` images each.
    """
    reader = partial(read, crops=crops)
    spec = DataSpec((SOURCE,), reader, lambda data: data.fingerprint == OFFICIAL, stand_in)
    data = load_set(spec, [data_dir], SIZE, CROPS * motifs if allow_stand_in else 0)
    if motifs < len(data.classes):
        subset = f"This run uses {motifs} of the {len(data.classes)} motifs."
        data = replace(data, note=f"{subset} {data.note}".strip())
    unnamed_last = np.argsort([name not in NAMED_MOTIFS for name in data.classes], kind="stable")
    return data.with_classes(unnamed_last[:motifs].tolist())


def read(folder: Path, crops: int | None = None) -> Catalogue:
    """Images named `<number> <motif> <crop>`, in order of number and crop; or else a user's set."""
    if not _is_named_as_nitik(unrotated(folder)) or _is_labelled_otherwise(folder):
        return _read_own(folder, crops)
    table = _parse_names(folder)
    paths = table["path"].tolist()
    root = os.path.commonpath([path.parent for path in paths])
    files = [path.relative_to(root).as_posix() for path in paths]
    rotated = len(find_images(folder)) - len(paths)
    notes = [f"{rotated} rotated copies were left out, as in the paper."] if rotated else []
    labels, motifs = pd.factorize(table["motif"])
    return Catalogue.of(folder, paths, files, labels, motifs, notes)


def fewest_groups(data: ImageSet) -> int:
    """In Batik Nitik, a motif's crops may all be one file. It is then never tested."""
    return 1 if _is_named_as_nitik([Path(file) for file in data.files]) else FEWEST_GROUPS


def _is_named_as_nitik(paths: list[Path]) -> bool:
    """Whether most names give a number and a motif, and most motifs have a number of their own.

    A camera's names, such as `20260131_101500_1.jpg`, have no letters for a motif.
    """
    matches = (FILE_NAME.fullmatch(path.stem.strip()) for path in paths)
    named = [(int(m[1]), m[2].lower()) for m in matches if m and re.search(r"[^\W\d_]", m[2])]
    numbers, motifs = (len({pair[place] for pair in named}) for place in (0, 1))
    fewest = 3 if paths else 0  # an empty folder gets the message about batik images
    return 2 * len(named) >= len(paths) and 2 * min(numbers, motifs) >= max(numbers, motifs, fewest)


def _is_labelled_otherwise(folder: Path) -> bool:
    """By a table, or by folders that are not one for each motif."""
    files = [path.relative_to(folder) for path in unrotated(folder)]
    if not files:
        return False
    finder = Finder([file.as_posix() for file in files])
    if any(read_table(path, finder) for path in tables_among(find_files(folder))):
        return True
    _, parents = take_sides([file.parent.parts for file in files])
    numbers = [re.split("[ _]", file.stem)[0] for file in files]
    pairs = len(set(zip(parents, numbers, strict=True)))
    return may_be_classes(parents) and not pairs == len(set(parents)) == len(set(numbers))


def _read_own(folder: Path, crops: int | None) -> Catalogue:
    found = catalogue(folder, most=MOST_IN_MEMORY if crops else MOST_WHOLE)
    found = found.require_classes(CROPS)
    if crops and np.bincount(found.labels).max() > crops:
        # One image of each patient comes before a second of any.
        rows = pd.Series(np.random.default_rng(0).permutation(len(found)))
        turn = rows.groupby([found.labels[rows], found.patients[rows]]).cumcount()
        rows = rows[turn.sort_values(kind="stable").index]
        note = f"This profile uses at most {crops} images of each class."
        chosen = np.sort(rows.groupby(found.labels[rows]).head(crops))
        found = replace(found.take(chosen), notes=(*found.notes, note))
    return found


def _parse_names(folder: Path) -> pd.DataFrame:
    matches = {path: FILE_NAME.fullmatch(path.stem.strip()) for path in unrotated(folder)}
    if not matches:
        raise InputError(f"There are no batik images in {folder}.")
    if odd := [path.name for path, match in matches.items() if not match]:
        raise InputError(
            f"Batik images are named like '1 Sekar Kemuning 1.jpg' (number, motif, crop). "
            f"In {folder}, these are not: {listing(odd)}."
        )
    rows = [(int(m[1]), m[2], int(m[3]), path) for path, m in matches.items() if m]
    table = pd.DataFrame(rows, columns=["number", "motif", "crop", "path"])
    table = table.sort_values(["number", "crop"])
    table["motif"] = table["motif"].str.replace(r"[ _]+", " ", regex=True).str.title()
    for key, other in (("number", "motif"), ("motif", "number")):
        if len(mixed := table[table.groupby(key)[other].transform("nunique") > 1]):
            names = listing(path.name for path in mixed["path"])
            raise InputError(f"One {key} goes with more than one {other}: {names}.")
    if len(repeated := table[table.duplicated(["number", "crop"], keep=False)]):
        names = listing(path.relative_to(folder) for path in repeated["path"])
        raise InputError(f"The same crop is there more than once: {names}.")
    crops = table["motif"].value_counts()
    if len(short := crops[crops < CROPS]):
        names = listing(f"{motif} has {count}" for motif, count in short.items())
        raise InputError(f"Each motif needs {CROPS} crops, one for each fold: {names}.")
    if len(crops) < 2:
        raise InputError(f"There is only one motif in {folder}; at least two are needed.")
    return table
