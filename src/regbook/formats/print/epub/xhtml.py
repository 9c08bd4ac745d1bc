"""Serializes a chapter of the manuscript as the strict XHTML that an EPUB requires."""

from collections.abc import Mapping
from copy import deepcopy

from lxml import etree
from lxml.html import HtmlElement

from regbook.formats.dom import (
    HEADING_TAGS,
    create_element,
    find_by_class,
    get_classes,
    get_normalized_text,
    wrap_element,
)
from regbook.formats.math_line_breaks import add_math_line_breaks
from regbook.formats.print.math_alt_text import describe_math
from regbook.formats.print.model import Chapter
from regbook.formats.print.transform import BLOCK_TAGS
from regbook.publish.svg import parse_svg, remove_invalid_xml_characters, renumber_chart_ids

ALLOWED_ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt", "style"},
    "ol": {"start"},
    "li": {"value"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
FIND_NON_MATH_ELEMENTS = etree.XPath("descendant-or-self::*[not(ancestor-or-self::math)]")
XHTML_NAMESPACE = "http://www.w3.org/1999/xhtml"
MATHML_NAMESPACE = "http://www.w3.org/1998/Math/MathML"
EPUB_NAMESPACE = "http://www.idpf.org/2007/ops"
EPUB_TYPE = f"{{{EPUB_NAMESPACE}}}type"
# The attributes of a chart's SVG that only a browser uses; `aria-*` is removed too.
INTERACTIVE_ATTRIBUTES = {"role", "class", "pointer-events"}


def render_body(chapter: Chapter, filename_by_id: Mapping[str, str]) -> str:
    """Return the XHTML of `chapter`. `filename_by_id` gives the file that contains each id."""
    root = deepcopy(chapter.body)
    for element in find_by_class(root, "not-epub"):
        element.drop_tree()
    _number_headings(root)
    _normalize_lists(root)
    add_math_line_breaks(root)
    for element in FIND_NON_MATH_ELEMENTS(root):
        _sanitize_element(element)
    for link in root.xpath(".//a[starts-with(@href, '#')]"):
        if (target := link.get("href")[1:]) in filename_by_id:
            link.set("href", f"{filename_by_id[target]}#{target}")
        else:
            del link.attrib["href"]
    _annotate_footnotes(root, chapter)
    for math in root.iter("math"):
        _sanitize_math(math)
    for table in root.findall(".//table"):
        wrap_element(table, "div", "table-box")
    body = etree.Element("body", nsmap={"epub": EPUB_NAMESPACE})
    _copy_into_xml(root, body, XHTML_NAMESPACE)
    _inline_charts(body, chapter)
    return etree.tostring(body[0], encoding="unicode")


def _number_headings(root: HtmlElement) -> None:
    for heading in root.iter(*HEADING_TAGS):
        if number := heading.get("data-number"):
            label = f"Chapter {number}" if heading.tag == "h1" and "." not in number else number
            number_span = create_element("span", "section-number", f"{label} ")
            number_span.tail, heading.text = heading.text, None
            heading.insert(0, number_span)


def _normalize_lists(root: HtmlElement) -> None:
    """Deduplicate each index entry's locators, and move anchors out of lists and tables."""
    for line in root.xpath(".//p[a[starts-with(@class, 'locator')]]"):
        link_by_section: dict[str, HtmlElement] = {}
        for link in line.findall("a"):
            if get_normalized_text(link) not in link_by_section or "main" in get_classes(link):
                link_by_section[get_normalized_text(link)] = link
            line.remove(link)
        for link in link_by_section.values():
            line[-1].tail = ", "
            line.append(link)
    for anchor in root.xpath(".//dl/span | .//ul/span | .//ol/span | .//table/span"):
        anchor.getparent().addprevious(anchor)


def _sanitize_element(element: HtmlElement) -> None:
    if element.tag == "img" and (width := element.get("width", "")).isdigit():
        element.set("style", f"width: {width}px")
    if element.tag in ("p", "span") and any(child.tag in BLOCK_TAGS for child in element):
        element.tag = "div"
    if element.tag == "div" and "footnote" in get_classes(element):
        return
    allowed = ALLOWED_ATTRIBUTES.get(str(element.tag), set())
    for name in list(element.attrib):
        if name not in allowed and name not in ("id", "class"):
            del element.attrib[name]


def _annotate_footnotes(root: HtmlElement, chapter: Chapter) -> None:
    """Add the `epub:type` values with which reading systems show a footnote in a pop-up."""
    reference_ids: dict[str, str] = {}
    for index, reference in enumerate(find_by_class(root, "noteref", "a")):
        reference.attrib.update({EPUB_TYPE: "noteref", "role": "doc-noteref"})
        reference.set("id", reference.get("id") or f"{chapter.id}-call-{index}")
        reference_ids.setdefault(reference.attrib["href"].partition("#")[2], reference.attrib["id"])
    for note in find_by_class(root, "footnote", "div"):
        note.tag = "aside"
        note.attrib.update({EPUB_TYPE: "footnote", "role": "doc-footnote"})
        reference_id = reference_ids.get(note.attrib["id"], chapter.id)
        number = note.attrib.pop("data-number")
        note.insert(0, create_element("a", "note-number", number, href=f"#{reference_id}"))


def _sanitize_math(math: HtmlElement) -> None:
    """Conform to MathML 3: it allows `displaystyle` only on `mstyle` and `mtable`."""
    for element in math.iterdescendants():
        if element.tag == "mtable":
            if level := element.attrib.pop("scriptlevel", ""):
                element.set("class", f"level-{level}")
        elif element.get("displaystyle"):
            if element.tag != "mrow":
                inner = create_element(str(element.tag), "", *element)
                if thickness := element.attrib.pop("linethickness", ""):
                    inner.set("linethickness", thickness)
                element.append(inner)
            element.tag = "mstyle"
    math.set("alttext", describe_math(math))


def _copy_into_xml(source: HtmlElement, parent: etree._Element, namespace: str) -> None:
    """Append a copy of `source` to `parent`, in `namespace` unless it starts MathML or HTML."""
    tag = str(source.tag)
    if tag == "math":
        namespace = MATHML_NAMESPACE
    elif not tag.startswith("m"):  # math-core writes HTML inside `mtext`
        namespace = XHTML_NAMESPACE
    copy = etree.SubElement(parent, f"{{{namespace}}}{tag}", nsmap={None: namespace})
    for name, value in source.items():
        if name != "xmlns":
            copy.set(name, remove_invalid_xml_characters(value))
    copy.text = source.text and remove_invalid_xml_characters(source.text)
    copy.tail = source.tail and remove_invalid_xml_characters(source.tail)
    for child in source:
        _copy_into_xml(child, copy, namespace)


def _inline_charts(root: etree._Element, chapter: Chapter) -> None:
    """Inline each chart's SVG, so that it inherits the text colour and the book's font."""
    for image in root.findall(".//{*}img[@class='chart']"):
        filename, label = image.attrib["src"], image.attrib["alt"]
        svg = parse_svg(chapter.images[filename])
        renumber_chart_ids(svg, f"{filename}-")
        for element in svg.iter():
            for name in list(element.attrib):
                if name in INTERACTIVE_ATTRIBUTES or name.startswith("aria-"):
                    del element.attrib[name]
        image.clear(keep_tail=True)
        image.tag = f"{{{XHTML_NAMESPACE}}}span"
        image.attrib.update({"class": "chart", "role": "img", "aria-label": label})
        image.append(svg)
