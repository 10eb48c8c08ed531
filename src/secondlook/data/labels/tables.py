"""A user's table of images: where its header is, and which column names the images."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from secondlook.data.labels.cells import column, readings, require_headings
from secondlook.data.labels.names import EXTENSION, Finder, plain
from secondlook.errors import InputError, listing

TABLES = {".csv", ".tsv"}
ID = re.compile(r"(image|img|file|photo|picture|scan)?(id|name|path|file|filename|idcode)?")
LABEL = re.compile(r"(label|class|category|diagnosis|target|grade|level|dx|species)(s|name)?")
GROUP = re.compile(r"(patient|subject|participant|person|group|case|lesion)(id|no|number|name)?")
PREDICTIONS = ["file", "predicted", "confidence"]
PROBABILITY = "probability_"  # before a class's name, so that no class can take another column's


@dataclass(frozen=True)
class Table:
    path: Path
    cells: pd.DataFrame  # text, under names in lower case
    ids: str  # the column that names the images
    headings: dict[str, str]  # each column's name as it was written

    def __getitem__(self, name: str) -> pd.Series:
        return column(self.cells, name, self.path)

    def values_in(self, name: str) -> set[str]:
        """The different cells of a column, each in its plain spelling."""
        return set(map(plain, set(self.cells[[name]].to_numpy().ravel())))

    @property
    def others(self) -> list[str]:
        return [name for name in self.cells.columns if name and name != self.ids]


def named_as(kind: re.Pattern[str], name: str) -> re.Match[str] | None:
    bare = re.sub(r"[\W_]", "", name)
    return kind.fullmatch(bare) if bare else None


def tables_among(files: Sequence[Path]) -> list[Path]:
    """Not a competition's sample submission, whose labels are made up."""
    return [p for p in files if p.suffix.lower() in TABLES and "submission" not in p.name.lower()]


def read_table(path: Path, finder: Finder) -> Table | None:
    """None if it names no image, or holds only a model's predictions."""

    def is_header(cells: list[str]) -> bool:
        known = any(named_as(kind, cell) for cell in cells for kind in (ID, LABEL, GROUP))
        return known and not any(map(finder, cells))

    start = path.read_text("utf-8-sig", errors="replace")[:100_000]
    if "\0" in start:
        raise not_utf8(path)
    # A title can pass as a header too, so among equals the lowest wins.
    found = [(own, _images_named(own.cells, finder)) for own in readings(path, is_header)][::-1]
    if found := [(reading, counts) for reading, counts in found if counts]:
        reading, counts = max(found, key=lambda pair: max(pair[1].values()))
        cells = reading.cells
        if is_predictions(list(cells.columns)):
            return None
        require_headings(reading, path)
        return Table(path, cells, _id_column(cells, counts, finder, path), reading.headings)
    if any(map(finder, set(re.findall(r'[^,;\t|"\r\n]+', start)))):
        raise InputError(
            f"{path} names images, but needs a header, such as file,label, with their names "
            "under 'file'."
        )
    return None


def is_predictions(header: list[str]) -> bool:
    """Whether `predict` wrote these columns. With one more, such as `label`, it is the user's."""
    first, rest = header[: len(PREDICTIONS)], header[len(PREDICTIONS) :]
    return first == PREDICTIONS and all(name.startswith(PROBABILITY) for name in rest)


def not_utf8(path: Path) -> InputError:
    return InputError(f"{path} is not UTF-8 text. In a spreadsheet, save it as CSV UTF-8.")


def _images_named(cells: pd.DataFrame, finder: Finder) -> dict[str, int]:
    counts = {
        str(name): sum(bool(finder(cell)) for cell in set(texts))
        for name, texts in cells.items()
        if name and not named_as(LABEL, str(name)) and not named_as(GROUP, str(name))
    }
    return {name: count for name, count in counts.items() if count}


def _id_column(cells: pd.DataFrame, counts: dict[str, int], finder: Finder, path: Path) -> str:
    """Where images are numbered, a column that only counts the rows names them too."""

    def rank(name: str) -> tuple[bool | int, ...]:
        texts = column(cells, name, path)
        counts_rows = (np.diff(pd.to_numeric(texts, errors="coerce")) == 1).all()
        return (
            2 * counts[name] >= max(counts.values()),
            any(map(EXTENSION.search, texts)),
            name != "id" and bool(named_as(ID, name)),
            not counts_rows and texts.is_unique,
            counts[name],
        )

    ranks = {name: rank(name) for name in counts}
    # Of a name and a path, the longer says more.
    first = max(counts, key=lambda name: (ranks[name], cells[name].str.len().sum()))
    for name in (name for name in counts if ranks[name] == ranks[first]):
        pairs = zip(cells[first].map(finder), cells[name].map(finder), strict=True)
        if any(one and other and set(one).isdisjoint(other) for one, other in pairs):
            raise InputError(
                f"In {path}, the columns {listing(sorted([first, name]))} name different "
                "images. Remove one."
            )
    return first
