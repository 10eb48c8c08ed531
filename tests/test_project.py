"""Rules that keep the repository in shape."""

import re

import nbformat
import pytest

from secondlook import studies
from secondlook._support.files import NOTEBOOKS, PROJECT
from secondlook.runs.reference import open_reference

PACKAGE = PROJECT / "src" / "secondlook"


def test_only_a_study_imports_that_study():
    for path in PACKAGE.rglob("*.py"):
        imported = set(
            re.findall(r"(?:from|import) secondlook\.studies\.(\w+)", path.read_text("utf-8"))
        )
        assert imported & set(studies.names()) <= {path.parent.name}, path


@pytest.mark.parametrize("study", studies.names())
def test_a_notebook_is_in_the_book_and_has_no_outputs(study):
    notebook = nbformat.read(NOTEBOOKS / f"{study}.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert f"file: {study}\n" in (PROJECT / "book" / "_toc.yml").read_text()


@pytest.mark.parametrize("study", studies.names())
def test_the_reference_is_a_whole_full_run_without_pictures(study):
    reference = open_reference(study)
    full = studies.part(study, "settings").Settings.resolve({"profile": "full"})
    assert reference.record["settings"] == full.without_paths()
    assert reference.record["data"]["origin"] == "official"
    files = {path.relative_to(reference.path).as_posix() for path in reference.path.rglob("*.*")}
    assert files == {"run.json", *reference.record["files"]}
    assert all(name.endswith(".csv") for name in reference.record["files"])


def test_the_readme_repeats_the_headlines():
    readme = (PROJECT / "README.md").read_text("utf-8")
    table = readme.partition("| Headline |")[2].partition("\n\n")[0].splitlines()[2:]
    assert table == [
        f"| {row.title} ({row.unit}) | {' | '.join(f'{e.value:.1f}' for e in row.estimates)} |"
        for row in studies.headlines()
    ]
