"""Marks for a folder of submissions. Each is run afresh: its saved outputs count for nothing."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import pandas as pd

from secondlook._support.progress import parallel_map
from secondlook.data.listing import find_files
from secondlook.errors import InputError
from secondlook.labs import supervisor
from secondlook.labs.attempt import CELLS, RESULTS
from secondlook.labs.checking import Lab
from secondlook.labs.checks import LABS

COLUMNS = ["file", "lab", "marks", "out_of", "failed", "note", "reasons"]
NOT_DEFINED, LONGEST_REASON = (
    "No cell that runs defines it. Was it renamed, or has its cell an error?",
    500,
)
# A download would count against the time limit, and no check needs one.
_SETTINGS = {"SECONDLOOK_OFFLINE": "1", "MPLBACKEND": "agg", "OMP_NUM_THREADS": "1"}
_OPENS_A_LAB = re.compile(rf"""Lab\(["']({"|".join(LABS)})["']\)""")


def mark(folder: Path, seconds: float) -> pd.DataFrame:
    """A row for every file, at any depth, so that nobody is passed over unseen."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    paths = find_files(folder)
    if not any(path.suffix.lower() == ".ipynb" for path in paths):
        raise InputError(f"There are no notebooks in {folder}.")
    rows = parallel_map(lambda path: _mark_one(path, seconds), paths, "Marking")
    table = pd.DataFrame(rows, columns=COLUMNS, dtype=object)
    # A name from another system's archive may not be valid text.
    names = (path.relative_to(folder).as_posix() for path in paths)
    return table.assign(file=[name.encode(errors="backslashreplace").decode() for name in names])


def _mark_one(path: Path, seconds: float) -> dict[str, object]:
    if path.suffix.lower() != ".ipynb":
        return {"note": "not marked: not a notebook"}
    try:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
        cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        opened = _OPENS_A_LAB.search("\n".join(cells))
    except Exception:  # nbformat has no one error for a damaged file
        return {"note": "not marked: the file is damaged"}
    if not opened:
        return {"note": "not marked: no cell opens one of the labs"}
    problems, note = _run(opened[1], cells, seconds)
    absent = (
        "The run ended in it, or before it."
        if note.startswith(("stopped", "crashed"))
        else NOT_DEFINED
    )
    problems = {name: problems.get(name, absent) for name in Lab(opened[1]).exercises}
    failed = {
        name: " ".join(text.split())[:LONGEST_REASON] for name, text in problems.items() if text
    }
    return {
        "lab": opened[1],
        "marks": len(problems) - len(failed),
        "out_of": len(problems),
        "failed": " ".join(failed),
        "note": note,
        "reasons": "\n".join(f"{name}: {text}" for name, text in failed.items()),
    }


def feedback(marks: pd.DataFrame) -> dict[str, str]:
    """For each marked notebook, a text to hand back, by a file name that mirrors its own."""
    texts = {}
    for row in marks.dropna(subset="marks").to_dict("records"):
        reasons = dict(line.split(": ", 1) for line in row["reasons"].splitlines())
        lines = [f"{row['file']}: {row['marks']} of {row['out_of']} marks", ""]
        for name in Lab(row["lab"]).exercises:
            lines.append(f"✗ {name}: {reasons[name]}" if name in reasons else f"✓ {name}")
        if row["note"]:
            lines += ["", f"Run from the top: {row['note']}"]
        texts[f"{row['file']}.txt"] = "\n".join(lines) + "\n"
    return texts


def _run(lab: str, cells: list[str], seconds: float) -> tuple[dict[str, str | None], str]:
    # It runs elsewhere, so that the files it writes land among no one's work.
    places = {
        name: str(Path(os.environ[name]).expanduser().resolve())
        for name in ("SECONDLOOK_DATA", "SECONDLOOK_CACHE")
        if os.environ.get(name)
    }
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        Path(scratch, CELLS).write_text(json.dumps(cells))
        Path(scratch, RESULTS).write_text('[{}, ""]')
        attempt = [sys.executable, "-m", "secondlook.labs.attempt", lab, scratch]
        with subprocess.Popen(
            [sys.executable, "-m", supervisor.__name__, str(seconds), *attempt],
            cwd=scratch,
            env=os.environ | places | _SETTINGS,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            ending = process.wait()
        problems, error = json.loads(Path(scratch, RESULTS).read_bytes())
    notes = {supervisor.FINISHED: error, supervisor.TIMED_OUT: f"stopped after {seconds:g} seconds"}
    return problems, notes.get(ending, "crashed")
