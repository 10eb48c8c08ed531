"""What a user's tables say of each image: its label, its side of the split, and its patient."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pandas as pd

from secondlook.data.labels.folders import side_named
from secondlook.data.labels.names import Finder, folded
from secondlook.data.labels.tables import GROUP, LABEL, Table, named_as, not_utf8
from secondlook.errors import InputError, listing

UNKNOWN = ["na", "n/a", "nan", "null"]
PEOPLE = {"subject": "patient", "participant": "patient", "person": "patient"}


@dataclass(frozen=True)
class Hints:
    """What to read where it cannot be guessed."""

    labels: Path | None = None
    label_column: str | None = None
    group_column: str | None = None


@dataclass(frozen=True)
class Roles:
    """The columns of one table, by what they are used for."""

    labels: list[str]
    groups: list[str]
    split: list[str]


def read_statements(
    tables: Sequence[Table],
    folder: Path,
    finder: Finder,
    sides: Sequence[str],
    hints: Hints,
    has_class_folders: bool,
) -> tuple[pd.DataFrame, list[str], dict[Path, str]]:
    """A row for each row of the tables, a note on each table, and each one's label column.

    `row` is the image's number. `side` comes from a column, and `listed` from the table's name.
    Each column that starts with `group` holds a patient's name.
    """
    parts, notes = [pd.DataFrame(columns=["row", "label", "side", "listed"])], []
    label_columns = {}
    for table, roles in zip(tables, _roles(tables, hints, has_class_folders), strict=True):
        used = {"labels": roles.labels, "patients or groups": roles.groups, "split": roles.split}
        if any(used.values()) or side_named(table.path.stem):
            said = _said(table, roles)
            beside = Path(os.path.relpath(table.path.parent, folder)).as_posix()
            parts.append(said.assign(row=_rows(said, finder, sides, beside, table.path)))
        if roles.labels:
            label_columns[table.path] = roles.labels[0]
        taken = set(chain(*used.values()))
        used["nothing"] = [name for name in table.others if name not in taken]
        note = "; ".join(f"{role} from {listing(names)}" for role, names in used.items() if names)
        notes.append(f"Read in {table.path.name}: {note or 'only names'}.")
    return pd.concat(parts), notes, label_columns


def _roles(tables: Sequence[Table], hints: Hints, has_class_folders: bool) -> list[Roles]:
    label, group = (_hinted(name, tables) for name in (hints.label_column, hints.group_column))
    roles, spare = [], []
    for table in tables:
        rest = [name for name in table.others if name not in (label, group)]
        split = [name for name in rest if not named_as(LABEL, name) and _names_sides(table, name)]
        groups = [name for name in rest if named_as(GROUP, name) and name not in split]
        usual = ["label"] if "label" in rest else [name for name in rest if named_as(LABEL, name)]
        labels = [name for name in table.others if name == label] if label else usual
        groups += [group] if group and group in table.cells else []
        roles.append(Roles(labels, groups, split[:1]))
        spare.append([name for name in rest if name not in [*split, *groups, "id"]])
    if not has_class_folders and not any(own.labels for own in roles):
        _require_one(sorted(set().union(*spare)), listing(table.path for table in tables))
        for own, names in zip(roles, spare, strict=True):
            own.labels.extend(names)
    for table, own in zip(tables, roles, strict=True):
        _require_one(own.labels, str(table.path))
    return roles


def _hinted(name: str | None, tables: Sequence[Table]) -> str:
    present = dict.fromkeys(own for table in tables for own in table.cells.columns if own)
    if name and name.lower() not in present:
        raise InputError(f"No table has a column '{name}'. There are {listing(present)}.")
    return (name or "").lower()


def _require_one(labels: list[str], where: str) -> None:
    if len(labels) > 1:
        raise InputError(
            f"In {where}, the labels could be in any of {listing(labels)}. "
            "Rename one column 'label', or name it with --label-column."
        )


def _names_sides(table: Table, name: str) -> bool:
    sides = set(map(side_named, set(table.cells[[name]].to_numpy().ravel())))
    return "" not in sides or len(sides) > 2


def _said(table: Table, roles: Roles) -> pd.DataFrame:
    said = pd.DataFrame({"id": table[table.ids], "listed": side_named(table.path.stem)})
    said["label"] = table[roles.labels[0]] if roles.labels else ""
    said["side"] = table[roles.split[0]].map(side_named) if roles.split else ""
    kinds = Counter[str]()
    for name in roles.groups:
        # One table's `Patient ID` is another's `patient`.
        kind = match[1] if (match := named_as(GROUP, name)) else name
        kinds[kind := PEOPLE.get(kind, kind)] += 1
        said[f"group {kind} {kinds[kind]}"] = table[name].map(plain).replace(UNKNOWN, "")
    if (said["label"] + said["id"]).str.contains("\ufffd").any():
        raise not_utf8(table.path)
    if roles.labels and len(blank := said["id"][said["label"] == ""]):
        raise InputError(f"{table.path} gives no label to {listing(blank)}.")
    if roles.split and len(blank := said["id"][said["side"] == ""]):
        raise InputError(
            f"In {table.path}, the column {roles.split[0]} must say train, val or test for "
            f"{listing(blank)}."
        )
    return said


def plain(name: str) -> str:
    """Equal for the spellings of one class or patient. A column with gaps saves 1 as 1.0."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", folded(name))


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
