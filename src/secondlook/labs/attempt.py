"""Runs one submission, in a process of its own: `python -m secondlook.labs.attempt LAB FOLDER`.

The folder has the code cells. The exercises passed and the first error are saved there after every
cell, so that a hang or a crash leaves the marks earned so far.
"""

import json
import sys
from pathlib import Path

from secondlook._support.files import replacing
from secondlook.labs.checking import Lab

CELLS, PASSED = "cells.json", "passed.json"
UNWRITTEN = "unfinished"


def attempt(lab: Lab, folder: Path) -> None:
    from IPython.core.interactiveshell import InteractiveShell

    class Shell(InteractiveShell):
        def enable_gui(self, gui: str | None = None) -> None:
            """So that `%matplotlib inline` does not stop its cell."""

    shell, error = Shell.instance(ipython_dir=str(folder)), ""
    passed: dict[str, object] = {}
    for cell in json.loads((folder / CELLS).read_bytes()):
        result = shell.run_cell(cell)
        raised = result.error_before_exec or result.error_in_exec
        if raised and not error:
            unwritten = isinstance(raised, NotImplementedError)
            error = UNWRITTEN if unwritten else f"first error: {raised!r:.200}"
        for name in lab.exercises:
            answer = shell.user_ns.get(name)
            unchanged = passed.pop(name, None) is answer
            if answer is not None and (unchanged or lab.problem(name, answer) is None):
                passed[name] = answer
            with replacing(folder / PASSED) as draft:
                draft.write_text(json.dumps([list(passed), error]))


if __name__ == "__main__":
    attempt(Lab(sys.argv[1]), Path(sys.argv[2]))
