"""Adds what `charts.js` needs to make a chart interactive: its controls, its spec and Vega."""

import os
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from lxml.html import HtmlElement
from platformdirs import user_cache_path
from sphinx.application import Sphinx

from regbook.execute.chart_renderer import ChartRenderer
from regbook.execute.results import ChartError
from regbook.formats.dom import create_element, wrap_element
from regbook.formats.html.controls import create_controls
from regbook.publish.build_state import get_build_state
from regbook.publish.diagnostics import report_diagnostic
from regbook.publish.markup.charts import get_page_charts, serialize_spec

VEGA_NOTICE = "/*! Vega, Vega-Lite, Vega-Embed and their dependencies. Licences: github.com/vega */"


def add_live_charts(app: Sphinx, docname: str, body: HtmlElement) -> None:
    live_charts = [chart for chart in get_page_charts(app, docname) if chart.is_interactive]
    for chart in live_charts:
        for placeholder in chart.find_placeholders(body):
            figure = wrap_element(next(placeholder.iterancestors()), "div", "live-chart")
            controls = create_controls(chart.spec, f"chart-{chart.index}-")
            figure.append(create_element("div", "chart-controls", *controls))
            spec_json = serialize_spec(chart.spec).replace("<", r"\u003c")
            figure.append(create_element("script", "", spec_json, type="application/json"))
    vega_path = Path(app.outdir, "_static/vega.js")
    if live_charts and not vega_path.exists():
        try:
            bundle = get_vega_bundle(get_build_state(app).chart_renderer)
        except ChartError as error:
            message = f"cannot bundle Vega for this page's live charts: {error}"
            report_diagnostic(app.env, "chart", message, (app.env.doc2path(docname), 1))
        else:
            vega_path.write_text(f"{VEGA_NOTICE}\n(() => {{\n{bundle}\n}})();\n")


def get_vega_bundle(renderer: ChartRenderer) -> str:
    """Return the Vega that rendered the static charts. Bundling takes seconds, so it is cached."""
    filename = f"vega-{version('vl-convert-python')}-altair-{version('altair')}.js"
    cache_path = user_cache_path("regbook") / filename
    if cache_path.exists():
        return cache_path.read_text()
    bundle = renderer.create_bundle()
    with suppress(OSError):
        cache_path.parent.mkdir(parents=True, exist_ok=True)
        temporary_path = cache_path.with_suffix(f".{os.getpid()}")
        temporary_path.write_text(bundle)
        temporary_path.replace(cache_path)
    return bundle
