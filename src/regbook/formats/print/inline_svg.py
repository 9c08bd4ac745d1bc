"""Extracts the source of the `svg` elements that an author wrote into a page.

lxml's HTML parser lowercases names such as `viewBox`, and reports no source offsets.
"""

from html.parser import HTMLParser
from itertools import accumulate
from typing import override


class SvgLocator(HTMLParser):
    """Records the start and end offset of each outermost `svg` element."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.spans: list[tuple[int, int]] = []
        self._html = html
        self._line_offsets = [0, *accumulate(len(line) + 1 for line in html.split("\n"))]
        self._open_offsets: list[int] = []

    def _get_offset(self) -> int:
        line_number, column = self.getpos()
        return self._line_offsets[line_number - 1] + column

    @override
    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "svg":
            self._open_offsets.append(self._get_offset())

    @override
    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "svg" and not self._open_offsets:
            start = self._get_offset()
            self.spans.append((start, start + len(self.get_starttag_text() or "")))

    @override
    def handle_endtag(self, tag: str) -> None:
        if tag == "svg" and self._open_offsets:
            start = self._open_offsets.pop()
            if not self._open_offsets:
                self.spans.append((start, self._html.index(">", self._get_offset()) + 1))


def replace_inline_svgs(html: str) -> tuple[str, list[str]]:
    """Return `html` with `<img data-svg="INDEX">` for each SVG, and the SVGs' sources."""
    locator = SvgLocator(html)
    if "<svg" in html:
        locator.feed(html)
    fragments, position = [], 0
    for index, (start, end) in enumerate(locator.spans):
        fragments += [html[position:start], f'<img data-svg="{index}">']
        position = end
    return "".join([*fragments, html[position:]]), [html[start:end] for start, end in locator.spans]
