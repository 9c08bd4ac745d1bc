"""Formats Python values as Typst source. The book's text enters only as string literals."""

import re
from collections.abc import Iterable

from lxml.html import HtmlElement

SPECIAL_CHARACTER = re.compile(r'["\\\x00-\x1f]')


def format_string(text: str) -> str:
    return '"' + SPECIAL_CHARACTER.sub(lambda match: escape_character(match[0]), text) + '"'


def escape_character(character: str) -> str:
    return f"\\u{{{ord(character):x}}}"


def join_content(expressions: Iterable[str], separator: str = ";") -> str:
    """Return a code block that joins the non-empty `expressions`."""
    return "{" + separator.join(filter(None, expressions)) + "}"


def format_call(function: str, *arguments: object) -> str:
    return f"{function}({','.join(map(str, arguments))})"


def format_array(items: Iterable[str]) -> str:
    return "(" + "".join(f"{item}," for item in items) + ")"


def format_boolean(value: object) -> str:
    return "true" if value else "false"


class UnsupportedMathError(Exception):
    """A MathML `feature` of `element` that has no Typst equivalent."""

    def __init__(self, feature: str, element: HtmlElement) -> None:
        super().__init__(f"the PDF cannot show {feature} in a formula: {element.text_content()}")
        self.element = element
