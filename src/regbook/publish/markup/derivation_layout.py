"""Arranges the rows of a derivation as a textbook does, in nodes that every format reads."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from docutils import nodes

from regbook.derive import Sentence, TypesetRow

MAX_SHORT_GLYPHS = 24  # of a definition that may share a line
ZERO_WIDTH_TEX = re.compile(
    r"[_^](\{[^{}]*\}|\\?\w)|\\(left|right|hat|bar|tilde|math\w+|boldsymbol|frac)|[{}\s]"
)
PREMISE_KEYWORDS = ("let", "assume")

type InlineParser = Callable[[str, int], list[nodes.Node]]  # takes Markdown and its line


class derivation_part(nodes.General, nodes.Element):
    """A `div` inside a derivation. Its first class is its kind."""


@dataclass
class RowGroup:
    kind: Literal["step", "side-by-side", "system"]
    keyword: str  # as in TypesetRow
    rows: list[TypesetRow]


def has_class(node: nodes.Node, class_name: str) -> bool:
    return isinstance(node, nodes.Element) and class_name in node["classes"]


def create_parts(
    rows: list[TypesetRow], sentences: list[Sentence], parse_inline: InlineParser
) -> Iterator[nodes.Element]:
    """Yield the steps, groups of steps and sentences, in source order."""
    items: list[TypesetRow | Sentence] = [*rows, *sentences]
    items.sort(key=lambda item: item.line)
    for is_text, run in groupby(items, lambda item: isinstance(item, Sentence)):
        section = list(run)
        if is_text:
            paragraph = nodes.paragraph(classes=["step-text"])
            for sentence in (item for item in section if isinstance(item, Sentence)):
                paragraph += [*parse_inline(sentence.text, sentence.line), nodes.Text(" ")]
            paragraph.line = section[0].line
            yield paragraph
        else:
            groups = _group_rows([item for item in section if isinstance(item, TypesetRow)])
            yield from _create_section(groups, parse_inline)


def _group_rows(rows: list[TypesetRow]) -> list[RowGroup]:
    groups: list[RowGroup] = []
    for index, row in enumerate(rows):
        is_continued = index + 1 < len(rows) and not rows[index + 1].left
        keyword = "" if row.keyword == "let" and is_continued else row.keyword
        last = groups[-1] if groups and groups[-1].keyword == keyword else None
        if last and keyword == "let" and _is_short(row) and _is_short(last.rows[-1]):
            last.kind = "side-by-side"
            last.rows.append(row)
        elif last and keyword not in ("", "let") and last.rows[-1].line == row.line:
            last.kind = "system"
            last.rows.append(row)
        else:
            groups.append(RowGroup("step", keyword, [row]))
    return groups


def _is_short(row: TypesetRow) -> bool:
    glyphs = re.sub(r"\\[A-Za-z]+", "x", ZERO_WIDTH_TEX.sub("", " ".join(row.left + row.right)))
    return not row.reason and len(glyphs) <= MAX_SHORT_GLYPHS


def _create_section(groups: list[RowGroup], parse_inline: InlineParser) -> Iterator[nodes.Element]:
    has_conclusion = any(group.keyword != "let" for group in groups)
    previous_keyword = None
    for group in groups:
        first = group.rows[0]
        body: nodes.Element  # holds the reason
        if group.kind == "step":
            part = _create_step(first)
            body = next(node for node in part.findall(nodes.inline) if has_class(node, "step-rest"))
        else:
            steps = derivation_part("", *map(_create_step, group.rows), classes=[group.kind])
            body = derivation_part("", steps, classes=["step-body"])
            part = derivation_part("", body, classes=["step-group"])
        if first.reason:
            reason = _set_line(nodes.inline(classes=["step-reason"]), first.line)
            reason += parse_inline(first.reason, first.line)
            body.append(reason)
        lead = _select_lead(group.keyword, previous_keyword) if has_conclusion else ""
        if lead:
            content = nodes.math("", r"\Longrightarrow") if lead == "=>" else nodes.Text(lead)
            part.insert(
                0, _set_line(nodes.inline("", "", content, classes=["step-lead"]), first.line)
            )
        if previous_keyword is not None and (lead or group.kind == "system"):
            part["classes"].append("set-apart")
        previous_keyword = group.keyword
        yield part


def _select_lead(keyword: str, previous_keyword: str | None) -> str:
    """Return the word before a group that tells a premise from a conclusion, or "=>"."""
    if keyword == "solve":  # at the start, the preceding sentence introduces the equations
        return "" if previous_keyword is None else "set"
    if keyword in PREMISE_KEYWORDS:
        return "" if keyword == previous_keyword else keyword
    return keyword or ("then" if previous_keyword in (*PREMISE_KEYWORDS, "solve") else "")


def _create_step(row: TypesetRow) -> derivation_part:
    rest = nodes.inline("", "", _create_side("step-right", row.right), classes=["step-rest"])
    step = derivation_part("", _create_side("step-left", row.left), rest, classes=["step"])
    return _set_line(step, row.line)


def _create_side(class_name: str, pieces: list[str]) -> nodes.inline:
    side = nodes.inline(classes=[class_name], typed_text="", latex=" ".join(pieces))
    for index, piece in enumerate(pieces):
        # The empty group gives a leading + or = its space on both sides.
        prefix = "{}" if index or class_name == "step-right" else ""
        side += nodes.math("", rf"\displaystyle {prefix}{piece}")
    return side


def _set_line[T: nodes.Element](node: T, line: int) -> T:
    for descendant in node.findall(nodes.Element):
        descendant.line = line
    return node
