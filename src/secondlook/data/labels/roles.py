"""What each column of a user's tables is for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from secondlook.data.labels.folders import side_named
from secondlook.data.labels.names import Finder, plain
from secondlook.data.labels.one_hot import class_columns, could_be_labels
from secondlook.data.labels.tables import GROUP, LABEL, Table, named_as
from secondlook.errors import InputError, listing


@dataclass(frozen=True)
class Hints:
    """What to read where it cannot be guessed."""

    labels: Path | None = None
    label_column: str | None = None
    group_column: str | None = None


@dataclass
class Roles:
    """The columns of one table, by what they are used for."""

    labels: list[str]
    groups: list[str]
    split: list[str]
    spare: list[str]  # those whose names say nothing
    is_one_hot: bool = False  # each of `labels` then stands for a class


def assign_roles(
    tables: Sequence[Table], hints: Hints, finder: Finder, class_folders: Sequence[str]
) -> list[Roles]:
    """The roles in each table. `class_folders` has each image's, or "" if it is in none."""
    label, group = (_hinted(name, tables) for name in (hints.label_column, hints.group_column))
    roles = [_by_name(table, label, group) for table in tables]
    if not label:
        one_hot = [_as_one_hot(table, group, finder, class_folders) for table in tables]
        guessed = [new or old for new, old in zip(one_hot, roles, strict=True)]
        # Beside a table with a label column, one of yes and no describes something else.
        if all(own.is_one_hot for own in guessed if own.labels):
            roles = guessed
    if any(class_folders):
        for table, own in zip(tables, roles, strict=True):
            if not label and not own.labels and own.spare:
                classes = _classes_of_other_images(table, finder, class_folders)
                own.labels = [name for name in own.spare if classes & table.values_in(name)]
    elif not any(own.labels for own in roles):
        spare = sorted({name for own in roles for name in own.spare})
        _require_one(spare, listing(table.path for table in tables))
        for own in roles:
            own.labels = own.spare
    for table, own in zip(tables, roles, strict=True):
        if not own.is_one_hot:
            _require_one(own.labels, str(table.path))
    return roles


def _by_name(table: Table, label: str, group: str, taken: Sequence[str] = ()) -> Roles:
    """The roles that the user's hints and the usual names give to the columns not yet `taken`."""
    rest = [name for name in table.others if name not in (label, group, *taken)]
    split = [name for name in rest if not named_as(LABEL, name) and _names_sides(table, name)]
    groups = [name for name in rest if named_as(GROUP, name) and name not in split]
    usual = ["label"] if "label" in rest else [name for name in rest if named_as(LABEL, name)]
    labels = [name for name in table.others if name == label] if label else usual
    if group and group in table.cells:
        groups.append(group)
    spare = [name for name in rest if name not in [*split, *groups, "id"]]
    return Roles(labels, groups, split[:1], spare)


def _as_one_hot(
    table: Table, group: str, finder: Finder, class_folders: Sequence[str]
) -> Roles | None:
    """None unless the table is one-hot, and neither another column nor the folders give labels."""
    columns = [name for name in class_columns(table) if name != group]
    rest = _by_name(table, "", group, taken=columns)
    if not columns or any(could_be_labels(table, name) for name in rest.spare):
        return None
    if any(class_folders) and not _classes_of_other_images(table, finder, class_folders) & {
        *columns
    }:
        return None
    return Roles(columns, rest.groups, rest.split, rest.spare, is_one_hot=True)


def _classes_of_other_images(
    table: Table, finder: Finder, class_folders: Sequence[str]
) -> set[str]:
    """The names of the class folders, if the table is about images that are outside them."""
    found = filter(None, map(finder, table[table.ids]))
    if any(all(class_folders[row] for row in rows) for rows in found):
        return set()
    return set(map(plain, set(class_folders))) - {""}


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
    sides = set(map(side_named, table.values_in(name)))
    return "" not in sides or len(sides) > 2
