"""Converts inline HTML to Typst."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from lxml.html import HtmlElement

from regbook.formats.dom import get_classes, get_normalized_text
from regbook.formats.print.model import Chapter
from regbook.formats.print.pdf.literals import (
    format_array,
    format_boolean,
    format_call,
    format_string,
    join_content,
)
from regbook.formats.print.pdf.math import convert_math
from regbook.formats.print.pdf.tables import MAX_WORD_LENGTH

FUNCTION_BY_TAG = {
    "em": "emph",
    "strong": "strong",
    "code": "mono",
    "s": "strike",
    "u": "underline",
}
FUNCTION_BY_TAG |= {"sub": "sub", "sup": "super", "mark": "highlight"}
CHART_SCALE = 0.86  # labels sized for a screen would be as large as the text
LONG_WORD = re.compile(rf"(\S{{{MAX_WORD_LENGTH + 1},}})")
WORD_CHUNK = re.compile(r"[^\W_]{1,12}[\W_]?|.")
CSS_WIDTH = re.compile(r"(?<![\w-])width:\s*([\d.]+)(%|px|em|cm|mm|in|pt)")

type Node = str | HtmlElement


def list_nodes(element: HtmlElement) -> list[Node]:
    nodes: list[Node] = [element.text or ""]
    for child in element:
        nodes += [child, child.tail or ""]
    return nodes


def _format_label(href: str) -> str:
    return f"label({format_string(href.removeprefix('#'))})"


class InlineWriter:
    """Queues each id until the next visible content, so that both are on the same page."""

    def __init__(self, chapter: Chapter) -> None:
        self.chapter = chapter
        self.pending_ids: list[str] = []
        self.anchored_ids: set[str] = set()
        self.is_after_space = True

    def write_footnote(self, element_id: str) -> str:
        raise NotImplementedError

    def queue_anchor(self, element: HtmlElement) -> None:
        if (element_id := element.get("id")) and element_id not in self.anchored_ids:
            self.anchored_ids.add(element_id)
            self.pending_ids.append(element_id)

    def queue_descendant_anchors(self, element: HtmlElement) -> None:
        for descendant in element.iterfind(".//*[@id]"):
            self.queue_anchor(descendant)

    def flush_anchors(self) -> str:
        element_ids, self.pending_ids = self.pending_ids, []
        return ";".join(f"anchor({format_string(element_id)})" for element_id in element_ids)

    def write_inline(self, nodes: Iterable[Node]) -> str:
        """Return `nodes` with HTML's whitespace collapsing, or "" if they have no content."""
        nodes = list(nodes)
        while nodes and isinstance(last := nodes[-1], str):
            nodes.pop()
            if text := last.rstrip(" \n"):
                nodes.append(text)
                break
        self.is_after_space = True
        return self._write_nodes(nodes)

    def _write_nodes(self, nodes: Iterable[Node]) -> str:
        expressions = [
            self._write_text(node) if isinstance(node, str) else self._write_element(node)
            for node in nodes
        ]
        return join_content(expressions) if any(expressions) else ""

    def _write_text(self, text: str) -> str:
        text = re.sub(r"[\x00- ]+", " ", text)
        text = text.removeprefix(" ") if self.is_after_space else text
        if not text:
            return ""
        self.is_after_space = text.endswith(" ")
        expressions = [self.flush_anchors()]
        for index, segment in enumerate(LONG_WORD.split(text)):
            chunks = WORD_CHUNK.findall(segment) if index % 2 else [segment]
            expressions.append(";break-opportunity;".join(map(format_string, chunks)))
        return ";".join(filter(None, expressions))

    def _write_element(self, element: HtmlElement) -> str:
        self.queue_anchor(element)
        class_names, target = get_classes(element), element.get("href", "")
        if "not-pdf" in class_names:
            return ""
        if element.tag == "br":
            self.is_after_space = True
            return "linebreak()"
        if element.tag in ("math", "img") or "noteref" in class_names:
            anchors, self.is_after_space = self.flush_anchors(), False
            if element.tag == "math":
                return join_content([anchors, f"inline-equation({convert_math(element)})"])
            if element.tag == "img":
                return join_content([anchors, f"box({self.write_image(element)})"])
            return join_content([anchors, self.write_footnote(target[1:])])
        if "to-solution" in class_names:
            return format_call("solution-link", _format_label(target))
        if not (body := self._write_nodes(list_nodes(element))):
            return ""
        if element.tag == "a" and target.startswith("#"):
            is_term = element.find("span[@class='xref std std-term']") is not None
            is_plain = (
                is_term
                or "checked" in class_names
                or element.xpath("parent::*[@class='box-title']")
            )
            return format_call("link" if is_plain else "colored-link", _format_label(target), body)
        if element.tag == "a":
            return f"colored-link({format_string(target)},{body})"
        if "caption-number" in class_names:
            return f"caption-number({body})"
        function = FUNCTION_BY_TAG.get(str(element.tag))
        return format_call(function, body) if function else body

    def write_image(self, image: HtmlElement) -> str:
        width = "auto"
        if match := CSS_WIDTH.search(f"{image.get('style', '')};width:{image.get('width', '')}px"):
            width = f"{float(match[1]) * 0.75}pt" if match[2] == "px" else match[1] + match[2]
        source = format_string(str(PurePosixPath("/", image.attrib["src"])))
        scale = CHART_SCALE if "chart" in get_classes(image) else 1
        return format_call("sized-image", source, format_string(image.attrib["alt"]), width, scale)

    def write_index_entry(self, line: HtmlElement) -> str:
        locators = (
            f"({_format_label(link.attrib['href'])},{format_boolean('main' in get_classes(link))})"
            for link in line.findall("a")
        )
        name = self.write_inline([line[0]]) or format_string(get_normalized_text(line))
        is_subentry = format_boolean("subentry" in get_classes(line))
        return format_call("index-entry", name, is_subentry, format_array(locators))
