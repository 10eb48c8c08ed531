"""Notebooks, made ready to be pages."""

import re
from pathlib import Path

from nbformat import NotebookNode, writes
from nbformat.v4 import new_code_cell, new_output

from secondlook.book.publish import BRANCH
from secondlook.labs.launching import colab_link
from secondlook.report.page import data_address

NUMBERED = re.compile(r'<p class="result-caption"><b>((?:Table|Figure) \d+)\.</b> (.*?) ?<small>')


def as_page(notebook: NotebookNode) -> NotebookNode:
    """An executed notebook with no trace of the machine's folders, and with its anchors."""
    notebook.metadata.pop("papermill", None)
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in c.metadata.tags]
    notebook.cells = [part for cell in notebook.cells for part in _one_picture_each(cell)]
    anchored = set()
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        outputs: list[NotebookNode] = []
        for output in (output for output in cell.outputs if output.get("name") != "stderr"):
            if (caption := _numbered(output)) and caption[1] not in anchored:
                anchored.add(caption[1])
                mark = {"text/html": f'<span id="{anchor(caption[1])}"></span>'}
                # A picture is the output before its caption.
                below_picture = bool(outputs) and _alt_text(outputs[-1]) is not None
                is_alone = caption.start() == 0
                place = len(outputs) - (below_picture and is_alone)
                outputs.insert(place, new_output("display_data", mark))
            outputs.append(output)
        cell.outputs = outputs
    return notebook


def captions(notebook: NotebookNode) -> dict[str, str]:
    """The first caption, as HTML, of each numbered table and figure."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return {match[1]: match[2] for match in reversed(list(filter(None, map(_numbered, outputs))))}


def anchor(label: str) -> str:
    return label.lower().replace(" ", "-")


def as_lab_page(lab: NotebookNode, name: str, address: str) -> str:
    """As Markdown: on a notebook's page, the theme's launch buttons would open the solution."""
    links = f"<a {_download(lab, name)}>Download this lab</a>"
    if address:
        colab = colab_link(address, BRANCH, f"labs/{name}")
        links += f', or <a href="{colab}">open it in Colab</a>'
    parts = []
    for cell in lab.cells:
        if "remove-cell" not in cell.metadata.get("tags", []):
            is_code = cell.cell_type == "code"
            parts.append(f"```python\n{cell.source}\n```" if is_code else cell.source)
    parts.insert(1, f"<p>{links}.</p>")
    return "\n\n".join(parts) + "\n"


def offer_download(page: Path, notebook: NotebookNode) -> None:
    """The theme's button would open the notebook as text, on a page that is read as a file."""
    name = f"{page.stem}.ipynb"
    html = page.read_text("utf-8").replace(f'href="_sources/{name}"', _download(notebook, name))
    page.write_text(html, "utf-8")


def _download(notebook: NotebookNode, name: str) -> str:
    address = data_address("application/x-ipynb+json", writes(notebook).encode())
    return f'href="{address}" download="{name}"'


def _numbered(output: NotebookNode) -> re.Match[str] | None:
    return NUMBERED.search(output.get("data", {}).get("text/html", ""))


def _alt_text(output: NotebookNode) -> str | None:
    pictures = (own for own in output.get("metadata", {}).values() if isinstance(own, dict))
    return next((picture["alt"] for picture in pictures if "alt" in picture), None)


def _one_picture_each(cell: NotebookNode) -> list[NotebookNode]:
    """MyST-NB looks for a picture's alt text on the cell, not on the output."""
    if cell.cell_type != "code":
        return [cell]
    outputs, cell.outputs, parts = cell.outputs, [], [cell]
    for output in outputs:
        if text := _alt_text(output):
            if "image" in parts[-1].metadata.get("mystnb", {}):
                # It also drops a cell that has no source, with its outputs.
                source = "# More output of the cell above."
                parts.append(new_code_cell(source, metadata={"tags": ["remove-input"]}))
            parts[-1].metadata.setdefault("mystnb", {})["image"] = {"alt": text}
        parts[-1].outputs.append(output)
    return parts
