"""The PDF: each chapter becomes a Typst file, which Typst compiles with the template."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from lxml import etree
lazy import typst

from regbook.errors import BookError
from regbook.formats.print.model import Chapter, Manuscript
from regbook.formats.print.pdf.blocks import ChapterWriter
from regbook.formats.print.pdf.diagnostics import convert_error, convert_warnings
from regbook.formats.print.pdf.literals import UnsupportedMathError, format_string
from regbook.formats.print.typst_compiler import create_compiler, read_templates
from regbook.publish.svg import SVG_NAMESPACE, parse_svg

TEMPLATE_DIRECTORY = Path(__file__).parent / "template"
IMPORTS = "".join(
    f'#import "{name}.typ": *\n' for name in ("style", "pages", "blocks", "math", "derivations")
)


def write_pdf(manuscript: Manuscript, path: Path) -> None:
    files = _create_project_files(manuscript.chapters)
    try:
        with create_compiler(manuscript, files) as compiler:
            pdf, warnings = compiler.compile_with_warnings(
                pdf_standards=["ua-1"] if manuscript.has_all_alt_text else [],
                timestamp=int(manuscript.date.timestamp()),
            )
    except typst.TypstError as error:
        raise BookError([convert_error(error, manuscript.chapters)]) from None
    if diagnostics := convert_warnings(warnings, manuscript.chapters):
        raise BookError(diagnostics)
    assert isinstance(pdf, bytes)
    path.write_bytes(pdf)


def _create_project_files(chapters: list[Chapter]) -> dict[str, bytes]:
    files = read_templates(TEMPLATE_DIRECTORY)
    files["main.typ"] = "\n".join(_generate_main_lines(chapters)).encode()
    diagnostics = []
    for chapter in chapters:
        for filename, data in chapter.images.items():
            is_svg = filename.endswith(".svg")
            files[filename] = _rasterize_accented_labels(data) if is_svg else data
        try:
            files[f"{chapter.id}.typ"] = f"{IMPORTS}#{ChapterWriter(chapter).write()}".encode()
        except UnsupportedMathError as error:
            rule, message = "unprintable-math", str(error)
            diagnostics.append(chapter.create_diagnostic(rule, message, element=error.element))
    if diagnostics:
        raise BookError(diagnostics)
    return files


def _generate_main_lines(chapters: list[Chapter]) -> Iterator[str]:
    yield f"{IMPORTS}#show: book.with(sys.inputs)"
    part = None
    for index, chapter in enumerate(chapters):
        if index == 1 or len(chapters) == 1:
            yield "#show: main-matter"
        if chapter.part and chapter.part != part:
            yield f"#part({format_string(chapter.part.number)},{format_string(chapter.part.title)})"
        part = chapter.part
        yield f'#include "{chapter.id}.typ"'


def _rasterize_accented_labels(source: bytes) -> bytes:
    """Typst cannot tag SVG text with a combining accent. An identity filter rasterizes it."""
    try:
        svg = parse_svg(source)
    except etree.XMLSyntaxError:
        return source  # Typst reports the error
    labels = [
        label
        for label in svg.iter("{*}text")
        if any(map(unicodedata.combining, label.xpath("string()")))
    ]
    for label in labels:
        group = etree.Element(f"{{{SVG_NAMESPACE}}}g", filter="opacity(1)")
        label.addprevious(group)
        group.append(label)
    return etree.tostring(svg, encoding="unicode").encode() if labels else source
