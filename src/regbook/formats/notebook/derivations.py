"""Converts the parts of a derivation to one LaTeX display."""

import re
from collections.abc import Iterable, Iterator
from itertools import batched

from docutils import nodes

from regbook.publish.markup.derivation_layout import has_class

DEFINITIONS_PER_LINE = 3


def format_aligned(parts: Iterable[nodes.Node]) -> str:
    return _wrap_lines(*_format_part(part) for part in parts)


def _wrap_lines(lines: Iterable[str]) -> str:
    # The braces stop LaTeX from reading a row's opening [ as the argument of the line break.
    body = " \\\\\n".join("{}" + line if line.startswith("[") else line for line in lines)
    return f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}"


def _find_by_class(node: nodes.Node, class_name: str) -> list[nodes.Element]:
    return [child for child in node.findall(nodes.Element) if has_class(child, class_name)]


def _format_part(part: nodes.Node) -> Iterator[str]:
    lead = "".join(rf"{_format_text(node)} \quad " for node in _find_by_class(part, "step-lead"))
    reason = "".join(f" && {_format_text(node)}" for node in _find_by_class(part, "step-reason"))
    sides = (_find_by_class(part, class_name) for class_name in ("step-left", "step-right"))
    rows = [(left["latex"], right["latex"]) for left, right in zip(*sides, strict=True)]
    if _find_by_class(part, "system"):
        yield rf"{lead}&\left\{{ {_wrap_lines(map(' &'.join, rows))} \right.{reason}"
        return
    for index, (first, *rest) in enumerate(batched(rows, DEFINITIONS_PER_LINE, strict=False)):
        line = r", \qquad ".join([" &".join(first), *map(" ".join, rest)])
        yield f"{'' if index else lead}{line}{reason}".strip()


def _format_text(node: nodes.Node) -> str:
    if isinstance(node, nodes.math):
        return node.astext()
    if isinstance(node, nodes.Text):
        text = re.sub(r"[%&]", r"\\\g<0>", re.sub(r"[\\{}^~`_#$]", "", node.astext()))
        return rf"\text{{{text}}}"
    return "".join(map(_format_text, node.children))
