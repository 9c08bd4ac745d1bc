"""The data model that the PDF and EPUB writers share."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from lxml.html import HtmlElement

from regbook.errors import Diagnostic


@dataclass(frozen=True)
class Part:
    number: str
    title: str


@dataclass
class Chapter:
    """One page of the site. Its ids are unique in the book, and its links are `#id` or a URL."""

    id: str
    source_path: Path
    body: HtmlElement
    part: Part | None = None
    depth: int = 0  # nesting depth in the toctree; 0 for a chapter
    images: dict[str, bytes] = field(default_factory=dict)  # keyed by the `src` of each `img`

    @property
    def heading(self) -> HtmlElement:
        return next(self.body.iter("h1"))

    @property
    def number(self) -> str:
        return self.heading.get("data-number", "")

    def create_diagnostic(
        self, rule: str, message: str, search_text: str = "", element: HtmlElement | None = None
    ) -> Diagnostic:
        """Return a diagnostic at `element`'s `data-line`, or the first line with `search_text`.

        An element moved from another page, such as a solution, has that page in `data-source`.
        """
        element = self.body if element is None else element
        source_path = Path(
            element.xpath("string(ancestor-or-self::*/@data-source)") or self.source_path
        )
        if line := element.xpath("string(ancestor-or-self::*/@data-line)"):
            return Diagnostic(source_path, int(line), message, rule)
        lines = source_path.read_text().lower().split("\n")
        line_numbers = (
            number for number, line in enumerate(lines, 1) if search_text.lower() in line
        )
        return Diagnostic(source_path, next(line_numbers, 1), message, rule)


@dataclass
class Manuscript:
    title: str
    author: str
    description: str
    copyright: str
    licence: str
    url: str
    language: str
    paper: str
    date: datetime
    chapters: list[Chapter]

    @property
    def has_all_alt_text(self) -> bool:
        return not any(chapter.body.xpath(".//img[not(string(@alt))]") for chapter in self.chapters)
