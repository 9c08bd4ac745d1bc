"""Altair charts: a static SVG for every format, and the spec that makes it interactive.

A page's body holds a placeholder for each chart until every format has processed that body.
"""

import json
from dataclasses import dataclass
from html import escape
from typing import Any

from docutils import nodes
from lxml import etree
from lxml.html import HtmlElement
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.writers.html5 import HTML5Translator

from regbook.execute.chart_renderer import apply_theme
from regbook.execute.results import ChartError
from regbook.execute.vega_lite.dataflow import Dataflow
from regbook.execute.vega_lite.field_checks import find_field_errors
from regbook.execute.vega_lite.pruning import prune_spec
from regbook.publish.build_state import get_build_state
from regbook.publish.diagnostics import report_diagnostic
from regbook.publish.priorities import Priority
from regbook.publish.svg import parse_svg, remove_invalid_xml_characters, renumber_chart_ids

INTERACTIVE_KEYS = ("bind", "select", "tooltip")
PLACEHOLDER_TAG = "regbook-chart"


class chart(nodes.General, nodes.Element):
    """Has `spec`, `alt` and `errors`, and once rendered, the `index` of its `RenderedChart`."""


@dataclass(frozen=True)
class RenderedChart:
    index: int  # among the charts of its page
    spec: dict[str, Any]
    svg: str

    @property
    def is_interactive(self) -> bool:
        views = {key: self.spec[key] for key in self.spec.keys() - {"datasets", "config"}}
        return _is_interactive(views)

    def find_placeholders(self, body: HtmlElement) -> list[HtmlElement]:
        """The parent of a placeholder is a `div.chart` whose `aria-label` is the alt text."""
        return body.findall(f".//{PLACEHOLDER_TAG}[@index='{self.index}']")


class ChartStore(dict[str, list[RenderedChart]]):
    """The rendered charts of each page, by docname."""


def get_page_charts(app: Sphinx, docname: str) -> list[RenderedChart]:
    return get_build_state(app).get_store(ChartStore).get(docname, [])


def serialize_spec(spec: dict[str, Any]) -> str:
    return json.dumps(spec, separators=(",", ":"))


def create_chart_node(env: BuildEnvironment, spec: Any) -> chart:
    dataflow = Dataflow(apply_theme(spec))
    errors = [(error.rule, str(error)) for error in find_field_errors(dataflow)]
    spec = prune_spec(dataflow)
    if not errors:  # rendering starts now, and `_collect_charts` waits for the result
        get_build_state(env).chart_renderer.submit_chart(serialize_spec(spec))
    return chart(spec=spec, alt=spec.get("description", ""), errors=errors)


def _is_interactive(value: Any) -> bool:
    if isinstance(value, dict):
        has_key = any(value.get(key) not in (None, False) for key in INTERACTIVE_KEYS)
        return has_key or _is_interactive([*value.values()])
    return isinstance(value, list) and any(map(_is_interactive, value))


def _collect_charts(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    state, charts = get_build_state(app), list[RenderedChart]()
    for node in doctree.findall(chart):
        for rule, message in node["errors"]:
            report_diagnostic(app.env, rule, message, node)
        if node["errors"]:
            continue
        try:
            source = state.chart_renderer.submit_chart(serialize_spec(node["spec"])).result()
        except ChartError as error:
            prefix = "cannot render this chart: " * (error.rule == "chart")
            report_diagnostic(app.env, error.rule, f"{prefix}{error}", node)
            continue
        node["index"] = index = len(charts)
        svg = parse_svg(remove_invalid_xml_characters(source).encode())
        # Vega numbers its clips and gradients across charts, so one edit would change them all.
        renumber_chart_ids(svg, f"chart{index}-")
        charts.append(RenderedChart(index, node["spec"], etree.tostring(svg, encoding="unicode")))
    if charts:  # an extension can resolve a fragment under the page's docname
        state.get_store(ChartStore)[docname] = charts


def _format_placeholder(index: int) -> str:
    return f'<{PLACEHOLDER_TAG} index="{index}"></{PLACEHOLDER_TAG}>'


def _visit_chart(writer: HTML5Translator, node: chart) -> None:
    label = escape(node["alt"])
    placeholder = _format_placeholder(node["index"]) if "index" in node else ""
    writer.body.append(f'<div class="chart" role="img" aria-label="{label}">{placeholder}</div>\n')
    raise nodes.SkipNode


def _inline_charts(
    app: Sphinx, docname: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    """Replace the placeholders with SVG, whichever theme the book uses."""
    for rendered in get_page_charts(app, docname):
        context["body"] = context["body"].replace(_format_placeholder(rendered.index), rendered.svg)


def setup(app: Sphinx) -> None:
    app.add_node(chart, html=(_visit_chart, None))
    app.connect("doctree-resolved", _collect_charts, Priority.COLLECT_CHARTS)
    app.connect("html-page-context", _inline_charts, Priority.INLINE_CHARTS)
