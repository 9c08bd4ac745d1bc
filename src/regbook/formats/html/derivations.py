"""Writes a derivation as HTML, which the PDF and the EPUB also read."""

import html
from typing import cast

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.domains.std import StandardDomain
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

from regbook.publish.markup.derivation_layout import derivation_part
from regbook.publish.markup.derivation_notes import derivation_details
from regbook.publish.markup.derivations import derivation

EXPLANATION_LABEL = "checked"  # of the section in which a book explains the mark


def _visit_derivation(writer: HTML5Translator, node: derivation) -> None:
    writer.body.append(writer.starttag(node, "div", "", CLASS="derivation"))
    steps, *notes = node.children
    steps.walkabout(writer)
    if node.get("number"):
        number = get_node_equation_number(writer, cast(nodes.math_block, node))
        writer.body.append(f'<span class="eqno">({number})</span>')
    for note in notes:
        note.walkabout(writer)
    raise nodes.SkipChildren


def _visit_part(writer: HTML5Translator, node: derivation_part) -> None:
    writer.body.append(writer.starttag(node, "div", ""))


def _close_div(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append("</div>\n")


def _format_explanation_href(writer: HTML5Translator) -> str:
    """Return the `href` attribute, or "" if the book does not explain the mark."""
    builder = writer.builder
    labels = cast(StandardDomain, builder.env.get_domain("std")).anonlabels
    if not (target := labels.get(EXPLANATION_LABEL)):
        return ""
    page = builder.get_relative_uri(builder.current_docname, target[0])
    return f' href="{html.escape(page)}#{target[1]}"'


def _visit_details(writer: HTML5Translator, node: derivation_details) -> None:
    writer.body += [
        f'<a class="checked print-only"{_format_explanation_href(writer)}>checked</a>',
        '<details class="derivation-details screen-only"><summary>checked</summary>',
        '<div class="derivation-panel">',
    ]


def _depart_details(writer: HTML5Translator, node: derivation_details) -> None:
    if href := _format_explanation_href(writer):
        writer.body.append(f"<p><a{href}>What “checked” means</a></p>")
    writer.body.append("</div></details>")


def setup(app: Sphinx) -> None:
    app.add_node(derivation, html=(_visit_derivation, _close_div))
    app.add_node(derivation_part, html=(_visit_part, _close_div))
    app.add_node(derivation_details, html=(_visit_details, _depart_details))
