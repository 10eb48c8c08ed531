"""The built book, in Chromium."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
FLAWS = """() => [
    ...[...document.querySelectorAll('.math')].filter(m => !m.querySelector('mjx-container')),
    ...document.querySelectorAll('mjx-merror, [data-mjx-error], .stderr, .traceback, .problematic'),
    ...[...document.querySelectorAll('article img')].filter(i => !i.naturalWidth || !i.alt),
].map(element => element.outerHTML.slice(0, 200))"""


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


@pytest.mark.parametrize(("width", "scheme"), [(1300, "light"), (390, "dark")])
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
    assert not problems


def test_search_finds_a_chapter(site, browser):
    page = browser.new_page()
    page.goto(f"{site}search.html?q=AdaCos")
    assert "Brain" in page.locator("#search-results a[href^='brain.html']").first.inner_text()
