"""Adjusts the HTML of Sphinx and its extensions for reading on a screen, without scripts."""

from html import escape

from lxml import html
from lxml.html import HtmlElement
from lxml.html.builder import E

from regbook.formats.dom import wrap_element


def postprocess_body(body: HtmlElement) -> None:
    # sphinx-proof and sphinx-exercise wrap each admonition's body in a section with the same id.
    for section in body.xpath(".//div/section[not(h1 | h2 | h3 | h4 | h5 | h6)]"):
        section.drop_tag()
    for entry in body.findall(".//div[@role='doc-biblioentry']"):
        entry.set("role", "listitem")  # DPUB-ARIA 1.1 deprecates doc-biblioentry
    for table in body.findall(".//table"):
        wrap_table(table)
    # Move collapsed code after its output, so that it does not separate text from its figure.
    for code in body.xpath(".//details[@class='folded-code'][following-sibling::div]"):
        code.getparent().append(code)
    for element in body.findall(".//div[@class]"):
        classes = set(element.classes)
        if {"admonition", "solution"} <= classes:
            collapse_solution(element, body)
        elif "toggle" in classes or {"admonition", "dropdown"} <= classes:
            convert_to_details(element)


def get_inner_html(element: HtmlElement) -> str:
    children = "".join(html.tostring(child, encoding="unicode") for child in element)
    return escape(element.text or "", quote=False) + children


def wrap_table(table: HtmlElement) -> None:
    """Wrap `table` in a scroll container, and move its caption outside the container."""
    wrapper = wrap_element(table, "div", "table-box")
    if (caption := table.find("caption")) is not None:
        caption.tag = "p"
        caption.classes.add("table-caption")
        wrapper.addprevious(caption)
        if table_id := table.attrib.pop("id", None):
            caption.set("id", table_id)
            table.set("aria-labelledby", table_id)
    # An empty header cell, such as a DataFrame's corner, is an accessibility error.
    for cell in table.xpath(".//th[not(normalize-space() or .//img)]"):
        cell.tag = "td"


def convert_to_details(element: HtmlElement) -> None:
    element.tag = "details"
    if "toggle-shown" in element.classes:
        element.set("open", "")
    if titles := element.xpath("p[@class='admonition-title']"):
        titles[0].tag = "summary"
        for link in titles[0].findall(".//a"):
            link.drop_tag()
    else:
        element.insert(0, E.summary("Show more"))


def collapse_solution(element: HtmlElement, body: HtmlElement) -> None:
    """Collapse a solution. If it does not follow its exercise, link the two in both directions."""
    url = element.xpath("string(p[@class='admonition-title']//a/@href)")
    convert_to_details(element)
    exercise = body.get_element_by_id(url.partition("#")[2], None)
    if exercise is not None and exercise is element.getprevious():
        element.classes.add("attached")
        element.replace(element[0], E.summary("Solution", {"class": "admonition-title"}))
        return
    if url:
        element.append(create_cross_link("Back to the exercise", url))
    if exercise is not None:
        exercise.append(create_cross_link("Solution", f"#{element.get('id')}"))


def create_cross_link(text: str, url: str) -> HtmlElement:
    return E.p(E.a(text, href=url), {"class": "crossing"})
