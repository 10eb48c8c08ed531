"""The parts of the manual that are generated, so that they cannot drift from the notebooks."""

import re
from collections.abc import Mapping

import papermill
from nbformat import NotebookNode

from secondlook import studies
from secondlook.book.pages import anchor, captions
from secondlook.report.page import plain
from secondlook.settings import PROFILES, StudySettings


def tables_and_figures(chapters: Mapping[str, NotebookNode]) -> str:
    """A link to each numbered table and figure, with the first sentence of its caption."""
    lines = []
    for study in studies.names():
        found = captions(chapters[study])
        lines.append(f"\n## {_title(chapters[study])}\n\n<ul>")
        for label in sorted(found, key=lambda text: (text[0] != "T", int(text.split()[1]))):
            link = f'<a href="{study}.html#{anchor(label)}">{label}</a>'
            lines.append(f"<li>{link}. {re.split(r'(?<=[.]) ', found[label])[0]}</li>")
        lines.append("</ul>")
    return "\n".join(lines) + "\n"


def parameters() -> str:
    """Each notebook's own parameters, as its parameters cell explains them, with their values."""
    lines = []
    for study in studies.names():
        settings = studies.part(study, "settings").Settings
        values = [settings.resolve({"profile": own}).model_dump(mode="json") for own in PROFILES]
        lines += [f"\n## `{study}`\n", _row("Parameter", *PROFILES), _row(*5 * ["---"])]
        for name, about in papermill.inspect_notebook(studies.NOTEBOOKS / f"{study}.ipynb").items():
            if name not in StudySettings.model_fields:
                cells = [_shown(own[name]) for own in values]
                if len(set(cells)) == 1 and len(cells[0]) > 20:
                    cells[1:] = 3 * ["the same"]
                lines.append(_row(f"`{name}`: {plain(about['help'])}", *cells))
    return "\n".join(lines) + "\n"


def _title(chapter: NotebookNode) -> str:
    first = next(cell.source for cell in chapter.cells if cell.cell_type == "markdown")
    return re.split(r"[:\n]", first)[0].removeprefix("# ")


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return "" if value is None else plain(f"{value:g}" if isinstance(value, float) else str(value))
