"""Writes each formula as MathML, or reports it at its line."""

import html
import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

from regbook.publish.build_state import get_build_state
from regbook.publish.diagnostics import find_source_line, report_diagnostic
from regbook.publish.mathml import (
    DISPLAY_ENVIRONMENT,
    INNER_ENVIRONMENTS,
    MathError,
    convert_to_mathml,
)
from regbook.publish.priorities import Priority


class MathMacros(dict[str, str]):
    """The book's macros, by name."""


def _extract_tex(node: nodes.Element) -> str:
    tex = node.astext().strip()
    if node.get("nowrap"):
        # An amsmath environment has one number, which Sphinx gives it.
        tex = DISPLAY_ENVIRONMENT.sub(
            lambda match: f"\\{match[1]}{{{INNER_ENVIRONMENTS[match[2]]}}}", tex
        )
        tex = re.sub(r"\\(nonumber|notag)\b", "", tex)
    elif "docname" in node and "\\begin" not in tex:
        # In the math directive a blank line starts another equation.
        tex = re.sub(r"(\\\\)?\s*\n\s*\n", r"\\\\ ", tex)
    return tex


def _convert_or_report(env: BuildEnvironment, node: nodes.Element) -> str:
    macros = frozendict(get_build_state(env).get_store(MathMacros))
    try:
        return convert_to_mathml(_extract_tex(node), isinstance(node, nodes.math_block), macros)
    except MathError as error:
        source, line = find_source_line(node)
        tex = node.astext()
        # A display's node has the line of its opening dollars.
        line = line + tex.removesuffix(tex.lstrip()).count("\n")
        report_diagnostic(
            env, "math", f"cannot typeset `{' '.join(tex.split())}`: {error}", (source, line)
        )
        return f"<code>{html.escape(tex)}</code>"


def _validate_math(app: Sphinx, doctree: nodes.document) -> None:
    for node in doctree.findall(nodes.Element):
        # A cell's LaTeX output is validated only if it is written, since its HTML may be chosen.
        if isinstance(node, nodes.math | nodes.math_block) and "mime_type" not in node.parent:
            _convert_or_report(app.env, node)


class DetachDisplayIds(SphinxTransform):
    """Sphinx numbers any display that has an id, which a preceding index entry can give it."""

    default_priority = Priority.DETACH_DISPLAY_IDS

    def apply(self, **options: Any) -> None:
        displays = tuple(self.env.get_domain("math").enumerable_nodes)
        for node in list(self.document.findall(nodes.Element)):
            if isinstance(node, displays) and node["ids"] and not node.get("number"):
                anchor = nodes.target(ids=node["ids"])
                node["ids"] = []
                node.parent.insert(node.parent.index(node), anchor)


def _visit_inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(_convert_or_report(writer.builder.env, node))
    raise nodes.SkipNode


def _visit_display(writer: HTML5Translator, node: nodes.math_block) -> None:
    number = get_node_equation_number(writer, node) if node.get("number") else ""
    # MyST gives an amsmath environment a random id, which would differ in every build.
    tag_source = nodes.math_block() if "amsmath" in node["classes"] else node
    # The PDF needs the line to report a formula that is too wide for paper.
    is_on_page = node.line and node.source == writer.document["source"]
    attributes: dict[str, Any] = {"data-line": node.line} if is_on_page else {}
    writer.body += [
        writer.starttag(tag_source, "div", "", CLASS="math", **attributes),
        _convert_or_report(writer.builder.env, node),
    ]
    if number:
        writer.body.append(f'<span class="eqno">({number})</span>')
    writer.body.append("</div>\n")
    raise nodes.SkipNode


def _configure_math(app: Sphinx, config: Config) -> None:
    """Read the macros from MathJax's settings, where Jupyter Book's authors define them."""
    config.html_math_renderer = "mathml"
    mathjax_config = getattr(config, "mathjax3_config", None) or {}
    macros = get_build_state(app).get_store(MathMacros)
    for name, definition in mathjax_config.get("tex", {}).get("macros", {}).items():
        macros[name] = definition if isinstance(definition, str) else definition[0]


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_visit_inline, None), (_visit_display, None))
    app.add_transform(DetachDisplayIds)
    app.connect("config-inited", _configure_math)
    app.connect("doctree-read", _validate_math, Priority.VALIDATE_MATH)
