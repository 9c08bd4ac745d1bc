"""Highlighted code and printed output, wrapped to the width of the column."""

import re
from collections.abc import Iterator
from itertools import groupby

from lxml.html import HtmlElement

from regbook.formats.print.layout import CODE_FONT_SIZE, CODE_INSET
from regbook.formats.print.pdf.literals import format_string, join_content

CHARACTER_WIDTH = 0.6 * CODE_FONT_SIZE  # the advance of every glyph in Regbook Mono
# Keyed by Pygments' class, or else by its first letter.
TOKEN_TYPES = {"k": "keyword", "ow": "keyword", "s": "string", "c": "comment", "m": "number"}
TOKEN_TYPES |= {"gp": "comment", "linenos": "comment"}

type Line = list[tuple[str, str]]  # (character, token type) pairs


def convert_listing(pre: HtmlElement, width: float) -> tuple[str, int]:
    """Return `pre` as Typst content wrapped to `width` points, and its line count."""
    lines: list[Line] = [[]]
    for text, token_type in _iter_tokens(pre, ""):
        for character in text.expandtabs(4):
            if character == "\n":
                lines.append([])
            elif character >= " ":
                lines[-1].append((character, token_type))
    while lines and not lines[-1]:
        lines.pop()
    column_count = max(20, int((width - 2 * CODE_INSET) / CHARACTER_WIDTH))
    rows = [row for line in lines for row in _wrap_line(line, column_count)]
    return join_content(map(_convert_line, rows), ";linebreak();"), len(rows)


def _iter_tokens(element: HtmlElement, token_type: str) -> Iterator[tuple[str, str]]:
    class_name = element.get("class", "") if element.tag == "span" else ""
    token_type = (
        TOKEN_TYPES.get(class_name)
        or (len(class_name) <= 3 and TOKEN_TYPES.get(class_name[:1]))
        or token_type
    )
    yield (element.text or "") + " " * (class_name == "linenos"), token_type
    for child in element:
        yield from _iter_tokens(child, token_type)
        yield child.tail or "", token_type


def _wrap_line(line: Line, column_count: int) -> Iterator[Line]:
    """Break `line` after a space or comma if possible. A continuation starts with an arrow."""
    text = "".join(character for character, _ in line)
    line = line[: len(text.rstrip())]
    indent = min(len(text) - len(text.lstrip()), column_count // 3)
    while len(line) > column_count:
        head = "".join(character for character, _ in line[:column_count])
        break_match = re.match(rf".{{{column_count // 2},}}[ ,]", head)
        break_index = break_match.end() if break_match else column_count
        yield line[:break_index]
        line = [(" ", "")] * indent + [("↪", "comment"), (" ", "")] + line[break_index:]
    yield line


def _convert_line(line: Line) -> str:
    runs = (
        (token_type, format_string("".join(character for character, _ in run)))
        for token_type, run in groupby(line, key=lambda pair: pair[1])
    )
    return (
        ";".join(
            f"token.at({format_string(token_type)})({text})" if token_type else text
            for token_type, text in runs
        )
        or '""'
    )
