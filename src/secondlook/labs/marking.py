"""Marks for a folder of submissions. Each is run afresh: its saved outputs count for nothing."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import pandas as pd
import psutil

from secondlook._support.progress import parallel_map
from secondlook.data.listing import find_files
from secondlook.errors import InputError
from secondlook.labs.attempt import CELLS, PASSED
from secondlook.labs.checking import Lab
from secondlook.labs.checks import LABS

COLUMNS = ["file", "lab", "marks", "out_of", "failed", "note"]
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
    exercises = Lab(opened[1]).exercises
    passed, note = _run(opened[1], cells, seconds)
    failed = [name for name in exercises if name not in passed]
    marks = {"marks": len(exercises) - len(failed), "out_of": len(exercises)}
    return {"lab": opened[1], **marks, "failed": " ".join(failed), "note": note}


def _run(lab: str, cells: list[str], seconds: float) -> tuple[list[str], str]:
    # It runs elsewhere, so that the files it writes land among no one's work.
    places = {
        name: str(Path(os.environ[name]).expanduser().resolve())
        for name in ("SECONDLOOK_DATA", "SECONDLOOK_CACHE")
        if os.environ.get(name)
    }
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        Path(scratch, CELLS).write_text(json.dumps(cells))
        Path(scratch, PASSED).write_text('[[], ""]')
        process = psutil.Popen(
            [sys.executable, "-m", "secondlook.labs.attempt", lab, scratch],
            cwd=scratch,
            env=os.environ | places | _SETTINGS,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL),
        )
        try:
            note = "crashed" if process.wait(seconds) else ""
        except psutil.TimeoutExpired:
            note = f"stopped after {seconds:g} seconds"
            for own in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    own.kill()
            process.wait()
        passed, error = json.loads(Path(scratch, PASSED).read_bytes())
        return passed, note or error
