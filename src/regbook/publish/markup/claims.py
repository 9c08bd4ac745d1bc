"""Finds the claims in a page's text that nothing computes or tests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import lxml.html
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

from regbook.expected.known_numbers import KnownNumbers
from regbook.publish.build_state import get_build_state
from regbook.publish.diagnostics import find_source_line, report_diagnostic
from regbook.publish.priorities import Priority

DECIMAL = re.compile(
    r"(?P<sign>(?<![\w%)\]}])[-−])?(?<![\w.§])"
    r"(?P<digits>(?:\d+(?:,\d{3})*)?\.\d+(?:[eE][-−+]?\d{1,3})?)(?!\.?\d)"
    r"(?P<percent> ?%| per ?cent)?"
)
# These numbers name a part of a document, or a version.
NAMED_NUMBER = re.compile(
    r"(?i)(§+|\b(chapter|section|figure|table|exercise|theorem|equation|version|python|CC.BY))s?\s*$"
)
TEX_LENGTH = re.compile(r"[\d.]+\s*(em|ex|pt|mu|mm|cm|in)\b")
TEX_RELATION = re.compile(r"[=<>≤≥≈]|\\([lg]eq?|approx|sim|propto|equiv|ne|neq|to)(?![a-zA-Z])")
UNREAD_NODES = (
    *(nodes.literal, nodes.literal_block, nodes.doctest_block, nodes.Invisible),
    *(nodes.system_message, addnodes.desc),
)


@dataclass(frozen=True)
class TypedDecimal:
    text: str
    readings: tuple[Decimal, ...]  # 12.5% may be 12.5 or 0.125, and `a - 2.5` may show -2.5
    line_offset: int


def find_decimals(text: str, is_math: bool = False) -> Iterator[TypedDecimal]:
    if is_math:
        text = TEX_LENGTH.sub("", text).replace("{,}", ",").replace("{.}", ".").replace(r"\%", "%")
        text = re.sub(r"\\[a-zA-Z]+|[a-zA-Z_](?=[\d.]*\.\d)(?<!\de)", r"\g<0> ", text)
    for match in DECIMAL.finditer(text):
        preceding = text[max(match.start() - 20, 0) : match.start()]
        if NAMED_NUMBER.search(preceding):
            continue
        number = Decimal(match["digits"].replace(",", "").replace("−", "-"))
        readings = [number.copy_negate() if match["sign"] else number]
        if is_math and re.search(r"-\s*$", preceding + (match["sign"] or "")):
            is_unary = re.search(
                r"(^|[=(\[{,<>&]|\\approx)\s*-\s*$", preceding + (match["sign"] or "")
            )
            readings = [number.copy_negate()] if is_unary else [number, number.copy_negate()]
        if match["percent"]:
            readings += [reading.scaleb(-2) for reading in readings]
        yield TypedDecimal(match[0], tuple(readings), text.count("\n", 0, match.start()))


def find_typed_text(node: nodes.Node) -> Iterator[tuple[nodes.Node, str]]:
    """Yield the text that an author typed. A node's `typed_text` attribute replaces its own."""
    if isinstance(node, nodes.Text):
        yield node, str(node)
    elif isinstance(node, UNREAD_NODES) or not isinstance(node, nodes.Element):
        return
    elif "typed_text" in node:
        yield node, node["typed_text"]
    elif isinstance(node, nodes.math | nodes.math_block):
        yield node, node.astext()
    elif isinstance(node, nodes.image):
        yield node, node.get("alt", "")
    elif isinstance(node, nodes.raw):
        fragment = lxml.html.fragment_fromstring(f"<div>{node.astext()}</div>", create_parent="div")
        yield (
            node,
            " ".join(fragment.xpath(".//text()[not(parent::style | parent::script)] | .//@alt")),
        )
    elif not _is_url(node):
        for child in node.children:
            yield from find_typed_text(child)


def _is_url(node: nodes.Element) -> bool:
    return isinstance(node, nodes.reference) and node.astext() in node.get("refuri", "")


class FindUncheckedClaims(SphinxTransform):
    default_priority = Priority.FIND_UNCHECKED_CLAIMS

    def apply(self, **options: Any) -> None:
        execution = get_build_state(self.env).pages[self.env.docname]
        if not execution.has_succeeded:
            return
        known_numbers = None
        for node, text in find_typed_text(self.document):
            is_math = isinstance(node, nodes.math | nodes.math_block)
            if (
                isinstance(node, nodes.math_block)
                and "given" not in node
                and TEX_RELATION.search(text)
            ):
                message = "nothing tests this display; write it as a {derivation}, or as {given}"
                report_diagnostic(self.env, "plain-formula", message, node)
            for decimal in find_decimals(text, is_math) if "." in text else ():
                known_numbers = known_numbers or KnownNumbers(execution.result.task_results)
                if any(map(known_numbers.has_match, decimal.readings)):
                    continue
                source, line = find_source_line(node)
                message = (
                    f"{decimal.text} matches nothing in this page's code or outputs; "
                    "compute it with {eval}, or mark an input with {given}"
                )
                report_diagnostic(
                    self.env, "typed-number", message, (source, line + decimal.line_offset)
                )


def setup(app: Sphinx) -> None:
    app.add_transform(FindUncheckedClaims)
