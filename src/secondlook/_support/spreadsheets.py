"""Tables as CSV in which a user's text stays text."""

import re
from collections.abc import Mapping
from typing import IO

import pandas as pd

FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def to_csv(table: pd.DataFrame) -> bytes:
    """The table as UTF-8. Text that a spreadsheet would run as a formula gets an apostrophe."""
    safe = table.replace(FORMULA, r"'\1", regex=True)
    safe = safe.rename(columns=lambda name: re.sub(FORMULA, r"'\1", str(name)))
    text = safe.to_csv(index=False, float_format="%.6g", lineterminator="\n")
    return text.encode(errors="backslashreplace")  # a file's name can hold bytes that are not UTF-8


def from_csv(file: IO[bytes], types: Mapping[str, type]) -> pd.DataFrame:
    """The reverse of `to_csv`. `types` names the columns whose type is not to be guessed."""
    table = pd.read_csv(file, dtype=dict(types), keep_default_na=False, na_values=[""])
    return table.replace(f"^'{FORMULA.removeprefix('^')}", r"\1", regex=True)
