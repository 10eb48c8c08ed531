"""The parts of the manual that are generated, so that they cannot drift from the notebooks."""

import re
from collections.abc import Mapping, Sequence

from nbformat import NotebookNode

from secondlook.book.pages import anchor, captions
from secondlook.report.page import plain
from secondlook.runs.experiments.settings import ExperimentSettings
from secondlook.runs.settings import PROFILES
from secondlook.runs.study import Study
from secondlook.trying.settings import TrySettings


def tables_and_figures(studies: Sequence[Study], chapters: Mapping[str, NotebookNode]) -> str:
    """A link to each numbered table and figure, with the first sentence of its caption."""
    lines = []
    for study in studies:
        found = captions(chapters[study.name])
        lines.append(f"\n## {_title(chapters[study.name])}\n\n<ul>")
        for label in sorted(found, key=lambda text: (text[0] != "T", int(text.split()[1]))):
            link = f'<a href="{study.name}.html#{anchor(label)}">{label}</a>'
            lines.append(f"<li>{link}. {re.split(r'(?<=[.]) ', found[label])[0]}</li>")
        lines.append("</ul>")
    return "\n".join(lines) + "\n"


def parameters(studies: Sequence[Study]) -> str:
    """The parameters of each study and trial, with their help and their value in each profile."""
    lines, common = [], {*ExperimentSettings.model_fields, *TrySettings.model_fields}
    for study in [*studies, *filter(None, (own.trial for own in studies))]:
        values = {
            own: study.settings.resolve({"profile": own}).model_dump(mode="json")
            for own in PROFILES
        }
        lines.append(f"\n## `{study.name}`\n")
        for name, field in study.settings.model_fields.items():
            if name not in common:
                about = str(field.description)
                meaning = about[:1].upper() + about[1:]
                by_profile = _by_profile({own: _shown(values[own][name]) for own in PROFILES})
                lines += [f"`{name}`", f": {plain(meaning)}.<br>{by_profile}\n"]
    return "\n".join(lines) + "\n"


def _title(chapter: NotebookNode) -> str:
    first = next(cell.source for cell in chapter.cells if cell.cell_type == "markdown")
    return re.split(r"[:\n]", first)[0].removeprefix("# ")


def _by_profile(values: Mapping[str, str]) -> str:
    sharing = {value: [own for own in values if values[own] == value] for value in values.values()}
    if len(sharing) == 1:
        return f"Default: {value}." if (value := next(iter(sharing))) else ""
    return "; ".join(f"*{', '.join(own)}*: {value}" for value, own in sharing.items()) + "."


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return "" if value is None else f"`{value}`"
