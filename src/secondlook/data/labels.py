"""Label tables, as spreadsheets and people save them."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from secondlook.errors import InputError

SEPARATORS = ",;\t|"


def read_columns(path: Path, names: Sequence[str]) -> pd.DataFrame:
    """The named columns as text, from below the first line that has them all, in any case."""
    lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            header = [cell.strip().lower() for cell in cells]
            if set(names) <= set(header):
                if twice := [name for name in names if header.count(name) > 1]:
                    raise InputError(f"{path} has more than one column named {twice[0]}.")
                rows = (row + [""] * len(header) for row in _rows(path, lines, number, separator))
                wanted = ([row[header.index(name)].strip() for name in names] for row in rows)
                return pd.DataFrame(filter(any, wanted), columns=list(names), dtype=str)
    raise InputError(f"{path} is not UTF-8 text with the columns {' and '.join(names)}.")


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
