"""The EPUB: a zip of XHTML chapters, with their table of contents, styles, fonts and images."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from uuid import NAMESPACE_URL, uuid5

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from regbook.formats.archive import create_zip
from regbook.formats.dom import copy_without_links, get_normalized_text
from regbook.formats.print.cover import render_cover
from regbook.formats.print.epub.xhtml import render_body
from regbook.formats.print.images import MEDIA_TYPES
from regbook.formats.print.model import Chapter, Manuscript
from regbook.formats.styles import FONT_STYLESHEET, MATH_STYLESHEET
from regbook.paths import FONT_DIRECTORY

TEMPLATE_DIRECTORY = Path(__file__).parent / "template"
MEDIA_TYPE_BY_SUFFIX = MEDIA_TYPES | {
    ".css": "text/css",
    ".txt": "text/plain",
    ".woff2": "font/woff2",
    ".xhtml": "application/xhtml+xml",
}


@dataclass
class TocEntry:
    """An entry in the table of contents."""

    title: str
    url: str
    children: list[TocEntry] = field(default_factory=list)


def write_epub(manuscript: Manuscript, path: Path) -> None:
    templates = Environment(
        loader=FileSystemLoader(TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )

    def render_template(filename: str, **values: object) -> bytes:
        return templates.get_template(filename).render(book=manuscript, **values).encode()

    filename_by_id = {
        element_id: f"{chapter.id}.xhtml"
        for chapter in manuscript.chapters
        for element_id in chapter.body.xpath("descendant-or-self::*/@id")
    }
    contents: list[TocEntry] = []
    files = {filename: render_template(filename) for filename in ("cover.xhtml", "title.xhtml")}
    part = None
    for chapter in manuscript.chapters:
        if chapter.part and chapter.part != part:
            filename = f"part{len(contents)}.xhtml"
            label = f"Part {chapter.part.number}. " if chapter.part.number else ""
            contents.append(TocEntry(label + chapter.part.title, filename))
            files[filename] = render_template("part.xhtml", part=chapter.part)
        part, siblings = chapter.part, contents
        for _ in range(chapter.depth + (part is not None)):
            siblings = siblings[-1].children
        siblings.append(entry := _create_toc_entry(chapter))
        text = render_body(chapter, filename_by_id)
        files[entry.url] = render_template("chapter.xhtml", title=entry.title, body=text)
    spine = [*files]
    spine.insert(2, "contents.xhtml")
    files["contents.xhtml"] = render_template("contents.xhtml", contents=contents)
    files |= _collect_resources(manuscript, files)

    items = [
        (
            filename,
            MEDIA_TYPE_BY_SUFFIX[PurePosixPath(filename).suffix],
            " ".join(_get_manifest_properties(filename, data)),
        )
        for filename, data in files.items()
    ]
    identifier = uuid5(NAMESPACE_URL, manuscript.url or f"{manuscript.author}/{manuscript.title}")
    files["package.opf"] = render_template(
        "package.opf", items=items, spine=spine, identifier=identifier
    )
    entries = {
        "mimetype": b"application/epub+zip",
        "META-INF/container.xml": render_template("container.xml"),
        **{f"EPUB/{filename}": data for filename, data in files.items()},
    }
    path.write_bytes(create_zip(entries))


def _create_toc_entry(chapter: Chapter) -> TocEntry:
    entries: list[TocEntry] = []
    for heading in (chapter.heading, *chapter.body.iter("h2")):
        number = heading.get("data-number", "")
        anchor = f"#{heading.get('id')}" if entries else ""
        entries.append(
            TocEntry(
                f"{number} {get_normalized_text(copy_without_links(heading))}".strip(),
                f"{chapter.id}.xhtml{anchor}",
            )
        )
    entries[0].children = entries[1:]
    return entries[0]


def _collect_resources(manuscript: Manuscript, pages: dict[str, bytes]) -> dict[str, bytes]:
    styles = (FONT_STYLESHEET, MATH_STYLESHEET, TEMPLATE_DIRECTORY / "book.css")
    files = {"book.css": b"\n".join(style.read_bytes() for style in styles)}
    files["cover.png"] = render_cover(manuscript)
    for file in sorted(FONT_DIRECTORY.iterdir()):
        if file.suffix in (".woff2", ".txt"):
            files[f"fonts/{file.name}"] = file.read_bytes()
    for chapter in manuscript.chapters:
        page = pages[f"{chapter.id}.xhtml"]
        files |= {
            filename: data
            for filename, data in chapter.images.items()
            if f'src="{filename}"'.encode() in page
        }
    return files


def _get_manifest_properties(filename: str, data: bytes) -> Iterator[str]:
    if role := {"cover.png": "cover-image", "contents.xhtml": "nav"}.get(filename):
        yield role
    if filename.endswith(".xhtml"):
        yield from (
            property_name
            for property_name, tag in (("mathml", b"<math"), ("svg", b"<svg"))
            if tag in data
        )
