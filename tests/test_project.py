"""Rules that keep the repository in shape."""

import re

import nbformat
import pytest

from secondlook import studies
from secondlook.files import PROJECT
from secondlook.report.reference import open_reference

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


@pytest.mark.parametrize("study", studies.names())
def test_the_reference_is_a_whole_full_run_without_pictures(study):
    reference = open_reference(study)
    full = studies.part(study, "settings").Settings.resolve({"profile": "full"})
    assert reference.record["settings"] == full.without_paths()
    assert reference.record["data"]["origin"] == "official"
    files = {path.relative_to(reference.path).as_posix() for path in reference.path.rglob("*.*")}
    assert files == {"run.json", *reference.record["files"]}
    assert all(name.endswith(".csv") for name in reference.record["files"])


def assert_the_readme_quotes(rows):
    readme = (PROJECT / "README.md").read_text("utf-8")
    for start, measured in rows.items():
        line = next(line for line in readme.splitlines() if line.startswith(f"| {start}"))
        assert line.endswith(" | ".join(f"{value:.1f}%" for value in measured) + " |")


def test_the_readme_quotes_the_batik_run():
    reference = open_reference("batik")
    table_2 = reference.table("table-2").query("reading == 'code histogram, 15x15/10'")
    photos = reference.table("photographs").query("condition == 'photographs'")
    rows = {
        "No augmentation": table_2.query("augmentation == 'none'"),
        "Flipped copies": table_2.query("augmentation == 'flip'"),
        "Sample pairing": table_2.query("augmentation == 'sample_pairing'"),
        "Random labels": reference.table("controls").head(2),
        "Simulated photographs, the paper's": photos.head(1),
        "Simulated photographs, our": photos.query("method == 'best'"),
    }
    assert_the_readme_quotes({start: part["accuracy"] for start, part in rows.items()})


def test_the_readme_quotes_the_retina_run():
    reference = open_reference("retina")
    tuned = reference.table("protocols").query("training == 'fine-tuned' and measure == 'accuracy'")
    sound = reference.table("clinical").query("measure == 'accuracy'")
    rows = {
        "No enhancement": tuned.query("scenario == 'no enhancement'"),
        "CLAHE alone": tuned.query("scenario == 'CLAHE'"),
        "CLAHE and Real-ESRGAN": tuned.query("scenario == 'CLAHE and Real-ESRGAN'"),
        "Outline and brightness": sound.query("method == 'no retina'"),
        "Our grader": sound.query("method == 'best'"),
    }
    assert_the_readme_quotes({start: part["value"] for start, part in rows.items()})
