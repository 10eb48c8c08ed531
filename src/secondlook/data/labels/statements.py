"""What a user's tables say of each image: its label, its side of the split, and its patient."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import pandas as pd

from secondlook.data.labels.folders import side_named
from secondlook.data.labels.names import Finder, plain
from secondlook.data.labels.one_hot import one_hot_labels
from secondlook.data.labels.roles import Hints, Roles, assign_roles
from secondlook.data.labels.tables import GROUP, Table, named_as, not_utf8
from secondlook.errors import InputError, listing

# What programs write for a gap. Among words, only the first kind cannot be the name of a class.
GAPS = {"", "#n/a", "<na>"}
UNKNOWN = GAPS | {"na", "n/a", "nan", "null", "none", "?", "-", "."}
NUMBER = re.compile(r"[-+]?\d*[.,]?\d+|true|false")
PEOPLE = {"subject": "patient", "participant": "patient", "person": "patient"}


def read_statements(
    tables: Sequence[Table],
    folder: Path,
    finder: Finder,
    sides: Sequence[str],
    hints: Hints,
    class_folders: Sequence[str],
) -> tuple[pd.DataFrame, list[str], dict[Path, str]]:
    """A row for each row of the tables, a note on each table, and each one's label column.

    `row` is the image's number. `side` comes from a column, and `listed` from the table's name.
    Each column that starts with `group` holds a patient's name. A missing label is empty.
    """
    parts, notes = [pd.DataFrame(columns=["row", "label", "side", "listed"])], []
    label_columns = {}
    for table, roles in zip(
        tables, assign_roles(tables, hints, finder, class_folders), strict=True
    ):
        used = {"labels": roles.labels, "patients or groups": roles.groups, "split": roles.split}
        if any(used.values()) or side_named(table.path.stem):
            said = _said(table, roles)
            beside = Path(os.path.relpath(table.path.parent, folder)).as_posix()
            parts.append(said.assign(row=_rows(said, finder, sides, beside, table.path)))
        if roles.labels:
            label_columns[table.path] = ", ".join(roles.labels)
        taken = set(chain(*used.values()))
        used["nothing"] = [name for name in table.others if name not in taken]
        note = "; ".join(f"{role} from {listing(names)}" for role, names in used.items() if names)
        notes.append(f"Read in {table.path.name}: {note or 'only names'}.")
    return pd.concat(parts), notes, label_columns


def _said(table: Table, roles: Roles) -> pd.DataFrame:
    said = pd.DataFrame({"id": table[table.ids], "listed": side_named(table.path.stem)})
    said["label"] = _labels(table, roles) if roles.labels else ""
    said["side"] = table[roles.split[0]].map(side_named) if roles.split else ""
    kinds = Counter[str]()
    for name in roles.groups:
        # One table's `Patient ID` is another's `patient`.
        kind = match[1] if (match := named_as(GROUP, name)) else name
        kinds[kind := PEOPLE.get(kind, kind)] += 1
        said[f"group {kind} {kinds[kind]}"] = table[name].map(plain).replace(list(UNKNOWN), "")
    if (said["label"] + said["id"]).str.contains("\ufffd").any():
        raise not_utf8(table.path)
    if roles.split and len(blank := said["id"][said["side"] == ""]):
        raise InputError(
            f"In {table.path}, the column {roles.split[0]} must say train, val or test for "
            f"{listing(blank)}."
        )
    return said


def _labels(table: Table, roles: Roles) -> pd.Series:
    """Empty where there is none. `NA` is a gap among numbers, but may be a class among words."""
    if roles.is_one_hot:
        return one_hot_labels(table, roles.labels)
    (name,) = roles.labels
    is_numeric = all(map(NUMBER.fullmatch, table.values_in(name) - UNKNOWN))
    return table[name].mask(table[name].map(plain).isin(UNKNOWN if is_numeric else GAPS), "")


def _rows(
    said: pd.DataFrame, finder: Finder, sides: Sequence[str], beside: str, path: Path
) -> list[int]:
    rows, missing, unclear = [], [], []
    for text, side in zip(said["id"], said["side"].replace("", side_named(path.stem)), strict=True):
        found = finder(text)
        if len(found) > 1:
            found = [row for row in found if sides[row] == side] or found
            found = [row for row in found if finder.is_exactly(row, f"{beside}/{text}")] or found
        rows += found[:1]
        if not found:
            missing.append(text or "a row with no name")
        elif len(found) > 1:
            unclear.append(f"{text} ({' or '.join(finder.names[row] for row in found[:3])})")
    if missing:
        raise InputError(f"{path} lists images that are not there: {listing(missing)}.")
    if unclear:
        raise InputError(f"In {path}, these fit more than one image: {listing(unclear)}.")
    return rows
