"""Tables with a column for each class, and a 1 in that of the image."""

import pandas as pd

from secondlook.data.labels.names import plain
from secondlook.data.labels.tables import GROUP, LABEL, Table, named_as
from secondlook.errors import InputError, listing

YES = {"1", "true", "t", "yes", "y", "x"}
NO = {"0", "false", "f", "no", "n", "", "na", "n/a", "#n/a", "nan"}
ROBOFLOW_TABLE, ROBOFLOW_NO_CLASS = "_classes.csv", "unlabeled"
MOST_CLASSES_OF_A_RIVAL = 20


def class_columns(table: Table) -> list[str]:
    """The columns of a one-hot table that stand for classes. Empty for any other table."""
    values = {name: table.values_in(name) for name in table.others}
    flags = [name for name in values if values[name] <= YES | NO and values[name] != {""}]
    if table.path.name.lower() == ROBOFLOW_TABLE and flags == table.others:
        return flags
    if any(named_as(LABEL, name) for name in table.others):
        return []
    # `person` is a class if it excludes the others, and else it numbers two patients.
    if flags and (_marks(table, flags).sum(axis=1) > 1).any():
        flags = [name for name in flags if not named_as(GROUP, name)]
    return flags if len(flags) > 1 else []


def could_be_labels(table: Table, name: str) -> bool:
    """Whether a column repeats a few values, as classes do and ages or remarks do not."""
    return 1 < len(table.values_in(name)) <= min(MOST_CLASSES_OF_A_RIVAL, len(table.cells) / 2)


def one_hot_labels(table: Table, columns: list[str]) -> pd.Series:
    """For each row, the heading of the column that is marked; empty if none is."""
    marks = _marks(table, columns)
    if len(several := table[table.ids][marks.sum(axis=1) > 1]):
        raise InputError(
            f"{table.path} marks more than one of {listing(columns)} for {listing(several)}. "
            "An image has one class: add a column 'label', or choose one with --label-column."
        )
    marked = marks.idxmax(axis=1)
    has_class = marks.any(axis=1) & (marked != ROBOFLOW_NO_CLASS)
    return marked.map(table.headings).where(has_class, "")


def _marks(table: Table, columns: list[str]) -> pd.DataFrame:
    """(rows, columns) of booleans."""
    return pd.DataFrame({name: table[name].map(plain).isin(YES) for name in columns})
