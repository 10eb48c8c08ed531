"""The students' copies of the labs, made from the solutions."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import nbformat

from secondlook._support.files import NOTEBOOKS, replacing
from secondlook.errors import InputError, listing
from secondlook.labs.launching import with_address

SOLUTIONS = NOTEBOOKS / "labs"
_SOLUTION = re.compile(
    r"^( *)# BEGIN SOLUTION\n(?:(?!BEGIN SOLUTION).)*?# END SOLUTION$", re.M | re.S
)
_MARK = re.compile(r"(begin|end)\W*solution", re.IGNORECASE)


def for_students(path: Path) -> nbformat.NotebookNode:
    """Without the cells tagged `solution`, the marked code, or any output."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells = [c for c in notebook.cells if not _is_solution(c)]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            stub = r"\1raise NotImplementedError  # your code goes here"
            cell.update(source=_SOLUTION.sub(stub, cell.source), outputs=[], execution_count=None)
        if _MARK.search(cell.source):
            raise InputError(f"{path} has a solution's mark that is misspelt or lacks its partner.")
    return notebook


def _is_solution(cell: nbformat.NotebookNode) -> bool:
    return any("solution" in tag.lower() for tag in cell.metadata.get("tags", []))


def student_notebooks(address: str) -> dict[str, nbformat.NotebookNode]:
    paths = sorted(SOLUTIONS.glob("*.ipynb"))
    return {path.name: with_address(for_students(path), address) for path in paths}


def write_labs(out: Path, address: str, keeps_work: bool = False) -> list[Path]:
    """A file that is there already may hold someone's work, so it is never replaced.

    It stops the writing, unless the caller `keeps_work` and wants the other labs beside it.
    """
    labs = {out / name: nbformat.writes(lab) for name, lab in student_notebooks(address).items()}
    changed = [p for p, text in labs.items() if p.exists() and p.read_bytes() != text.encode()]
    if changed and not keeps_work:
        raise InputError(
            f"{listing(changed)} may hold someone's work, so nothing was written. "
            "Choose another --out, or go on with them by --open."
        )
    for path, text in labs.items():
        if path not in changed:
            with replacing(path) as draft:
                draft.write_bytes(text.encode())
    return list(labs)


def open_in_jupyterlab(lab: Path) -> None:
    """JupyterLab sees only the lab's own folder, so no solution is in view."""
    if not find_spec("jupyterlab"):
        raise InputError(f"To open {lab}, install JupyterLab: pip install jupyterlab")
    command = [sys.executable, "-m", "jupyterlab", lab.name]
    # So that the kernel is this Python, whichever others the user has.
    subprocess.run(command, cwd=lab.parent, env=os.environ | {"JUPYTER_PREFER_ENV_PATH": "1"})
