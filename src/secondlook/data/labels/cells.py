"""Label tables, as spreadsheets and people save them."""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from secondlook.errors import InputError

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 200


def readings(path: Path, is_header: Callable[[list[str]], bool]) -> Iterator[pd.DataFrame]:
    """The text below each of the first lines whose cells, in lower case, pass as the header."""
    lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines[:MOST_TITLE_LINES]):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if is_header(header := [cell.strip().lower() for cell in cells]):
                rows = (row + [""] * len(header) for row in _rows(path, lines, number, separator))
                texts = ([cell.strip() for cell in row[: len(header)]] for row in rows)
                # Tables that were joined repeat their header.
                kept = (row for row in texts if any(row) and list(map(str.lower, row)) != header)
                yield pd.DataFrame(kept, columns=header, dtype=str)


def column(table: pd.DataFrame, name: str, path: Path) -> pd.Series:
    if list(table.columns).count(name) > 1:
        raise InputError(f"{path} has more than one column named {name}.")
    return table[name]


def _rows(path: Path, lines: list[str], header: int, separator: str) -> Iterator[list[str]]:
    # Strict, or a quotation mark that is never closed would swallow the rest of the file.
    rows = csv.reader(lines[header + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    read = 0
    try:
        for row in rows:
            read = rows.line_num
            yield row
    except csv.Error:
        raise InputError(f"{path}, line {header + read + 2}: a quotation mark is amiss.") from None
