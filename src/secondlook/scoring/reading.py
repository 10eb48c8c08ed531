"""A file of predictions, as any tool or spreadsheet saves it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from secondlook.data.labels.cells import Reading, column, readings, require_headings
from secondlook.data.labels.names import EXTENSION, plain
from secondlook.data.labels.tables import GROUP, ID, LABEL, named_as, not_utf8
from secondlook.errors import InputError, listing

CLASS = "(label|class|grade|diagnosis)?s?"
SAYS_TRUE = rf"y|ytest|y?(true|truth|actual|groundtruth|gt|obs|observed){CLASS}"
TRUTH = re.compile(rf"{LABEL.pattern}|{SAYS_TRUE}")
PREDICTED = re.compile(rf"y?(pred|predicted|prediction|hat|guess){CLASS}")
CHANCE = r"(?:y[\W_]?)?(?:pred(?:icted)?[\W_]?)?(?:probability|proba|prob|score|p)"
OF_A_CLASS = re.compile(rf"{CHANCE}(?:[_ .:-]|(?=\d))(.+)|{CHANCE}\((.+)\)|(.+)[_ .]{CHANCE}")
GAPS = ["#N/A", "nan", "NaN", "<NA>"]


@dataclass(frozen=True)
class Predictions:
    """Text, with a row for each image."""

    path: Path
    files: pd.Series | None
    labels: pd.Series | None  # the other file may have them
    predicted: pd.Series
    groups: pd.DataFrame  # any columns whose equal cells tie images together
    chances: dict[str, pd.Series]  # by the class that a heading names; "" for a lone probability


def read(path: Path, group: str | None = None, experiment: str = "") -> Predictions:
    cells = _one_experiment(_table(path).cells, experiment, path)
    names = [name for name in cells.columns if name]
    predicted = _only([name for name in names if named_as(PREDICTED, name)], "predictions", path)
    labels = _only(_truth_columns(cells, names, path), "true labels", path)
    files = _id_column(cells, names, path)
    groups = [name for name in names if name == group.lower()] if group else _group_columns(names)
    for name in filter(None, (predicted, labels, *groups)):
        cells = cells.assign(**{name: _spelt_alike(column(cells, name, path))})
    for name in filter(None, (predicted, labels, files, *groups)):
        if column(cells, name, path).str.contains("\N{REPLACEMENT CHARACTER}").any():
            raise not_utf8(path)
    for name in filter(None, (predicted, labels, files)):
        if blank := list(cells.index[column(cells, name, path) == ""] + 1):
            raise InputError(
                f"In {path}, '{name}' is empty in row {listing(blank, 5)} of the data."
            )
    return Predictions(
        path,
        cells[files].str.replace("\\", "/") if files else None,
        cells[labels] if labels else None,
        cells[predicted],
        pd.DataFrame({name: column(cells, name, path).map(plain) for name in groups}, cells.index),
        {name: column(cells, own, path) for name, own in _chance_columns(names, path).items()},
    )


def _table(path: Path) -> Reading:
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    with path.open("rb") as file:
        if b"\0" in file.read(100_000):
            raise not_utf8(path)

    def is_header(cells: list[str]) -> bool:
        return sum(map(bool, cells)) > 1 and any(named_as(PREDICTED, cell) for cell in cells)

    # A title can pass as a header too, so the one with the most known names wins.
    found = max(readings(path, is_header), key=_known_names, default=None)
    if found is None:
        raise InputError(f"{path} needs a header, such as file,label,predicted.")
    require_headings(found, path)
    if found.cells.empty:
        raise InputError(f"{path} has no rows under its header.")
    return found


def _known_names(reading: Reading) -> int:
    kinds = ID, TRUTH, PREDICTED, GROUP
    return sum(any(named_as(kind, name) for kind in kinds) for name in reading.cells.columns)


def _one_experiment(cells: pd.DataFrame, wanted: str, path: Path) -> pd.DataFrame:
    """A chapter's `predictions.csv` holds several."""
    if "experiment" not in cells:
        if wanted:
            raise InputError(f"{path} has no column 'experiment' to choose {wanted} by.")
        return cells
    names = list(column(cells, "experiment", path).unique())
    if not wanted and len(names) == 1:
        return cells
    if wanted not in names:
        raise InputError(
            f"Choose one of {path}'s experiments with --experiment: {'; '.join(names)}."
        )
    return cells[cells["experiment"] == wanted]


def _only(names: Sequence[str], what: str, path: Path) -> str:
    if len(set(names)) > 1:
        raise InputError(f"In {path}, the {what} could be in any of {listing(names)}. Keep one.")
    return next(iter(names), "")


def _id_column(cells: pd.DataFrame, names: Sequence[str], path: Path) -> str:
    """File names come before other ids, and a bare `id`, which may only count the rows, last."""

    def rank(name: str) -> tuple[bool, bool, int]:
        texts = column(cells, name, path)
        return bool(EXTENSION.search(texts.iloc[0])), name != "id", texts.nunique()

    ids = [name for name in names if named_as(ID, name) or rank(name)[0]]
    return max(ids, key=rank, default="")


def _truth_columns(cells: pd.DataFrame, names: Sequence[str], path: Path) -> list[str]:
    """`label` wins over `grade` or `class`, but not over a name that says it is the truth."""
    found = [name for name in names if named_as(TRUTH, name)]
    if "label" not in found:
        return found
    rivals = [name for name in found if named_as(re.compile(SAYS_TRUE), name)]
    labels = column(cells, "label", path)
    return ["label", *(name for name in rivals if not column(cells, name, path).equals(labels))]


def _group_columns(names: Sequence[str]) -> list[str]:
    """Beside a column of patients, one that is called `group` may be the arm of a study."""
    found = [name for name in names if named_as(GROUP, name)]
    return [name for name in found if name != "group"] or found


def _spelt_alike(cells: pd.Series) -> pd.Series:
    """A marked gap becomes empty, and 1.0e+01 becomes 10. Among words, NA may be a name."""
    cells = cells.replace(GAPS, "")
    numbers = pd.to_numeric(cells, errors="coerce")
    if (numbers.notna() | cells.isin(["", "NA", "N/A"])).all():
        is_whole = (numbers % 1 == 0) & cells.str.contains("e+", regex=False)
        cells = cells.mask(numbers.isna(), "").mask(is_whole, numbers.map("{:.0f}".format))
    return cells


def _chance_columns(names: Sequence[str], path: Path) -> dict[str, str]:
    by_class = defaultdict(list)
    for name in names:
        if re.fullmatch(CHANCE, name):
            by_class[""].append(name)
        elif match := OF_A_CLASS.fullmatch(name):
            by_class[next(filter(None, match.groups()))].append(name)
    return {own: _only(rivals, "probabilities", path) for own, rivals in by_class.items()}
