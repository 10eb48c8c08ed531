"""The built book."""

import pytest
from bs4 import BeautifulSoup

from secondlook import studies
from secondlook.files import PROJECT


def page(built, study):
    return BeautifulSoup((built / "html" / f"{study}.html").read_bytes(), "html.parser")


@pytest.mark.parametrize(
    ("study", "tables", "figures"),
    [
        ("batik", range(1, 3), range(1, 8)),
        # Figures 9 and 12 need Real-ESRGAN's weights.
        ("retina", range(1, 9), [*range(1, 9), 10, 11, 13]),
        ("brain", range(1, 9), range(1, 5)),
        ("stego", range(1, 5), range(1, 10)),
    ],
)
def test_every_table_and_figure_is_saved_and_shown(built, study, tables, figures):
    chapter = page(built, study)
    captions = [caption.b.text for caption in chapter.select(".result-caption")]
    for kind, numbers, suffix in (("table", tables, "csv"), ("figure", figures, "png")):
        for number in numbers:
            assert (built / f"runs/{study}/{kind}s/{kind}-{number}.{suffix}").stat().st_size
            assert f"{kind.title()} {number}." in captions
    assert all(len(image["alt"]) > 20 for image in chapter.select(".cell_output img"))


@pytest.mark.parametrize("study", studies.names())
def test_a_chapter_needs_no_network(built, study):
    chapter = page(built, study)
    assert not chapter.select("script[src^=http], link[href^=http], .stderr")
    for script in chapter.select("script[src]"):
        assert (built / "html" / script["src"].partition("?")[0]).exists()


def test_no_page_shows_the_machine(built):
    for path in [*built.glob("html/**/*.html"), *built.glob("html/**/*.ipynb")]:
        for trace in (str(built), str(PROJECT), "it/s]"):
            assert trace.encode() not in path.read_bytes(), path.name
