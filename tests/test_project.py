"""Rules that keep the repository in shape."""

import re

import nbformat
import pytest

from secondlook import studies
from secondlook.files import PROJECT

PACKAGE = PROJECT / "src" / "secondlook"


def test_only_a_study_imports_that_study():
    for path in PACKAGE.rglob("*.py"):
        imported = set(re.findall(r"(?:from|import) secondlook\.(\w+)", path.read_text("utf-8")))
        assert imported & set(studies.names()) <= {path.parent.name}, path


@pytest.mark.parametrize("study", studies.names())
def test_a_notebook_is_in_the_book_and_has_no_outputs(study):
    notebook = nbformat.read(studies.NOTEBOOKS / f"{study}.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert f"file: {study}\n" in (PROJECT / "book" / "_toc.yml").read_text()
