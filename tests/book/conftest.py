import json
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from sslgen.entries import MIME_TYPE
from sslgen.publishing.cache import Cache
from sslgen.publishing.chapter import read_chapters
from sslgen.publishing.source import shipped_book

BOOK = shipped_book()
BUILD = BOOK.root / "_build"


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def claims():
    return json.loads((BUILD / "claims.json").read_bytes())


@pytest.fixture(scope="session")
def entries():
    """What each chapter put on its page, at the default parameters."""
    cache = Cache(BUILD / ".sslgen" / "cache", BOOK)
    found = {}
    for name, chapter in read_chapters(BOOK).items():
        run = cache.load(chapter)
        assert run is not None, f"{name} is out of date: run `make book`"
        assert not run.chapter.chosen, f"{name} was built with other values: run `make book`"
        outputs = [output for cell in run.notebook.cells for output in cell.get("outputs", [])]
        found[name] = [o.data[MIME_TYPE] for o in outputs if MIME_TYPE in o.get("data", {})]
    return found


@pytest.fixture(scope="session")
def browser():
    path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert path, "install Chromium, or name a browser in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Open a page from disk. An outside request, missing file or script error fails the test."""
    problems = []
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
    tab = context.new_page()
    tab.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
    tab.on("requestfailed", lambda request: problems.append(request.url))
    tab.on("pageerror", lambda error: problems.append(str(error)))

    def open_page(name, query=""):
        tab.goto((BUILD / "html" / f"{name}.html").as_uri() + query)
        tab.evaluate("() => window.MathJax?.startup?.promise")
        return tab

    yield open_page
    context.close()
    assert not problems
