"""The built book."""

import re
import shutil
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from secondlook._support.files import PROJECT
from secondlook.book.build import build_book
from secondlook.cli import main
from secondlook.errors import InputError
from secondlook.runs.folder import RunFolder
from secondlook.runs.reference import open_reference
from secondlook.studies import STUDIES

# How many tables and figures each paper has.
PRINTED = {"batik": (2, 7), "retina": (8, 13), "brain": (8, 4), "stego": (4, 9)}
NEED_WEIGHTS = {("retina", "figure-9"), ("retina", "figure-12")}
ITEMS = [
    (study, f"{kind}-{number}")
    for study, counts in PRINTED.items()
    for kind, count in zip(("table", "figure"), counts, strict=True)
    for number in range(1, count + 1)
]


@cache
def parsed(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def page(built, name):
    return parsed(built / "html" / f"{name}.html")


def test_the_index_links_to_all_22_tables_and_33_figures(built):
    links = {link["href"] for link in page(built, "contents").select("article li a")}
    assert links == {f"{study}.html#{item}" for study, item in ITEMS}
    assert len(links) == 22 + 33


def test_every_table_and_figure_is_saved(built):
    for study, item in set(ITEMS) - NEED_WEIGHTS:
        file = f"tables/{item}.csv" if "table" in item else f"figures/{item}.png"
        assert (built / "runs" / study / file).stat().st_size


@pytest.mark.parametrize("name", [*STUDIES, "own"])
def test_every_picture_has_its_caption_as_alt_text(built, name):
    pictures = page(built, name).select(".cell_output img")
    assert pictures
    for picture in pictures:
        caption = picture.find_next(class_="result-caption")
        assert picture["alt"].startswith(caption.b.text.removesuffix("."))


@pytest.mark.parametrize("name", [*STUDIES, "own"])
def test_every_picture_that_a_notebook_drew_is_on_its_page(built, name):
    executed = (built / "runs" / name / "executed.ipynb").read_text("utf-8")
    assert len(page(built, name).select(".cell_output img:not(.frames *)")) == executed.count(
        '"alt": '
    )


@pytest.mark.parametrize("study", STUDIES)
def test_a_chapter_as_published_is_not_marked_as_edited(built, study):
    assert RunFolder.open(built / "runs" / study).record["edited"] is False


@pytest.mark.parametrize("name", [*STUDIES, "own", "findings"])
def test_every_tables_first_column_has_a_heading(built, name):
    for table in page(built, name).select(".result-table"):
        assert table.select_one("thead th[scope=col]").text, table.find_next("b").text


def test_no_link_is_broken(built):
    for path in [*built.glob("html/*.html"), *built.glob("html/labs/*.html")]:
        for link in (urlsplit(own["href"]) for own in parsed(path).select("a[href]")):
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            assert link.scheme or target.exists(), (path.name, link)
            if link.fragment and not link.scheme:
                assert parsed(target).find(id=unquote(link.fragment)), (path.name, link)


def test_the_findings_hold_every_claim_with_its_verdict(built):
    rows = page(built, "findings").select(".result-table tbody tr")
    shown = {
        row.th.text: [cell.text.partition(":")[0] for cell in row.select("td")[1:]] for row in rows
    }
    assert shown == {
        claim: [*own["verdict"], own["fidelity"].max()]
        for study in STUDIES
        for claim, own in open_reference(study)["claims"].groupby("claim")
    }


def test_the_findings_open_with_each_papers_central_answers(built):
    cards = page(built, "findings").select(".papers > div")
    for card, study in zip(cards, STUDIES, strict=True):
        claims = open_reference(study)["claims"].query("central and protocol == 'sound'")
        assert [own.text for own in card.select("li")] == [
            *claims["claim"] + ": " + claims["verdict"]
        ]
        assert card.a["href"] == f"{study}.html"
        assert card.img["src"].startswith("data:image/svg")


def test_every_parameter_is_in_the_manual(built):
    manual = "".join(
        page(built, name).article.text for name in ("parameters", "rerun", "experiments")
    )
    for study in STUDIES:
        assert all(name in manual for name in STUDIES[study].settings.model_fields)


def test_launch_buttons_open_chapters_and_never_solutions(built):
    colab = "https://colab.research.google.com/github/OWNER/NAME/blob/"
    for name, target in {
        "batik": "main/notebooks/batik.ipynb",
        "labs/5-leak": "gh-pages/labs/5-leak.ipynb",
    }.items():
        assert {a["href"] for a in page(built, name).select("a[href*=colab]")} == {colab + target}
    assert page(built, "batik").select("a[href*='mybinder.org/v2/gh/OWNER/NAME']")
    assert not page(built, "labs/5-leak").select("a[href*='notebooks/labs']")
    assert "github.com/OWNER/NAME" in (built / "html/labs/5-leak.ipynb").read_text("utf-8")


def test_an_unchanged_chapter_is_not_run_again(built, tmp_path, capsys, monkeypatch):
    shutil.copytree(built / "runs", tmp_path / "runs")
    (tmp_path / "runs/stego/claims.csv").unlink()
    monkeypatch.setattr("secondlook.book.build.run_page", lambda *_: None)
    main(["book", "--profile", "smoke", "--out", str(tmp_path)])
    assert re.findall(r"Running (\w+)", capsys.readouterr().out) == ["stego"]
    assert not page(tmp_path, "batik").select("a[href*=colab]")


def test_no_page_shows_the_machine(built):
    for path in [*built.glob("html/**/*.html"), *built.glob("html/**/*.ipynb")]:
        for trace in (str(built.parent), str(PROJECT), "it/s]"):
            assert trace.encode() not in path.read_bytes(), path.name


def test_someone_elses_site_is_not_replaced(tmp_path, snapshot):
    (tmp_path / "html").mkdir()
    (tmp_path / "html" / ".buildinfo").write_text("mine")
    with pytest.raises(InputError, match="left alone"):
        build_book(list(STUDIES.values()), "smoke", tmp_path)
    assert snapshot(tmp_path) == {Path("html/.buildinfo"): b"mine"}
