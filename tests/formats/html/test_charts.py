import json
import re
import subprocess
import sys
import textwrap

import altair
import pytest
from lxml import html
from playwright.sync_api import expect

CHART_PAGE = r"""
    # Chart

    ```{code-cell} python
    :alt: One point
    import altair as alt

    data = alt.InlineData(values=[{"x": 1, "note": "</script>\x07"}])
    chart = alt.Chart(data, title="The title").mark_point(clip=True)
    chart.encode(x="x:Q", tooltip="note:N")
    ```
"""


def test_a_book_with_another_theme_gets_static_charts(make_book):
    config = "sphinx: {config: {html_theme: alabaster, html_theme_options: {}}}"
    book = make_book({"chart.md": CHART_PAGE}, config)
    source = (book.publish("html", "epub") / "html/chart.html").read_text()
    assert "alabaster.css" in source
    assert "regbook-chart" not in source
    [svg] = html.fromstring(source).xpath("//div[@aria-label='One point']/svg")
    assert "title" in svg.text_content()


def test_a_live_chart_has_its_svg_and_spec(make_book):
    site = make_book({"chart.md": CHART_PAGE}).publish("html") / "html"
    [figure] = html.fromstring((site / "chart.html").read_text()).find_class("live-chart")
    assert figure.xpath("div[@aria-label='One point']/svg//@id") == ["chart0-0"]
    assert figure.xpath(".//@clip-path") == ["url(#chart0-0)"]
    spec = json.loads(figure.findtext("script"))
    assert list(spec["datasets"].values()) == [[{"x": 1, "note": "</script>\x07"}]]


def test_the_renderer_bundles_altairs_vega_lite_version(make_book, tmp_path, browser_page):
    book = make_book({"chart.md": CHART_PAGE})
    for command in (["accept"], ["build", "--format=html"]):
        result = book.run(*command, XDG_CACHE_HOME=str(tmp_path))
        assert result.returncode == 0, result.stdout
    browser_page.goto((book.root / "_build/html/chart.html").as_uri())
    expect(browser_page.locator(".live-chart")).to_contain_class("alive", timeout=60_000)
    major_minor = altair.VEGALITE_VERSION.rpartition(".")[0]
    assert f'"{major_minor}.' in (book.root / "_build/html/_static/vega.js").read_text()


@pytest.mark.parametrize("call", ["create_bundle()", "render_svg('{}')"])
def test_vl_convert_receives_altairs_vega_lite_version(call):
    # In a subprocess, because a process that has run vl-convert must not fork.
    code = f"""
        import altair
        altair.VEGALITE_VERSION = "99.7.1"
        from regbook.execute.kernel import vega
        vega.{call}
    """
    command = [sys.executable, "-c", textwrap.dedent(code)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert re.search(r"ChartError: .*\b99\.7\b(?!\.1)", result.stderr), result.stderr
