"""Execute the chapters that have changed, and build the book's HTML."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import yaml

from secondlook._support.files import NOTEBOOKS, PROJECT, RESULTS, replacing
from secondlook.book import listings
from secondlook.book.pages import as_lab_page, as_page, offer_download
from secondlook.book.publish import MARKER
from secondlook.data.fetching import is_offline
from secondlook.errors import InputError
from secondlook.labs.launching import book_config, keep_buttons_that_fit, with_address
from secondlook.labs.student import student_notebooks
from secondlook.runs.experiments.settings import REFERENCE
from secondlook.runs.folder import RunFolder
from secondlook.runs.runner import EXECUTED, is_current, run_page, run_study
from secondlook.runs.study import Study


def build_book(
    studies: Sequence[Study], profile: str, out: Path, repository: str | None = None
) -> Path:
    """Returns the front page. The previous book stays until the new one is complete."""
    site, config = out / "html", book_config(repository)
    address = config["repository"]["url"]
    if site.exists() and not (site / MARKER).exists():
        raise InputError(f"{site} is not our book, so it is left alone. Choose another --out.")
    chapters = {
        name: as_page(own) for name, own in _executed(studies, profile, out / "runs").items()
    }
    labs = student_notebooks(address)
    print("Building the pages", flush=True)
    with TemporaryDirectory() as scratch:
        pages = Path(shutil.copytree(PROJECT / "book", Path(scratch, "book")))
        shutil.copytree(RESULTS, pages / "results")
        for name, chapter in chapters.items():
            nbformat.write(with_address(chapter, address), pages / f"{name}.ipynb")
        (pages / "labs").mkdir()
        for name, lab in labs.items():
            page = (pages / "labs" / name).with_suffix(".md")
            page.write_text(as_lab_page(lab, name, address), "utf-8")
        _append(pages / "contents.md", listings.tables_and_figures(studies, chapters))
        _append(pages / "parameters.md", listings.parameters(studies))
        (pages / "_config.yml").write_text(yaml.safe_dump(config), "utf-8")
        html = _jupyter_book(pages, Path(scratch))
        for study in studies:
            keep_buttons_that_fit(html / f"{study.name}.html", study.gigabytes)
        for name in chapters:
            source = with_address(nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4), address)
            offer_download(html / f"{name}.html", source)
        for name, lab in labs.items():
            nbformat.write(lab, html / "labs" / name)
        origins = {own.name: RunFolder.open(out / "runs" / own.name).origin for own in studies}
        (html / MARKER).write_text(json.dumps(origins))
        with replacing(site) as draft:
            shutil.move(html, draft)
    return site / "index.html"


def _executed(
    studies: Sequence[Study], profile: str, runs: Path
) -> dict[str, nbformat.NotebookNode]:
    for study in studies:
        # A chapter that has no recorded experiments shows its reference beside a quick run.
        own = (
            "quick" if profile == REFERENCE and profile not in study.settings.profiles else profile
        )
        parameters = {"profile": own, "out_dir": runs / study.name}
        # With a network, a chapter that ran on stand-ins tries its downloads again.
        if is_current(study, parameters) and (
            is_offline() or RunFolder.open(runs / study.name).origin != "stand-in"
        ):
            print(f"Keeping {study.name}, as nothing has changed", flush=True)
        else:
            print(f"Running {study.name} ({own})", flush=True)
            run_study(study, parameters)
    run_page("own", {"out_dir": str(runs / "own")}, runs / "own")
    run_page("findings", {}, runs / "findings")
    names = [*(study.name for study in studies), "own", "findings"]
    return {name: nbformat.read(runs / name / EXECUTED, as_version=4) for name in names}


def _append(page: Path, markdown: str) -> None:
    page.write_text(f"{page.read_text('utf-8')}\n{markdown}", "utf-8")


def _jupyter_book(pages: Path, output: Path) -> Path:
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = [pages, "--path-output", output, "-W", "--keep-going"]
    built = subprocess.run([*command, *map(str, options)], capture_output=True, text=True)
    if built.returncode:
        raise InputError(f"jupyter-book failed:\n{built.stderr[-4000:]}")
    return output / "_build" / "html"
