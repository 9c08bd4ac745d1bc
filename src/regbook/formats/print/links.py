"""Merges the pages' ids into one namespace, and updates links and footnotes to match."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from urllib.parse import quote, unquote, urljoin, urlsplit

from lxml.html import HtmlElement

from regbook.formats.dom import (
    create_element,
    detach_element,
    find_by_class,
    get_child_nodes,
    get_classes,
)
from regbook.formats.print.model import Chapter

NUMBERED_LABEL = re.compile(r"\w+\.? [\d.]+")  # such as "Figure 5.1", which must not break


class LinkResolver:
    """Resolves the site's URLs to the manuscript's ids."""

    def __init__(self, pages: Mapping[str, Chapter], base_url: str) -> None:
        """Make every id unique. `pages` is keyed by each page's path in the site."""
        self.base_url = base_url
        self.ids: dict[tuple[str, str], str] = {}
        for path, chapter in pages.items():
            self.ids[path, ""] = chapter.id
            for index, element in enumerate(chapter.body.xpath(".//*[@id]")):
                unique_id = f"{chapter.id}-{index}"
                self.ids.setdefault((path, element.get("id")), unique_id)
                element.set("id", unique_id)

    def resolve_url(self, url: str, page_path: str) -> str | None:
        """Return the print target of `url`, relative to `page_path`, or None if it has none."""
        url_parts = urlsplit(url)
        if url_parts.scheme or url_parts.netloc:
            return quote(urljoin("https:", url), safe="%/:?#@!$&'()*+,;=")
        path = page_path
        if url_parts.path:
            path = posixpath.normpath(
                posixpath.join(posixpath.dirname(page_path), unquote(url_parts.path))
            )
        if target := self.ids.get((path, unquote(url_parts.fragment))) or self.ids.get((path, "")):
            return f"#{target}"
        return f"{self.base_url.rstrip('/')}/{quote(path)}" if self.base_url else None

    def rewrite_links(self, body: HtmlElement, page_path: str) -> None:
        for link in body.findall(".//a"):
            url = link.attrib.pop("href", "")
            target = url and self.resolve_url(url, page_path)
            if target and "doc-backlink" not in link.get("role", ""):
                link.set("href", target)
            else:
                link.tag = "span"
            for descendant in link.iter():
                if NUMBERED_LABEL.fullmatch(descendant.text or ""):
                    descendant.text = (descendant.text or "").replace(" ", "\N{NO-BREAK SPACE}")
            if "footnote-reference" in get_classes(link):
                link.set("class", "noteref")


def move_footnotes(chapters: Iterable[Chapter]) -> None:
    """Move each footnote to the end of the chapter that references it, and renumber it there."""
    chapters = list(chapters)
    notes = {}
    for chapter in chapters:
        for note in find_by_class(chapter.body, "footnote", "div"):
            for label in note.findall("span[@class='label']"):
                label.drop_tree()
            notes[f"#{note.get('id')}"] = detach_element(note)
    moved_targets: set[str] = set()
    for chapter in chapters:
        numbers: dict[str, int] = {}
        references = find_by_class(chapter.body, "noteref", "a")
        for reference in references:
            target = reference.attrib["href"]
            if target not in numbers:
                numbers[target] = len(numbers) + 1
                note = (
                    _copy_without_ids(notes[target])
                    if target in moved_targets
                    else deepcopy(notes[target])
                )
                note = create_element("div", "footnote", *get_child_nodes(note))
                note.set("id", f"{chapter.id}-note-{numbers[target]}")
                note.set("data-number", str(numbers[target]))
                chapter.body.append(note)
                references += find_by_class(note, "noteref", "a")
                moved_targets.add(target)
            reference[:], reference.text = [], str(numbers[target])
            reference.set("href", f"#{chapter.id}-note-{numbers[target]}")


def _copy_without_ids(note: HtmlElement) -> HtmlElement:
    copy = deepcopy(note)
    for element in copy.iter():
        element.attrib.pop("id", "")
    return copy


def prune_ids_and_links(chapters: Iterable[Chapter]) -> None:
    """Remove unreferenced ids, and turn internal links without a target into spans."""
    bodies = [chapter.body for chapter in chapters]
    links = [link for body in bodies for link in body.xpath(".//a[starts-with(@href, '#')]")]
    referenced_ids = {link.get("href")[1:] for link in links}
    retained_ids = set()
    for body in bodies:
        for element in body.xpath("descendant-or-self::*[@id]"):
            if element is body or element.get("id") in referenced_ids:
                retained_ids.add(element.get("id"))
            else:
                del element.attrib["id"]
    for link in links:
        if link.get("href")[1:] not in retained_ids:
            link.tag = "span"
            del link.attrib["href"]
