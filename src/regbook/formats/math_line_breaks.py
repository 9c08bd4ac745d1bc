"""Adds line-break opportunities inside inline math, and removes the one after it.

Browsers never break inside a `math` element, but do break between it and trailing punctuation.
"""

import re

from lxml.html import HtmlElement
from lxml.html.builder import E

from regbook.formats.dom import wrap_element

MAX_UNBROKEN_LENGTH = 14  # characters
BREAK_AFTER = set("=≈≠<>≤≥∼+−")
TRAILING_TEXT = re.compile(r"[^\s—]{1,12}")


def add_math_line_breaks(body: HtmlElement) -> None:
    outside_steps = "not(ancestor::span[starts-with(@class, 'step-')])"
    for math in body.xpath(f".//math[not(@display='block') and {outside_steps}]"):
        segments = split_math(math) if is_long(math) else [math]
        for segment in segments:
            if is_long(segment):
                wrap_element(segment, "span", "long-maths")
        last = segments[-1].getparent() if is_long(segments[-1]) else segments[-1]
        assert last is not None
        if trailing := TRAILING_TEXT.match(last.tail or ""):
            wrap_element(last, "span", "unbroken").tail = trailing.string[trailing.end() :]
            last.tail = trailing[0]


def is_long(math: HtmlElement) -> bool:
    return len(math.text_content()) > MAX_UNBROKEN_LENGTH


def split_math(math: HtmlElement) -> list[HtmlElement]:
    """Split `math` into sibling elements after each `BREAK_AFTER` operator outside brackets."""
    segments, depth, children = [math], 0, list(math)
    for index, child in enumerate(children):
        if len(segments) > 1:
            segments[-1].append(child)
        operator = (child.text or "") if child.tag == "mo" else ""
        depth += (operator in ("(", "[", "{")) - (operator in (")", "]", "}"))
        is_interior = 0 < index < len(children) - 1 and len(segments[-1]) > 1
        if operator in BREAK_AFTER and depth == 0 and is_interior:
            child.set("form", "infix")
            next_segment = E("math")
            next_segment.tail, segments[-1].tail = segments[-1].tail, None
            segments[-1].addnext(next_segment)
            segments.append(next_segment)
    return segments
