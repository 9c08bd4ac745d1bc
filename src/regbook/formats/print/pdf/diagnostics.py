"""Maps Typst's errors and warnings to the book's source lines.

Typst has no error codes, so these are matched as English text, each with a test.
"""

import re

lazy import typst

from regbook.errors import Diagnostic
from regbook.formats.print.math_alt_text import describe_math
from regbook.formats.print.model import Chapter

IGNORED_WARNING = "minConnectorOverlap"  # about STIX Two Math, whose stretched glyphs are correct
MISSING_GLYPH = re.compile(r'the text `"(.+?)"` could not be displayed')
TOO_WIDE_PREFIX = "too wide: "  # of the assertion message in math.typ


def convert_warnings(
    warnings: list[typst.TypstWarning], chapters: list[Chapter]
) -> list[Diagnostic]:
    return [
        convert_error(warning, chapters)
        for warning in warnings
        if IGNORED_WARNING not in warning.message
    ]


def convert_error(
    error: typst.TypstError | typst.TypstWarning, chapters: list[Chapter]
) -> Diagnostic:
    """Locate `error` by the missing glyph, formula description or filename that it contains."""
    if match := MISSING_GLYPH.search(error.diagnostic):
        return _locate_missing_glyph(match[1], chapters)
    if description := error.message.partition(TOO_WIDE_PREFIX)[2]:
        message = f"this formula is too wide for the PDF; break it into lines: {description[:80]}"
        for chapter in chapters:
            for math in chapter.body.iter("math"):
                if describe_math(math) == description:
                    return chapter.create_diagnostic("math-too-wide", message, element=math)
    message = f"cannot make the PDF: {error.message}"
    for chapter in chapters:
        if re.search(rf"\b{chapter.id}(\.typ|-\d)", error.diagnostic):
            return chapter.create_diagnostic("typst", message)
    return chapters[0].create_diagnostic("typst", message)


def _locate_missing_glyph(text: str, chapters: list[Chapter]) -> Diagnostic:
    message = f"the PDF's fonts have no {text}"
    for chapter in chapters:
        elements = chapter.body.xpath(".//*[text()[contains(., $text)]]", text=text)
        if elements or any(text.encode() in data for data in chapter.images.values()):
            return chapter.create_diagnostic("missing-glyph", message, text, *elements[:1])
    return chapters[0].create_diagnostic("missing-glyph", message, text)
