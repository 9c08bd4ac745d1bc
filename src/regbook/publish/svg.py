"""Parses SVG, and renames its ids so that several can be inlined in one page."""

import re

from lxml import etree

SVG_NAMESPACE = "http://www.w3.org/2000/svg"
INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
FIND_ID_REFERENCES = etree.XPath(
    "(.//@clip-path | .//@fill | .//@stroke)[starts-with(., 'url(#')]",
)


def remove_invalid_xml_characters(text: str) -> str:
    return INVALID_XML_CHARACTER.sub("", text)


def parse_svg(source: bytes) -> etree._Element:
    """Raises `etree.XMLSyntaxError` if `source` is not well-formed."""
    # The default limit on an attribute's size rejects long paths and embedded images.
    return etree.fromstring(source, etree.XMLParser(huge_tree=True))


def renumber_chart_ids(svg: etree._Element, prefix: str) -> None:
    """Rename the ids of a Vega SVG to `prefix` and an index, and update their references."""
    new_urls = {}
    for index, element in enumerate(svg.iterfind(".//*[@id]")):
        new_urls[f"url(#{element.get('id')})"] = f"url(#{prefix}{index})"
        element.set("id", f"{prefix}{index}")
    for url in FIND_ID_REFERENCES(svg):
        url.getparent().set(url.attrname, new_urls.get(url, url))
