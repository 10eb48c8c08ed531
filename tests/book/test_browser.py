"""The built book, in Chromium."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from secondlook._support.files import RESULTS

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
FLAWS = """() => [
    ...[...document.querySelectorAll('.math')].filter(m => !m.querySelector('mjx-container')),
    ...document.querySelectorAll('mjx-merror, [data-mjx-error], .stderr, .traceback, .problematic'),
    ...[...document.querySelectorAll('article img')].filter(i => !i.naturalWidth || !i.alt),
].map(element => element.outerHTML.slice(0, 200))"""
SCROLLING = """selector => [...document.querySelectorAll(selector)]
    .filter(element => element.scrollWidth > element.clientWidth + 2)
    .map(element => element.textContent.trim().slice(0, 80))"""
FORMULAS = "div.math, mjx-container[display]"
ANYTHING_WIDE = f"{FORMULAS}, pre, .result-table, .pst-scrollable-table-container"


@pytest.fixture
def site(built):
    handler = partial(SimpleHTTPRequestHandler, directory=built / "html")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_every_page_renders_whole_and_fits(built, site, browser, width, scheme):
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    problems = []
    page.on("pageerror", lambda error: problems.append((page.url, error)))
    page.on("response", lambda answer: answer.status < 400 or problems.append(answer.url))
    page.on("request", lambda asked: asked.url.startswith(site) or problems.append(asked.url))
    for path in [*built.glob("html/*.html"), *built.glob("html/labs/*.html")]:
        page.goto(site + path.relative_to(built / "html").as_posix())
        page.evaluate("() => window.MathJax?.startup?.promise")
        assert page.evaluate(FLAWS) == [], path.name
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path.name
        assert page.evaluate("document.documentElement.dataset.theme") == scheme
        page.evaluate("document.querySelectorAll('details').forEach(own => own.open = true)")
        wide = page.evaluate(SCROLLING, ANYTHING_WIDE if width > 1000 else FORMULAS)
        problems += [(path.name, text) for text in wide]
    assert not problems


def test_search_finds_a_chapter(site, browser):
    page = browser.new_page()
    page.goto(f"{site}search.html?q=AdaCos")
    assert "Brain" in page.locator("#search-results a[href^='brain.html']").first.inner_text()
    page.goto(f"{site}search.html?q=nunique")
    page.locator("#search-results .context").first.wait_for()
    assert "nunique" not in page.locator("#search-results ul").inner_text()


def opened(browser, built, name, **options):
    """As a file, with no server."""
    page = browser.new_page(**options)
    page.goto((built / "html" / f"{name}.html").as_uri())
    return page


def test_tables_and_notebooks_download(built, browser):
    def download(page, selector):
        with page.expect_download() as started:
            page.locator(selector).first.dispatch_event("click")
        return started.value.path()

    page = opened(browser, built, "retina")
    assert page.locator(".as-csv").count() == page.locator("article table").count()
    table = pd.read_csv(download(page, "[download='table-1.csv']"), index_col=0)
    assert table["paper"].to_dict()["no DR"] == 1805
    measured = pd.read_csv(download(opened(browser, built, "speed"), ".as-csv"))
    assert measured["command"].equals(pd.read_csv(RESULTS / "commands.csv")["command"])
    for name, selector in {
        "retina": ".btn-download-source-button",
        "labs/5-leak": "p a[download]",
    }.items():
        assert json.loads(download(opened(browser, built, name), selector).read_bytes())["cells"]


def test_the_controls_change_their_figures(built, browser):
    retina, brain = (opened(browser, built, name) for name in ("retina", "brain"))
    retina.locator(".frames input").fill("0")
    brain.locator(".frames button").first.click()
    shown = [
        page.locator(".frames img:visible").get_attribute("data-label") for page in (retina, brain)
    ]
    assert shown == ["clip limit 1", "shuffled"]


def test_the_findings_fit_one_screen(built, browser):
    page = opened(browser, built, "findings", viewport={"width": 1280, "height": 800})
    box = page.locator(".papers").bounding_box()
    assert box["y"] + box["height"] <= 800


def test_on_a_phone_a_row_keeps_its_name_and_a_figure_opens(built, browser):
    page = opened(browser, built, "brain", viewport={"width": 390, "height": 800})
    page.evaluate("document.querySelectorAll('.result-table').forEach(own => own.scrollLeft = 999)")
    names = page.locator(".result-table tbody tr:first-child th:first-child").all()
    assert min(name.bounding_box()["x"] for name in names) >= 0
    page.locator(".cell_output img").first.click()
    assert page.locator("dialog.enlarged img").bounding_box()["width"] > 900


@pytest.mark.parametrize("study", ["batik", "retina", "brain", "stego"])
def test_a_chapter_prints_whole_and_dark_on_light(built, browser, study):
    page = opened(
        browser, built, study, viewport={"width": 720, "height": 1000}, color_scheme="dark"
    )
    page.emulate_media(media="print")
    page.evaluate("window.dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate("document.documentElement.dataset.theme") == "light"
    assert page.evaluate(SCROLLING, ".result-table, pre") == []
    assert not page.locator(".frame-control:visible").count()
    assert page.pdf().count(b"/Type /Page\n") > 10
