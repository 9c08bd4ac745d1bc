"""The real book's site."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import regbook as rb
from tests.fixtures.link_checks import LINK_CHECKS, parse_pages
from tests.fixtures.page_checks import check_page

TOC = (Path(__file__).parents[2] / "_toc.yml").read_text()
DOCNAMES = [*re.findall(r"(?:root|file): *(book/\S+)", TOC), "genindex", "search"]
WIDGET_CLASSES = ("live-chart", "control", "question")


@pytest.fixture(scope="module")
def parsed_pages(real_site):
    return parse_pages(real_site)


@pytest.fixture(scope="module")
def widget_counts(real_site, parsed_pages):
    """For each of `DOCNAMES`, the number of elements with each of `WIDGET_CLASSES`."""
    pages = {name: parsed_pages[real_site.resolve() / f"{name}.html"] for name in DOCNAMES}
    return {
        docname: [len(page.find_class(class_name)) for class_name in WIDGET_CLASSES]
        for docname, page in pages.items()
    }


def test_the_checked_pages_contain_every_kind_of_widget(widget_counts):
    assert all(map(sum, zip(*widget_counts.values(), strict=True)))


@pytest.mark.parametrize("docname", DOCNAMES)
def test_page_passes_the_browser_checks(
    browser_page, real_site, serve_directory, widget_counts, docname
):
    counts = check_page(browser_page, real_site, serve_directory(real_site), docname)
    assert [counts.live_charts, counts.controls, counts.questions] == widget_counts[docname]


@pytest.mark.parametrize("check", LINK_CHECKS)
def test_site_passes_the_link_checks(parsed_pages, check):
    check(parsed_pages)


def test_the_root_url_redirects_to_the_landing_page(browser_page, real_site, serve_directory):
    browser_page.goto(serve_directory(real_site))
    expect(browser_page).to_have_url(f"{serve_directory(real_site)}{DOCNAMES[0]}.html")


@pytest.mark.parametrize(
    ("query", "chapter"),
    [("omitted variable", "omitted"), ("BLUE", "sampling"), ("Cook", "diagnostics")],
)
def test_the_expected_chapter_ranks_high_with_plain_excerpts(
    browser_page, real_site, query, chapter
):
    browser_page.goto((real_site / "book/index.html").as_uri())
    browser_page.get_by_role("searchbox").fill(query)
    browser_page.keyboard.press("Enter")
    expect(browser_page.get_by_role("status")).to_contain_text("match")
    links = browser_page.locator("#search-results h2 a").all()[:2]
    assert f"book/{chapter}.html" in [link.get_attribute("href") for link in links]
    assert query.split()[0].lower() in str(browser_page.locator("mark").all_inner_texts()).lower()
    assert not set(browser_page.locator("#search-results").inner_text()) & set("\\{}`")


def test_the_live_sum_of_squares_agrees_with_python(browser_page, real_site):
    hibbs = rb.load("hibbs")
    browser_page.goto((real_site / "book/least-squares.html").as_uri())
    figure = browser_page.locator(".live-chart", has_text="Sum of squares").first
    for intercept, slope in [(46.25, 3.06), (40, -1), (55.5, 0.5)]:
        figure.get_by_role("slider", name="Intercept").fill(str(intercept))
        figure.get_by_role("slider", name="Slope").fill(str(slope))
        figure.scroll_into_view_if_needed()
        total = ((hibbs["vote"] - intercept - slope * hibbs["growth"]) ** 2).sum()
        readout = figure.locator(".chart-layer").get_by_text("Sum of squares")
        expect(readout).to_have_text(
            re.compile(f": {total:,.1f}$".replace(",", ",?")), timeout=60_000
        )
