"""A copy of a user's images as `train`, `val` and `test` folders, with no leak between them."""

import re
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook._support.files import replacing
from secondlook._support.progress import progress
from secondlook._support.spreadsheets import to_csv
from secondlook.data.catalogue import UNLABELLED, Catalogue
from secondlook.data.grouping import groups_by_class, joined
from secondlook.errors import InputError, listing
from secondlook.evaluation.copies import find_copies
from secondlook.evaluation.splits import split_by_shares
from secondlook.runs import folder

SIDES, TABLE = ("train", "val", "test"), "split.csv"
# What some system forbids in a name, or would take for a path or a hidden folder.
UNSAFE = re.compile(r'[<>:"/\\|?*%\x00-\x1f]|^\.|[. ]$')


def write_split(
    found: Catalogue, out: Path, shares: tuple[float, float, float], seed: int
) -> pd.DataFrame:
    """Copy the labelled images to `out`, which must be new or empty. Your own split is pooled.

    Returns a row for each copy: its new `file`, `label`, `side`, `group` and `original` name.
    """
    folder.check_outside(out, found.folder)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder, so it is left alone. Choose another.")
    if len(found.classes) < 2:
        raise InputError(f"{found.folder} needs labels of two or more classes.")
    # An image with no label is left out, but may still link two that have one.
    twins = find_copies(found.paths.tolist(), white=found.white).groups
    labelled = found.labels != UNLABELLED
    found, groups = found.take(labelled), joined(twins, found.patients)[labelled]
    sides = split_by_shares(found.labels, groups, shares, seed)
    _require_every_class(found, groups, sides, int(np.count_nonzero(shares)))
    table = pd.DataFrame(
        {
            "label": np.take(found.classes, found.labels),
            "side": np.take(SIDES, sides),
            "group": pd.factorize(groups)[0] + 1,
            "original": found.files,
        }
    )
    table.insert(0, "file", _new_names(table))
    with replacing(out) as draft:
        # Not `exist_ok`: where letter case is ignored, the classes A and a must not merge.
        for place in sorted({file.rpartition("/")[0] for file in table["file"]}):
            (draft / place).mkdir(parents=True)
        for row in progress(range(len(table)), "Copying", leave=False):
            shutil.copyfile(found.paths[row], draft / table.at[row, "file"])
        (draft / TABLE).write_bytes(to_csv(table[["file", "group", "original"]]))
    return table


def _require_every_class(
    found: Catalogue, groups: np.ndarray, sides: np.ndarray, count: int
) -> None:
    classes = len(found.classes)
    distinct = groups_by_class(found.labels, groups, classes)
    if len(short := np.flatnonzero(groups_by_class(found.labels, sides, classes) < count)):
        names = listing(f"{found.classes[label]} has {distinct[label]}" for label in short)
        raise InputError(
            f"Too few groups to put every class on all {count} sides, counting twins and each "
            f"patient once: {names}."
        )


def _new_names(table: pd.DataFrame) -> list[str]:
    """`side/class/name`. Where files share a name, their folders and then a number set it apart."""
    plain_names = table["original"].str.rpartition("/")[2]
    repeats = (
        plain_names.str.casefold()
        .groupby(table["label"])
        .transform(pd.Series.duplicated, keep=False)
    )
    names, taken = [], Counter[str]()
    for row, name in zip(
        table.itertuples(), plain_names.mask(repeats, table["original"]), strict=True
    ):
        place = f"{row.side}/{UNSAFE.sub(lambda mark: f'%{ord(mark[0]):02X}', row.label)}"
        name = name.replace("/", "_")
        while taken[key := f"{place}/{name}".casefold()]:
            taken[key] += 1
            name = f"{taken[key]}_{name}"
        taken[key] = 1
        names.append(f"{place}/{name}")
    return names
