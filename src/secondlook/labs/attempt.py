"""Runs one submission, in a process of its own: `python -m secondlook.labs.attempt LAB FOLDER`.

The folder has the code cells. The results are saved there at every change, so that a hang or a
crash leaves the marks earned so far.
"""

import json
import sys
from pathlib import Path

from secondlook._support.files import replacing
from secondlook.labs.checking import Answer, Lab

CELLS, RESULTS = "cells.json", "results.json"
UNWRITTEN = "unfinished"


class Attempt:
    """A tick stands until the next check. With no tick, the last definition counts."""

    def __init__(self, lab: Lab, folder: Path) -> None:
        self.lab, self.folder, self.first_error = lab, folder, ""
        self.answers: dict[str, Answer] = {}
        self.problems: dict[str, str | None] = {}
        self.ticked: set[str] = set()

    def run(self) -> None:
        from IPython.core.interactiveshell import InteractiveShell

        class Shell(InteractiveShell):
            def enable_gui(self, gui: str | None = None) -> None:
                """So that `%matplotlib inline` does not stop its cell."""

        shell = Shell.instance(ipython_dir=str(self.folder))
        Lab.listeners.append(self._note_tick)
        for cell in json.loads((self.folder / CELLS).read_bytes()):
            result = shell.run_cell(cell)
            self._note_error(result.error_before_exec or result.error_in_exec)
            for name in self.lab.exercises:
                answer = shell.user_ns.get(name)
                is_new = callable(answer) and answer is not self.answers.get(name)
                if is_new and self._takes_the_place(name, answer):
                    self._note(name, answer, self.lab.problem(name, answer))
        # Cells are often run out of order, so a helper may be defined below its use.
        for name, answer in list(self.answers.items()):
            if self.problems[name] and not self.lab.problem(name, answer):
                self._note(name, answer, None)

    def _takes_the_place(self, name: str, answer: Answer) -> bool:
        """A name that is used again for something else takes no mark away."""
        is_defined = getattr(answer, "__name__", "") == name and answer.__module__ == "__main__"
        has_tick = name in self.ticked and not self.problems[name]
        return not has_tick and (is_defined or name not in self.answers)

    def _note_tick(self, name: str, answer: Answer, problem: str | None) -> None:
        self.ticked.add(name)
        self._note(name, answer, problem)

    def _note(self, name: str, answer: Answer, problem: str | None) -> None:
        self.answers[name], self.problems[name] = answer, problem
        self._save()

    def _note_error(self, raised: BaseException | None) -> None:
        is_symptom = self.first_error == UNWRITTEN and not isinstance(raised, SyntaxError)
        if raised and self.first_error in ("", UNWRITTEN) and not is_symptom:
            is_unwritten = isinstance(raised, NotImplementedError)
            self.first_error = UNWRITTEN if is_unwritten else f"first error: {raised!r:.200}"
            self._save()

    def _save(self) -> None:
        with replacing(self.folder / RESULTS) as draft:
            draft.write_text(json.dumps([self.problems, self.first_error]))


if __name__ == "__main__":
    Attempt(Lab(sys.argv[1]), Path(sys.argv[2])).run()
