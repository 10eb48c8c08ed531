"""Execute every study and build the book's HTML."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from secondlook import studies
from secondlook.errors import InputError
from secondlook.files import PROJECT, RESULTS, replacing
from secondlook.runner import execute, run_study

MARKER, OWN_IMAGES = ".secondlook", "own.ipynb"


def build_book(profile: str, out: Path) -> Path:
    """Returns the front page. The previous book stays until the new one is complete."""
    site = out / "html"
    if site.exists() and not (site / MARKER).exists():
        raise InputError(f"{site} is not our book, so it is left alone. Choose another --out.")
    with TemporaryDirectory() as scratch:
        pages = Path(shutil.copytree(PROJECT / "book", Path(scratch, "book")))
        shutil.copytree(RESULTS, pages / "results")
        for study in studies.names():
            print(f"Running {study} ({profile})", flush=True)
            executed = run_study(study, {"profile": profile, "out_dir": out / "runs" / study})
            nbformat.write(as_page(nbformat.read(executed, as_version=4)), pages / f"{study}.ipynb")
        print("Running the chapter on your own images", flush=True)
        tour = execute(studies.NOTEBOOKS / OWN_IMAGES, {"out_dir": str(out / "runs" / "own")})
        nbformat.write(as_page(tour), pages / OWN_IMAGES)
        print("Building the pages", flush=True)
        _jupyter_book(pages, Path(scratch))
        with replacing(site) as draft:
            shutil.move(Path(scratch, "_build", "html"), draft)
            (draft / MARKER).touch()
    return site / "index.html"


def as_page(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """An executed notebook with no trace of the machine's folders, and with its alt texts."""
    notebook.metadata.pop("papermill", None)
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in c.metadata.tags]
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for output in cell.outputs:
            # MyST-NB looks for a picture's alt text on the cell, not on the output.
            for picture in output.get("metadata", {}).values():
                if isinstance(picture, dict) and "alt" in picture:
                    cell.metadata.setdefault("mystnb", {})["image"] = {"alt": picture["alt"]}
    return notebook


def _jupyter_book(pages: Path, output: Path) -> None:
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = ["--config", PROJECT / "_config.yml", "--path-output", output, "-W", "--keep-going"]
    built = subprocess.run([*command, pages, *map(str, options)], capture_output=True, text=True)
    if built.returncode:
        raise InputError(f"jupyter-book failed:\n{built.stderr[-4000:]}")
