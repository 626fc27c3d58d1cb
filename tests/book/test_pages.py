import re
import sys
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from sslgen.publishing.source import shipped_book

pytestmark = pytest.mark.book
BOOK = shipped_book()
PAGES = re.findall(r"(?:root|file): (\S+)", (BOOK.root / "_toc.yml").read_text())
# MathJax shows an unknown macro as red text, and broken TeX as an error element.
BAD_MATH = "mjx-merror, mjx-mtext[style*='red'], article .math:not(:has(mjx-container))"
PROSE = """() => {
    const article = document.querySelector("article").cloneNode(true);
    article.querySelectorAll("pre, code, .math, .sig").forEach((node) => node.remove());
    return article.textContent;
}"""
STICKS_OUT = """() => [document.documentElement, ...document.querySelectorAll(
    ".bd-article-container, article")].some((box) => box.scrollWidth > box.clientWidth + 1)"""


@cache
def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_renders_at_desktop_and_phone_width(visit, name):
    tab = visit(name)
    assert tab.locator(BAD_MATH).all_text_contents() == []
    assert (
        re.findall(r".{0,30}(?:\$|\\[a-z]{2,}|\{[a-z:]+\}|```|\*\*).{0,30}", tab.evaluate(PROSE))
        == []
    )
    assert tab.evaluate("[...document.images].filter(i => !i.naturalWidth || !i.alt).length") == 0
    tab.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    assert not tab.evaluate(STICKS_OUT)
    tab.set_viewport_size({"width": 375, "height": 700})
    assert not tab.evaluate(STICKS_OUT)


def test_no_link_is_broken_and_no_local_path_shows(build):
    broken = []
    for name in PAGES:
        path = build / "html" / f"{name}.html"
        text = path.read_text(encoding="utf-8")
        assert str(BOOK.root) not in text, name
        assert sys.base_prefix + "/lib" not in text, name
        for href in {link["href"] for link in parsed(path).select("a[href]")}:
            link = urlsplit(href)
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            if not link.scheme and (
                not target.exists() or (link.fragment and unquote(link.fragment) not in ids(target))
            ):
                broken.append((name, href))
    assert broken == []


@cache
def ids(path):
    return {element["id"] for element in parsed(path).select("[id]")}


def test_every_slider_moves_by_keyboard_and_prints_still(visit, entries):
    counts = {name: sum(bool(e.get("label")) for e in found) for name, found in entries.items()}
    assert sum(counts.values()) >= 6
    for name in filter(counts.get, counts):
        tab = visit(f"notebooks/{name}")
        figures = tab.locator("figure.has-slider")
        expect(figures).to_have_count(counts[name])
        for figure in figures.all():
            seen = set()
            for key in ("Home", "ArrowRight", "End"):
                figure.locator("input").press(key)
                image = figure.locator(".slider img").get_attribute("src")
                seen.add((image, figure.locator("output").text_content()))
            assert len({image for image, _ in seen}) == len({label for _, label in seen}) == 3
        tab.emulate_media(media="print")
        expect(figures.first.locator("input")).to_be_hidden()
        expect(figures.first.locator("img.slider-static")).to_be_visible()
        tab.emulate_media(media="screen")


def test_a_solution_opens_and_a_figure_shows_its_code(visit):
    tab = visit("notebooks/main_theorem")
    solution = tab.locator(".solution.dropdown").first
    expect(solution).to_have_class(re.compile("toggle-hidden"))
    folded = solution.bounding_box()["height"]
    solution.locator(".admonition-title").click()
    expect(solution).not_to_have_class(re.compile("toggle-hidden"))
    assert solution.bounding_box()["height"] > folded

    link = tab.locator("a.figure-code").first
    code = tab.locator(link.get_attribute("href")).locator("pre")
    expect(code).to_be_hidden()
    link.click()
    expect(code).to_be_visible()


def test_search_finds_a_chapter(visit):
    tab = visit("search", "?q=pessimistic")
    expect(tab.locator("#search-results a[href*='safe_learning']").first).to_be_visible()


def test_the_contents_open_on_a_phone(visit):
    tab = visit("book/notation")
    tab.set_viewport_size({"width": 375, "height": 700})
    tab.locator("button.primary-toggle:visible").click()
    expect(tab.locator("a[href$='main_theorem.html']:visible").first).to_be_in_viewport()
