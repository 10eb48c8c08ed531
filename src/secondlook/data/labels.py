"""Label tables, as spreadsheets and people save them."""

import csv
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from secondlook.errors import InputError

SEPARATORS = ",;\t|"


def read_columns(path: Path, names: Sequence[str]) -> pd.DataFrame:
    """The named columns as text, from below the first line that has them all, in any case."""
    lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines):
        for separator in SEPARATORS:
            header = [cell.strip(" \"'").lower() for cell in line.split(separator)]
            if set(names) <= set(header):
                rows = csv.reader(lines[number + 1 :], delimiter=separator, skipinitialspace=True)
                padded = (row + [""] * len(header) for row in rows)
                cells = ([row[header.index(name)].strip() for name in names] for row in padded)
                return pd.DataFrame(filter(any, cells), columns=list(names), dtype=str)
    raise InputError(f"{path} is not UTF-8 text with the columns {' and '.join(names)}.")
