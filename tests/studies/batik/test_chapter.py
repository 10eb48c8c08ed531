"""The batik chapter, executed as users execute it."""

import json
import re
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from secondlook._support.files import NOTEBOOKS
from secondlook.book.build import build_book
from secondlook.cli import main
from secondlook.errors import InputError
from secondlook.studies import STUDIES


def papermill(cwd, **parameters):
    options = [str(word) for item in parameters.items() for word in ("-p", *item)]
    command = [sys.executable, "-m", "papermill", NOTEBOOKS / "batik.ipynb", "out.ipynb", *options]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, encoding="utf-8")


@pytest.fixture(scope="module")
def chapter(built):
    return BeautifulSoup((built / "html" / "batik.html").read_bytes(), "html.parser")


def test_substitutes_are_named_and_get_no_verdicts(built, chapter):
    run = built / "runs" / "batik"
    for words in ("generated stand-ins", "substitute BSIF filters", "not run: no weights"):
        assert any(words in output.text for output in chapter.select(".cell_output"))
    assert set(pd.read_csv(run / "claims.csv")["verdict"]) == {"not judged"}
    conditions = pd.read_csv(run / "tables" / "table-2.csv")["conditions"]
    assert conditions.str.contains("STAND-INS.*SUBSTITUTE filters.*DCGAN at 16 px").all()
    assert not json.loads((run / "run.json").read_bytes())["data"]["real"]


def test_only_the_published_protocol_leaks(built):
    table = pd.read_csv(built / "runs/batik/tables/table-2.csv").set_index("protocol")
    assert len(table) == 2 * 2 * 12
    assert (table.loc["sound", "leaked"] == 0).all()
    assert table.loc["sound", "on_copies"].isna().all()
    assert (table.loc["as_published", "leaked"] > 0).all()


def test_papermill_elsewhere_with_a_cold_cache_gives_the_same_tables(
    built, tmp_path, cache, snapshot
):
    assert papermill(tmp_path, profile="smoke").returncode == 0
    assert snapshot(tmp_path / "runs/batik", "*.csv") == snapshot(built / "runs/batik", "*.csv")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"epoch": 3}, "Did you mean 'epochs'"),
        ({"seed": "three"}, "'three' for seed"),
        ({"data_dir": "nowhere"}, "no such folder"),
        ({"profile": "full"}, "set SECONDLOOK_DATA"),
    ],
)
def test_papermill_stops_and_names_the_cause(tmp_path, parameters, message):
    stopped = papermill(tmp_path, **parameters)
    assert stopped.returncode != 0
    assert message in stopped.stderr
    assert not (tmp_path / "runs").exists()


def test_a_run_that_fails_late_leaves_the_last_run_and_book(built, tmp_path, monkeypatch, snapshot):
    notebook = nbformat.read(NOTEBOOKS / "batik.ipynb", as_version=4)
    first_table = next(i for i, cell in enumerate(notebook.cells) if "table-1" in cell.source)
    notebook.cells.insert(first_table + 1, nbformat.v4.new_code_cell("1 / 0"))
    nbformat.write(notebook, tmp_path / "batik.ipynb")
    monkeypatch.setattr("secondlook.runs.study.NOTEBOOKS", tmp_path)
    monkeypatch.setattr("secondlook.runs.freshness.NOTEBOOKS", tmp_path)
    before = snapshot(built)
    with pytest.raises(InputError, match="ZeroDivisionError"):
        build_book(list(STUDIES.values()), "smoke", built)
    assert snapshot(built) == before


def test_real_images_and_no_dcgan_sees_its_test_fold(real_data, tmp_path, monkeypatch):
    """The notebook's own functions are run with a spy in the DCGAN's place."""
    spy = """
seen, real_train = [], dcgan.train
dcgan.train = lambda images, *rest: seen.append(images) or real_train(images, *rest)
for train, test in folds("sound", "dcgan", describe, True):
    assert len(seen[-1]) == len(data) - len(test.sources)
    assert not {i.tobytes() for i in seen[-1]} & {i.tobytes() for i in grey[test.sources]}
assert len(seen) == 4
"""
    notebook = nbformat.read(NOTEBOOKS / "batik.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(spy))
    nbformat.write(notebook, tmp_path / "batik.ipynb")
    monkeypatch.setattr("secondlook.runs.study.NOTEBOOKS", tmp_path)
    monkeypatch.setenv("SECONDLOOK_DATA", str(real_data))
    out = tmp_path / "run"
    main(["run", "batik", "--profile", "smoke", "-p", "motifs", "7", "--out", str(out)])
    assert json.loads((out / "run.json").read_bytes())["data"]["origin"] == "official"
    best = pd.read_csv(out / "predictions.csv").query("experiment == 'best'")
    assert len(best) == best["file"].nunique() == 24
    assert all((real_data / "batik" / file).exists() for file in best["file"])
    truth = [re.fullmatch(r"\d+ (.+) \d\.jpg", file)[1] for file in best["file"]]
    assert (best["predicted"] == truth).mean() > 0.5
