"""A table of scores as text, CSV, Markdown or LaTeX. Names from a user's file stay plain text."""

import re
import string

import pandas as pd

from secondlook._support.spreadsheets import to_csv
from secondlook.evaluation.intervals import Estimate

LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
}


def as_text(table: pd.DataFrame) -> str:
    rows = _cells(table)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


def as_csv(table: pd.DataFrame) -> str:
    return to_csv(table).decode().rstrip()


def as_markdown(table: pd.DataFrame) -> str:
    marks = re.escape(re.sub("[().-]", "", string.punctuation))
    header, *rows = (
        [re.sub(f"[{marks}]", r"\\\g<0>", own) for own in row] for row in _cells(table)
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, len(header) * ["---"], *rows])


def as_latex(table: pd.DataFrame) -> str:
    cells = [[own.translate(str.maketrans(LATEX)) for own in row] for row in _cells(table)]
    header, *rows = (" & ".join(row) + r" \\" for row in cells)
    start = rf"\begin{{tabular}}{{l{'r' * (len(cells[0]) - 1)}}}"
    return "\n".join([start, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"])


STYLES = {"text": as_text, "csv": as_csv, "markdown": as_markdown, "latex": as_latex}


def _cells(table: pd.DataFrame) -> list[list[str]]:
    """The header, and a row for each measure. Line breaks and control codes become spaces."""
    texts = {(measure, of): str(Estimate(*ends)) for measure, of, *ends in table.to_numpy()}
    columns = list(table["of"].unique())
    rows = [
        [measure, *(texts.get((measure, of), "") for of in columns)]
        for measure in table["measure"].unique()
    ]
    return [
        ["".join(letter if letter.isprintable() else " " for letter in cell) for cell in row]
        for row in [["measure", *columns], *rows]
    ]
