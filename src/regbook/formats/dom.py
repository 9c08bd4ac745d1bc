"""Queries and constructs HTML elements."""

from copy import deepcopy

from lxml.html import Element, HtmlElement

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def get_classes(element: HtmlElement) -> list[str]:
    return element.get("class", "").split()


def find_by_class(root: HtmlElement, class_name: str, *tags: str) -> list[HtmlElement]:
    """Return the elements in `root` that have `class_name`, restricted to `tags` if given."""
    return [
        element
        for element in root.iter(*tags)
        if class_name in element.get("class", "") and class_name in get_classes(element)
    ]


def get_normalized_text(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())


def create_element(
    tag: str, class_name: str, *children: str | HtmlElement, **attributes: str
) -> HtmlElement:
    """Return a new element. Elements in `children` are moved into it, with their tails."""
    element = Element(tag, ({"class": class_name} if class_name else {}) | attributes)
    for child in children:
        if not isinstance(child, str):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def get_child_nodes(element: HtmlElement) -> list[str | HtmlElement]:
    return [element.text or "", *element]


def copy_without_links(element: HtmlElement) -> HtmlElement:
    """Return a copy of `element` without ids, links or footnote references."""
    copy = deepcopy(element)
    copy.tail = None
    for note_reference in find_by_class(copy, "noteref", "a"):
        note_reference.drop_tree()
    for link in copy.findall(".//a"):
        link.drop_tag()
    for descendant in copy.iter():
        descendant.attrib.pop("id", "")
    return copy


def detach_element(element: HtmlElement) -> HtmlElement:
    """Remove `element` from its parent, which keeps its tail text, and return it."""
    element.drop_tree()
    element.tail = None
    return element


def wrap_element(element: HtmlElement, tag: str, class_name: str) -> HtmlElement:
    wrapper = create_element(tag, class_name)
    element.addprevious(wrapper)
    wrapper.tail, element.tail = element.tail, None
    wrapper.append(element)
    return wrapper
