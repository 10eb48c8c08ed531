"""Which cells a kernel has run. They show that a notebook was edited, or not run to its end."""

from hashlib import sha256
from pathlib import Path

import nbformat
from IPython import get_ipython
from IPython.core.interactiveshell import ExecutionResult

from secondlook.runs.settings import INJECTED_CELL, OWN_CELL

# The key in a notebook's metadata under which the digests of its published cells are kept. The
# cells themselves would not do, since JupyterLab saves a reader's edits over them.
PUBLISHED = "published_cells"


def digests(cells: list[str]) -> list[str]:
    """One for each cell of code after the last cell of parameters, which anyone may change."""
    starts = [place for place, cell in enumerate(cells) if cell.startswith(OWN_CELL)]
    return [_digest(cell) for cell in cells[max(starts, default=0) :] if _is_code(cell)]


def digests_of(notebook: nbformat.NotebookNode) -> list[str]:
    return digests([cell.source for cell in notebook.cells if cell.cell_type == "code"])


class CellLog:
    """Follows the kernel from the cell that makes it. Outside a notebook it finds nothing amiss."""

    def __init__(self, notebook: Path) -> None:
        self._history: list[str] = []
        self._published: list[str] = []
        if shell := get_ipython():
            self._history = shell.user_ns["In"]
            self._published = nbformat.read(notebook, as_version=4).metadata.get(PUBLISHED, [])
            shell.events.register("post_run_cell", self._note)
        self._start, self._before = len(self._history), digests(self._history)
        self._done: set[str] = set()

    @property
    def is_edited(self) -> bool:
        """Whether any code has run that the published notebook lacks."""
        since = [_digest(cell) for cell in self._history[self._start :] if _is_code(cell)]
        return not set(self._published) >= {*self._before, *since}

    @property
    def skipped(self) -> int:
        """How many of the published cells that follow have not run well since then."""
        reached = [
            self._published.index(own) for own in self._before[-1:] if own in self._published
        ]
        running = map(_digest, self._history[-1:])
        return len(set(self._published[max(reached, default=-1) + 1 :]) - {*self._done, *running})

    def _note(self, result: ExecutionResult) -> None:
        if result.info:
            note = self._done.add if result.success else self._done.discard
            note(_digest(result.info.raw_cell or ""))


def _is_code(cell: str) -> bool:
    lines = (line.strip() for line in cell.splitlines())
    return any(line and not line.startswith("#") for line in lines) and not cell.startswith(
        (OWN_CELL, INJECTED_CELL)
    )


def _digest(cell: str) -> str:
    return sha256(" ".join(cell.split()).encode()).hexdigest()[:12]
