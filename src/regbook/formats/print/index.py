"""The index, from Sphinx's index entries and the references to glossary terms."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lxml.html import HtmlElement
from sphinx.application import Sphinx
from sphinx.environment.adapters.indexentries import IndexEntries

from regbook.formats.dom import (
    HEADING_TAGS,
    create_element,
    find_by_class,
    get_classes,
    get_normalized_text,
)
from regbook.formats.print.links import LinkResolver
from regbook.formats.print.model import Chapter


class LocatorMap:
    """Maps every id in the book, in reading order, to the number of its section."""

    def __init__(self, chapters: Iterable[Chapter], resolver: LinkResolver) -> None:
        self.resolver = resolver
        self.sections: dict[str, str] = {}
        self.term_references: dict[str, list[str]] = defaultdict(list)
        for chapter in chapters:
            for index, term in enumerate(find_by_class(chapter.body, "std-term", "span")):
                if (link := term.getparent()) is not None and link.tag == "a":
                    term.set("id", f"{chapter.id}-term-{index}")
                    self.term_references[link.attrib["href"]].append(f"#{term.get('id')}")
            self._record_sections(chapter)
        self.order = {target: position for position, target in enumerate(self.sections)}

    def _record_sections(self, chapter: Chapter) -> None:
        section = chapter.number or get_normalized_text(chapter.heading)
        pending_ids: list[str] = []  # a target precedes the content that it labels
        for element in chapter.body.iter():
            if element_id := element.get("id"):
                pending_ids.append(f"#{element_id}")
            if element.tag in HEADING_TAGS:
                section = element.get("data-number", section)
            if pending_ids and ((element.text or "") + (element.tail or "")).strip():
                self.sections |= dict.fromkeys(pending_ids, section)
                pending_ids.clear()
        self.sections |= dict.fromkeys(pending_ids, section)

    def create_locators(self, targets: Iterable[tuple[str | None, object]]) -> list[HtmlElement]:
        is_main: dict[str, bool] = {}
        for main, url in targets:
            target = self.resolver.resolve_url(url, "") if isinstance(url, str) else None
            if target:
                is_main |= dict.fromkeys(self.term_references[target], False) | {target: bool(main)}
        return [
            create_element(
                "a",
                "locator main" if is_main[target] else "locator",
                self.sections[target],
                href=target,
            )
            for target in sorted(is_main.keys() & self.order.keys(), key=self.order.__getitem__)
        ]


def create_index_chapter(
    app: Sphinx, chapters: Sequence[Chapter], resolver: LinkResolver
) -> Chapter | None:
    locator_map = LocatorMap(chapters, resolver)
    letters = create_element("div", "index")
    for letter, entries in IndexEntries(app.env).create_index(app.builder):
        group = create_element("div", "index-letter", create_element("p", "letter", letter))
        for name, (targets, subentries, _) in entries:
            lines = [_create_entry("entry", name, locator_map.create_locators(targets))]
            for subname, subtargets in subentries:
                if (locators := locator_map.create_locators(subtargets)) or not subtargets:
                    lines.append(_create_entry("subentry", subname, locators))
            if len(lines) > 1 or len(lines[0]) > 1:
                group.extend(lines)
        if any("entry" in get_classes(line) for line in group):
            letters.append(group)
    body = create_element("div", "", create_element("h1", "", "Index"), letters, id="index")
    return Chapter("index", chapters[0].source_path, body) if len(letters) else None


def _create_entry(class_name: str, name: str, locators: list[HtmlElement]) -> HtmlElement:
    is_cross_reference = class_name == "subentry" and not locators  # "see least squares"
    return create_element(
        "p", class_name, create_element("em" if is_cross_reference else "span", "", name), *locators
    )
