"""Reduces a page's HTML to the small, non-interactive set of elements that print supports."""

import re

from lxml.html import HtmlElement

from regbook.errors import BookError
from regbook.formats.dom import (
    HEADING_TAGS,
    create_element,
    detach_element,
    find_by_class,
    get_child_nodes,
    get_classes,
    get_normalized_text,
)
from regbook.formats.print.model import Chapter

SCREEN_ONLY_CLASSES = {
    *("screen-only", "headerlink", "folded-code", "toctree-wrapper"),
    *("backrefs", "footnotes", "viewcode-link", "sd-summary-state-marker", "sd-hide-link-text"),
}
CLASSES_BY_BOX_TYPE = {
    "definition": {"definition", "assumption", "axiom", "important"},
    "result": {"theorem", "lemma", "corollary", "proposition", "property", "tip", "hint"},
    "warning": {"warning", "caution", "attention", "danger", "error"},
    "goals": {"goals"},
    "exercise": {"exercise"},
    "solution": {"solution"},
}
BOX_CLASSES = {"admonition", "sidebar", "topic", "sd-card", "sd-tab-content", "proof"}
TITLE_CLASSES = {"admonition-title", "sidebar-title", "topic-title", "sd-card-title"}
TAG_REPLACEMENTS = {
    **dict.fromkeys(("section", "aside", "nav", "article", "center", "details"), "div"),
    **dict.fromkeys(("i", "cite", "dfn", "var"), "em"),
    **dict.fromkeys(("kbd", "samp", "tt"), "code"),
    **dict.fromkeys(("abbr", "small", "time", "font"), "span"),
    **{"b": "strong", "del": "s", "strike": "s", "ins": "u", "summary": "p", "tfoot": "tbody"},
}
INLINE_TAGS = {
    "a",
    "br",
    "code",
    "em",
    "img",
    "mark",
    "math",
    "s",
    "span",
    "strong",
    "sub",
    "sup",
    "u",
}
BLOCK_TAGS = {
    *HEADING_TAGS,
    *("blockquote", "div", "hr", "p", "pre", "figure", "figcaption", "ul", "ol", "li"),
    *("dl", "dt", "dd", "table", "caption", "thead", "tbody", "tr", "th", "td"),
}


def remove_screen_elements(body: HtmlElement) -> None:
    for element in body.xpath(".//*[@class] | .//colgroup | .//wbr"):
        if element.tag in ("colgroup", "wbr") or not SCREEN_ONLY_CLASSES.isdisjoint(
            get_classes(element)
        ):
            element.drop_tree()
    for summary in body.xpath(".//details[contains(@class, 'folded-output')]/summary"):
        summary.drop_tree()


def normalize_elements(chapter: Chapter) -> None:
    body = chapter.body
    _flatten_tabs(body)
    for element in list(body.iter("div", "aside", "details", "nav")):
        if not BOX_CLASSES.isdisjoint(get_classes(element)) or element.find("summary") is not None:
            _convert_to_box(element)
    for heading in body.iter(*HEADING_TAGS):
        for number in find_by_class(heading, "section-number", "span"):
            heading.set("data-number", get_normalized_text(detach_element(number)).rstrip("."))
    for checkbox in find_by_class(body, "task-list-item-checkbox", "input"):
        checkbox.tag, checkbox.text = "span", "☑" if "checked" in checkbox.attrib else "☐"
    for link in find_by_class(body, "image-reference", "a"):
        link.drop_tag()
    for line in find_by_class(body, "line", "div"):
        line.tag = "span"
        line.append(create_element("br", ""))
    for element in list(body.iter(*TAG_REPLACEMENTS)):
        element.tag = TAG_REPLACEMENTS[str(element.tag)]
    _validate_elements(chapter)


def _flatten_tabs(body: HtmlElement) -> None:
    for tabs in find_by_class(body, "sd-tab-set", "div"):
        for radio_button in tabs.findall("input"):
            radio_button.drop_tree()
        for label, panel in zip(tabs.findall("label"), tabs.findall("div"), strict=True):
            label.tag = "summary"
            panel.insert(0, detach_element(label))


def _convert_to_box(element: HtmlElement) -> None:
    """Convert an admonition, theorem, card, tab or `details` to `div.box.TYPE > p.box-title?`."""
    class_names = set(get_classes(element))
    box_type = next(
        (box_type for box_type, group in CLASSES_BY_BOX_TYPE.items() if class_names & group), "note"
    )
    # An empty span before the title is the anchor of a label or an index entry.
    first_child = "*[not(self::span and not(node()))][1]"
    for title in element.xpath(
        f"{first_child} | *[contains(@class, 'sd-card-body')]/{first_child}"
    ):
        if title.tag == "summary" or not TITLE_CLASSES.isdisjoint(get_classes(title)):
            detach_element(title)
            for paragraph in title.findall("p"):
                paragraph.drop_tag()
            if get_normalized_text(title):
                heading = create_element("p", "box-title", *get_child_nodes(title))
                heading.attrib.update({"id": title.attrib["id"]} if title.get("id") else {})
                element.insert(0, heading)
                heading.tail, element.text = element.text, None
            break
    else:
        if "proof" in class_names:
            box_type = "proof"
            _emphasize_proof_label(element)
    element.set("class", f"box {box_type}")


def _emphasize_proof_label(proof: HtmlElement) -> None:
    paragraph = proof.find(".//p")
    if paragraph is not None and (match := re.match(r"Proof\.", paragraph.text or "")):
        label = create_element("em", "", match[0])
        label.tail, paragraph.text = match.string[match.end() :], None
        paragraph.insert(0, label)


def _validate_elements(chapter: Chapter) -> None:
    tags = {str(element.tag) for element in chapter.body.xpath(".//*[not(ancestor::math)]")}
    advice = "put it inside {only} html, or write \\< if it is meant as text"
    diagnostics = [
        chapter.create_diagnostic(
            "unprintable-element", f"cannot print the element <{tag}>: {advice}", f"<{tag}"
        )
        for tag in tags - INLINE_TAGS - BLOCK_TAGS
    ]
    if chapter.body.find(".//h1") is None:
        message = "this page has no title; start it with `# Title`"
        diagnostics.append(chapter.create_diagnostic("missing-title", message))
    if diagnostics:
        raise BookError(diagnostics)
