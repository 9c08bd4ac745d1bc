"""Converts a chapter of the manuscript to calls to the Typst template's functions."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby, takewhile
from typing import override

from lxml.html import HtmlElement

from regbook.formats.dom import (
    HEADING_TAGS,
    copy_without_links,
    find_by_class,
    get_classes,
    get_normalized_text,
)
from regbook.formats.print.layout import ADMONITION_INSET, BLOCK_INDENT, COLUMN_WIDTH
from regbook.formats.print.model import Chapter
from regbook.formats.print.pdf.code import convert_listing
from regbook.formats.print.pdf.derivations import convert_derivation
from regbook.formats.print.pdf.inline import InlineWriter, Node, list_nodes
from regbook.formats.print.pdf.literals import (
    format_array,
    format_boolean,
    format_call,
    format_string,
    join_content,
)
from regbook.formats.print.pdf.math import convert_math
from regbook.formats.print.pdf.tables import convert_table
from regbook.formats.print.transform import BLOCK_TAGS

LIST_INDENT = 20  # points; an estimate, since it depends on the marker's width
NUMBERING_PATTERNS = {
    "loweralpha": "(a)",
    "upperalpha": "A.",
    "lowerroman": "(i)",
    "upperroman": "I.",
}
CHARACTERS_PER_LINE = 80
MIN_BREAKABLE_BOX_LENGTH = 450  # characters; a shorter box is not split between pages
# By the class of a display: the characters in a paragraph that stays on the same page as it.
MAX_LEAD_IN_LENGTHS = {"math": 250, "derivation": 900}
HALF_FIRST_PAGE_LENGTH = 900  # characters that fill half of a chapter's first page


def _is_block(node: Node) -> bool:
    return not isinstance(node, str) and node.tag in BLOCK_TAGS


def _is_empty_span(element: HtmlElement) -> bool:
    return element.tag == "span" and not get_normalized_text(element)


class ChapterWriter(InlineWriter):
    def __init__(self, chapter: Chapter) -> None:
        super().__init__(chapter)
        self.width = COLUMN_WIDTH
        self.open_heading_ranks: list[int] = []
        self.footnotes = {
            note.get("id"): note for note in find_by_class(chapter.body, "footnote", "div")
        }
        self.character_count = 0

    def write(self) -> str:
        body = self._write_block(self.chapter.body)
        self.queue_descendant_anchors(self.chapter.body)  # of elements that the PDF omits
        return join_content([body, self.flush_anchors()])

    @override
    def write_footnote(self, element_id: str) -> str:
        if element_id in self.anchored_ids:
            return f"footnote(label({format_string(element_id)}))"
        self.anchored_ids.add(element_id)
        body = self._write_blocks(list_nodes(self.footnotes[element_id]), inline_first=True)
        self.is_after_space = False
        return f"labelled-footnote({format_string(element_id)},{body})"

    @contextmanager
    def _reduce_width(self, indent: float) -> Iterator[None]:
        self.width -= indent
        yield
        self.width += indent

    def _write_blocks(self, nodes: Iterable[Node], inline_first: bool = False) -> str:
        """With `inline_first`, write the first paragraph as inline content, to follow a label."""
        expressions = []
        for is_block, group in groupby(nodes, _is_block):
            if is_block:
                expressions += [
                    self._write_block(node) for node in group if not isinstance(node, str)
                ]
            else:
                expressions.append(self._write_paragraph(list(group)))
        expressions = list(filter(None, expressions))
        if inline_first and expressions and expressions[0].startswith("par("):
            expressions[0] = expressions[0].removeprefix("par")
        return join_content(expressions, "\n") if expressions else ""

    def _write_children(
        self, element: HtmlElement, indent: float = 0, inline_first: bool = False
    ) -> str:
        self.queue_anchor(element)
        with self._reduce_width(indent):
            return self._write_blocks(list_nodes(element), inline_first) or "[]"

    def _write_paragraph(self, nodes: list[Node], is_sticky: bool = False) -> str:
        visible = [node for node in nodes if not isinstance(node, str) or node.strip()]
        if len(visible) == 1 and not isinstance(image := visible[0], str) and image.tag == "img":
            self.queue_anchor(image)
            return f"image-block({join_content([self.flush_anchors(), self.write_image(image)])})"
        body = self.write_inline(nodes)
        return body and f"{'sticky-paragraph' if is_sticky else 'par'}({body})"

    def _write_block(self, element: HtmlElement) -> str:
        class_names = get_classes(element)
        if "not-pdf" in class_names or "footnote" in class_names:
            return ""
        self.queue_anchor(element)
        if not (element.text or "").strip():  # extra ids are empty spans at the start
            for anchor in takewhile(_is_empty_span, element):
                self.queue_anchor(anchor)
        match element.tag:
            case tag if tag in HEADING_TAGS:
                return self._write_heading(element)
            case "p":
                return self._write_p_element(element, class_names)
            case "pre":
                return self._write_listing(element)
            case "ul" | "ol":
                return self._write_list(element, class_names)
            case "dt":
                function = "signature" if "sig" in class_names else "term"
                return f"{function}({self.write_inline(list_nodes(element)) or '[]'})"
            case "dd" | "blockquote":
                return f"indented-block({self._write_children(element, BLOCK_INDENT)})"
            case "dl" if "glossary" in class_names:
                return self._write_glossary(element)
            case "hr":
                return "thematic-break"
            case "figure":
                return self._write_figure(element)
            case "table":
                return self._write_table(element)
        return self._write_div(element, class_names)

    def _write_div(self, element: HtmlElement, class_names: list[str]) -> str:
        if "box" in class_names:
            length = len(get_normalized_text(element))
            is_short = length < MIN_BREAKABLE_BOX_LENGTH and not element.xpath(".//img | .//table")
            box_type = format_string(class_names[-1])
            body = self._write_children(element, 2 * ADMONITION_INSET)
            return format_call("admonition", box_type, format_boolean(is_short), body)
        if "math" in class_names and (math := element.find("math")) is not None:
            is_long = format_boolean(len(math.text_content()) > 0.06 * self.width)
            anchors = join_content([self.flush_anchors()])
            number = self._write_equation_number(element)
            return format_call("display-equation", convert_math(math), number, is_long, anchors)
        if "derivation" in class_names:
            return self._write_derivation(element)
        if "code-block-caption" in class_names:
            return f"caption-above({self.write_inline(list_nodes(element))})"
        if "citation" in class_names:
            return f"bibliography-entry({self._write_citation(element)})"
        if "index" in class_names:
            return f"index({self._write_children(element)})"
        return self._write_blocks(list_nodes(element))

    def _write_p_element(self, element: HtmlElement, class_names: list[str]) -> str:
        if "entry" in class_names or "subentry" in class_names:
            return self.write_index_entry(element)
        for class_name in ("box-title", "rubric", "attribution", "letter"):
            if class_name in class_names:
                return f"{class_name}({self.write_inline(list_nodes(element)) or '[]'})"
        if any(map(_is_block, element)):
            return self._write_blocks(list_nodes(element))
        length = len(element.text_content())
        self.character_count += length + CHARACTERS_PER_LINE // 2
        next_element = element.getnext()
        next_classes = [] if next_element is None else get_classes(next_element)
        is_sticky = any(length < MAX_LEAD_IN_LENGTHS.get(name, 0) for name in next_classes)
        return self._write_paragraph(list_nodes(element), is_sticky)

    def _write_heading(self, element: HtmlElement) -> str:
        """Write a heading with consecutive levels, as a tagged PDF requires."""
        rank = HEADING_TAGS.index(str(element.tag))
        is_title = element is self.chapter.heading
        rank = rank if is_title else max(rank, 1)
        parent_ranks = [open_rank for open_rank in self.open_heading_ranks if open_rank < rank]
        self.open_heading_ranks = [*parent_ranks, rank]
        depth = self.chapter.depth + len(parent_ranks)
        # The outline and running heads repeat the title, so its anchors stay outside it.
        self.queue_descendant_anchors(element)
        extras = [self.flush_anchors()]
        extras += [
            self.write_footnote(a.attrib["href"][1:])
            for a in find_by_class(element, "noteref", "a")
        ]
        title = self.write_inline(list_nodes(copy_without_links(element))) or '" "'
        level = depth + 1 + (self.chapter.part is not None)
        number = format_string(element.get("data-number", ""))
        return f"book-heading({depth},{level},{number},{title},{join_content(extras)})"

    def _write_listing(self, pre: HtmlElement) -> str:
        """Keep a cell's code with its output, unless the output is a figure, which can float."""
        body, line_count = convert_listing(pre, self.width)
        if not line_count:
            return ""
        self.character_count += CHARACTERS_PER_LINE * line_count
        is_output = pre.xpath("ancestor::div[contains(@class, 'cell_output')]")
        output = pre.xpath("ancestor::div[contains(@class, 'cell_input')]/following-sibling::*")
        is_sticky = output and len(output[0]) and output[0].find(".//figure") is None
        body = join_content([self.flush_anchors(), body])
        return (
            f"listing({body},{line_count},{format_boolean(is_output)},{format_boolean(is_sticky)})"
        )

    def _write_list(self, element: HtmlElement, class_names: list[str]) -> str:
        items = [(item, self._write_children(item, LIST_INDENT)) for item in element.findall("li")]
        if element.tag == "ul":
            marker = "marker:none," if "contains-task-list" in class_names else ""
            return f"bullet-list({marker}{','.join(body for _, body in items)})"
        start = int(element.get("start", 1))
        numbered = (
            f"enum.item({int(item.get('value', number))},{body})"
            for number, (item, body) in enumerate(items, start)
        )
        pattern = next(filter(None, map(NUMBERING_PATTERNS.get, class_names)), "1.")
        return f"numbered-list(numbering:{format_string(pattern)},{','.join(numbered)})"

    def _write_glossary(self, element: HtmlElement) -> str:
        entries, terms = [], []
        for child in element:
            if child.tag == "dt":
                self.queue_anchor(child)
                terms.append(self.write_inline(list_nodes(child)))
            else:
                definition = self._write_children(child, BLOCK_INDENT, inline_first=True)
                entries.append(f"terms.item({format_array(terms)}.join([, ]),{definition})")
                terms = []
        return f"terms({','.join(entries)})"

    def _write_citation(self, element: HtmlElement) -> str:
        nodes = [node for p in element for node in (*list_nodes(p), " ")]
        return self.write_inline(nodes) or "[]"

    def _write_figure(self, element: HtmlElement) -> str:
        """Float only a captioned top-level image, and never above the chapter's title."""
        caption = element.find("figcaption")
        body = (
            self._write_blocks(node for node in list_nodes(element) if node is not caption) or "[]"
        )
        if caption is None:
            return body
        placement = "bottom" if self.character_count < HALF_FIRST_PAGE_LENGTH else "auto"
        if (
            self.width < COLUMN_WIDTH
            or element.xpath(".//table | .//pre")
            or not element.xpath(".//img")
        ):
            placement = "none"
        caption_body = self._write_children(caption, inline_first=True)
        return format_call("captioned-figure", body, caption_body, placement)

    def _write_table(self, element: HtmlElement) -> str:
        """A repeated header cannot contain links, so a header with a footnote is not repeated."""
        repeats_header = not element.xpath("thead//a[@class='noteref']")
        for head in element.findall("thead"):
            self.queue_descendant_anchors(head)

        def write_cell(content: HtmlElement, width: float) -> str:
            if repeats_header and content.xpath("ancestor::thead and .//a"):
                content = copy_without_links(content)
            return self._write_children(content, self.width - width, inline_first=True)

        anchors, caption = join_content([self.flush_anchors()]), element.find("caption")
        title = "none" if caption is None else self._write_children(caption, inline_first=True)
        panels = convert_table(element, self.width, write_cell)
        return f"split-table({title},{panels},{format_boolean(repeats_header)},{anchors})"

    def _write_equation_number(self, element: HtmlElement) -> str:
        numbers = find_by_class(element, "eqno", "span")
        return format_string(get_normalized_text(numbers[0])) if numbers else "none"

    def _write_derivation(self, element: HtmlElement) -> str:
        anchors = join_content([self.flush_anchors()])
        return convert_derivation(element, self, self._write_equation_number(element), anchors)
