"""Label tables, as spreadsheets and people save them."""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from secondlook.errors import InputError, listing

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 200


class Reading(NamedTuple):
    """A table, as it reads from one of the lines that could be its header."""

    cells: pd.DataFrame  # text, under names in lower case
    headings: dict[str, str]  # each of those names as it was written
    overfull: list[int]  # the numbers of the lines with text beyond the last heading


def readings(path: Path, is_header: Callable[[list[str]], bool]) -> Iterator[Reading]:
    """The text below each of the first lines whose cells, in lower case, pass as the header."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        lines = file.readlines()
    for number, line in enumerate(lines[:MOST_TITLE_LINES]):
        if len(line) > csv.field_size_limit():
            return  # no table has such a header
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            headings = [cell.strip() for cell in cells]
            if is_header([heading.lower() for heading in headings]):
                reading = _reading(headings, _rows(path, lines, number, separator))
                if _is_from_r(lines[number:]):
                    reading = reading._replace(cells=reading.cells.replace("NA", ""))
                yield reading


def require_headings(reading: Reading, path: Path) -> None:
    """Stop if a row has more cells than the header, since its columns may then be shifted."""
    if reading.overfull:
        raise InputError(
            f"{path} has more cells than headings in line {listing(reading.overfull, 5)}. Put text "
            "that holds a comma or other separator in quotation marks, and name every column."
        )


def column(table: pd.DataFrame, name: str, path: Path) -> pd.Series:
    if list(table.columns).count(name) > 1:
        raise InputError(f"{path} has more than one column named {name}.")
    return table[name]


def _reading(headings: list[str], rows: Iterator[tuple[int, list[str]]]) -> Reading:
    while not headings[-1]:  # left by a separator at the end of the line
        headings = headings[:-1]
    header, kept, overfull = [heading.lower() for heading in headings], [], []
    for line, row in rows:
        texts = [cell.strip() for cell in row] + [""] * (len(header) - len(row))
        if any(texts[len(header) :]):
            overfull.append(line)
        texts = texts[: len(header)]
        # Tables that were joined repeat their header.
        if any(texts) and [text.lower() for text in texts] != header:
            kept.append(texts)
    cells = pd.DataFrame(kept, columns=header, dtype=str)
    return Reading(cells, dict(zip(header, headings, strict=True)), overfull)


def _rows(
    path: Path, lines: list[str], header: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row below the line `header`, after the number of its own line."""
    # Strict, or a quotation mark that is never closed would swallow the rest of the file.
    rows = csv.reader(lines[header + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    line = header + 2
    try:
        for row in rows:
            yield line, row
            line = header + 2 + rows.line_num
    except csv.Error:
        raise InputError(f"{path}, line {line}: a quotation mark is amiss.") from None


def _is_from_r(lines: list[str]) -> bool:
    """R quotes all text, so in its tables a bare NA is a gap, even among words."""
    return all('"' in line and '"NA"' not in line for line in lines if line.strip())
