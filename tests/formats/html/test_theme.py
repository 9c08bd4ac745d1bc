import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.fixtures.page_checks import PHONE


def get_computed_style(locator, name):
    return locator.first.evaluate("(e, name) => getComputedStyle(e)[name]", name)


def compute_contrast(first, second):
    def compute_luminance(colour):
        parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
        red, green, blue = (
            c / 12.92 if c < 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts
        )
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    dark, light = sorted(map(compute_luminance, (first, second)))
    return light / dark


def test_the_theme_follows_the_system_until_toggled(browser_page, sample_site, serve_directory):
    browser_page.emulate_media(color_scheme="dark")
    browser_page.goto(serve_directory(sample_site) + "index.html")
    assert (
        compute_contrast(
            get_computed_style(browser_page.locator("body"), "backgroundColor"), "rgb(0, 0, 0)"
        )
        < 1.5
    )
    browser_page.get_by_role("button", name="Dark theme", pressed=True).click()
    browser_page.get_by_role("link", name="Next").click()
    expect(browser_page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_charts_have_contrast_in_both_themes_from_a_file_url(browser_page, sample_site):
    browser_page.goto((sample_site / "cells.html").as_uri())
    browser_page.locator(".live-chart").scroll_into_view_if_needed()
    expect(browser_page.locator(".live-chart")).to_contain_class("alive", timeout=60_000)
    for scheme in ("light", "dark"):
        browser_page.emulate_media(color_scheme=scheme)
        background = get_computed_style(browser_page.locator("body"), "backgroundColor")
        for selector in (".chart > svg", ".chart-layer"):
            assert (
                compute_contrast(
                    get_computed_style(browser_page.locator(f"{selector} text"), "fill"), background
                )
                >= 4.5
            )
            assert (
                compute_contrast(
                    get_computed_style(browser_page.locator(f"{selector} .role-mark path"), "fill"),
                    background,
                )
                >= 3
            )


def test_a_slider_is_labelled_and_works_by_touch(browser, sample_site, serve_directory):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as context:
        browser_page = context.new_page()
        browser_page.goto(serve_directory(sample_site) + "cells.html")
        slider = browser_page.get_by_role("slider", name="Shift <b>")
        slider.tap(position={"x": 2, "y": 15})
        expect(browser_page.locator(".reading")).to_have_text("−5.0")
        expect(browser_page.locator(".live-chart")).to_contain_class("alive", timeout=60_000)
        heights = [
            browser_page.locator(f".live-chart {selector} .role-mark path").first.bounding_box()[
                "y"
            ]
            for selector in (".chart > svg", ".chart-layer")
        ]
        assert heights[1] > heights[0] + 3


def test_vega_is_fetched_only_for_a_live_chart(browser_page, sample_site, serve_directory):
    requested_urls = []
    browser_page.on("request", lambda request: requested_urls.append(request.url))
    browser_page.goto(serve_directory(sample_site) + "admonitions.html", wait_until="networkidle")
    assert requested_urls
    assert not [url for url in requested_urls if "vega" in url]


def test_content_is_usable_on_a_phone_without_javascript(browser, sample_site):
    with browser.new_context(viewport=PHONE, java_script_enabled=False) as context:
        browser_page = context.new_page()
        browser_page.goto((sample_site / "index.html").as_uri())

        def navigate_to(title):
            browser_page.get_by_role("button", name="Contents").click()
            browser_page.locator("#contents").get_by_role("link", name=title).click()

        navigate_to("Cells and charts")
        expect(browser_page.locator(".live-chart svg")).to_be_visible()
        expect(browser_page.get_by_role("slider")).to_have_count(0)
        browser_page.get_by_role("button", name="Download").click()
        expect(browser_page.get_by_role("link", name="This page as a notebook")).to_be_visible()
        navigate_to("Questions")
        expect(browser_page.get_by_text("nobody sees")).to_be_hidden()
        expect(browser_page.get_by_text("Print it.")).to_be_hidden()
        browser_page.get_by_text("Solution to Exercise").click()
        expect(browser_page.get_by_text("Print it.")).to_be_visible()


def test_a_long_equation_scrolls_inside_its_container(browser_page, sample_site):
    browser_page.set_viewport_size(PHONE)
    browser_page.goto((sample_site / "admonitions.html").as_uri())
    scroller = browser_page.locator(".note [tabindex='0']")
    scroller.press("ArrowRight")
    browser_page.wait_for_function("box => box.scrollLeft > 0", arg=scroller.element_handle())
    assert browser_page.evaluate("scrollX") == 0


def test_copy_button_and_glossary_link(browser_page, sample_site, serve_directory):
    browser_page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    browser_page.goto(serve_directory(sample_site) + "admonitions.html")
    browser_page.get_by_role("button", name="Copy").first.click()
    expect(browser_page.get_by_role("button", name="Copied")).to_be_visible()
    copied = browser_page.evaluate("navigator.clipboard.readText()")
    assert copied == 'fit = rb.lm("dist ~ speed", cars)  # a comment'
    browser_page.get_by_role("link", name="straight line").first.click()
    expect(browser_page.locator("dt:target")).to_contain_text("straight line")


def test_the_404_page_links_to_the_root_from_any_depth(browser_page, sample_site, serve_directory):
    browser_page.goto(serve_directory(sample_site) + "no/such/page.html", wait_until="networkidle")
    expect(browser_page.get_by_role("heading")).to_have_text("Page not found")
    browser_page.get_by_role("link").click()
    expect(browser_page).to_have_url(serve_directory(sample_site) + "index.html")


@pytest.fixture(scope="module")
def jupyter_book_site(sample_site, sample_site_book, tmp_path_factory):
    """The sample book as `jupyter-book build` writes it, with all of that command's extensions."""
    book = tmp_path_factory.mktemp("stock") / "book"
    shutil.copytree(sample_site_book.root, book, ignore=shutil.ignore_patterns("_build"))
    command = "from jupyter_book.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", command, "build", book], check=True, timeout=600)
    return book / "_build/html"


@pytest.mark.parametrize("site", ["sample_site", "jupyter_book_site"])
def test_jupyter_book_settings_apply_and_its_assets_are_omitted(browser_page, site, request):
    browser_page.goto((request.getfixturevalue(site) / "questions.html").as_uri())
    expect(browser_page).to_have_title("Questions · Tiny")
    assert browser_page.locator("img.logo").evaluate("image => image.naturalWidth") == 40
    expect(browser_page.locator("h1")).to_have_css("font-style", "italic")
    expect(browser_page.get_by_role("link", name="Edit this page")).to_have_attribute(
        "href", "https://github.com/example/tiny/edit/main/docs/questions.md"
    )
    assets = browser_page.locator("head link, head script").evaluate_all(
        "tags => tags.map(tag => (tag.href || tag.src).split('/').pop().split('?')[0])"
    )
    assert assets == ["logo.svg", "", "regbook.css", "own.css", "regbook.js"]
