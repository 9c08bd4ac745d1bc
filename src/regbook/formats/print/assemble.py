"""Stores each page's body as Sphinx writes it, and assembles the pages into a manuscript."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from regbook.errors import BookError, Diagnostic
from regbook.formats.dom import find_by_class, get_normalized_text
from regbook.formats.print.images import (
    extract_charts,
    extract_images,
    link_remote_content,
    parse_body,
)
from regbook.formats.print.index import create_index_chapter
from regbook.formats.print.links import LinkResolver, move_footnotes, prune_ids_and_links
from regbook.formats.print.model import Chapter, Manuscript, Part
from regbook.formats.print.solutions import extract_solutions
from regbook.formats.print.transform import normalize_elements, remove_screen_elements
from regbook.publish.build_state import get_build_state
from regbook.publish.markup.charts import get_page_charts
from regbook.publish.priorities import Priority

ROMAN_DIGITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


class PageBodies(dict[str, str]):
    """The HTML body of each page as Sphinx wrote it, by docname."""


def _store_page_body(
    app: Sphinx,
    docname: str,
    template: str,
    context: dict[str, Any],
    doctree: nodes.document | None,
) -> None:
    if doctree is not None:
        get_build_state(app).get_store(PageBodies)[docname] = context["body"]


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", _store_page_body, Priority.COLLECT_PRINT_BODY)


def assemble_manuscript(app: Sphinx) -> Manuscript:
    """Return the print form of the pages that `app` has just written as HTML."""
    config, book_config = app.config, get_build_state(app).book.config
    title = config.html_title or config.project
    pages = _create_chapters(app)
    chapters = list(pages.values())
    if len(chapters) > 1 and get_normalized_text(chapters[0].heading) == title:
        chapters[0].heading[:], chapters[0].heading.text = [], "Preface"

    resolver = LinkResolver(pages, config.html_baseurl)
    resolver.ids["genindex.html", ""] = "index"
    for path, chapter in pages.items():
        resolver.rewrite_links(chapter.body, path)
    if solution_chapter := extract_solutions(chapters):
        _insert_before_references(solution_chapter, chapters)
    move_footnotes(chapters)
    if index_chapter := create_index_chapter(app, chapters, resolver):
        index_chapter.part = _get_appendix_part(chapters)
        chapters.append(index_chapter)
    prune_ids_and_links(chapters)
    for chapter in chapters:
        for section_index, section in enumerate(chapter.body.iter("h2")):
            section.set("id", section.get("id") or f"{chapter.id}-section-{section_index}")

    return Manuscript(
        title=title,
        author=config.author,
        description=book_config.description,
        copyright=config.copyright,
        licence=book_config.licence,
        url=config.html_baseurl,
        language=(config.language or "en").replace("_", "-"),
        paper=book_config.paper,
        date=_get_build_date(),
        chapters=chapters,
    )


def _get_build_date() -> datetime:
    timestamp = os.environ.get("SOURCE_DATE_EPOCH")
    return datetime.fromtimestamp(int(timestamp), UTC) if timestamp else datetime.now(UTC)


def _create_chapters(app: Sphinx) -> dict[str, Chapter]:
    """Return the transformed pages in reading order, keyed by their paths in the site."""
    bodies = get_build_state(app).get_store(PageBodies)
    pages: dict[str, Chapter] = {}
    diagnostics: list[Diagnostic] = []
    for docname, part, depth in _walk_toc(app, bodies):
        path = unquote(app.builder.get_target_uri(docname))
        body, svgs = parse_body(bodies[docname])
        chapter = Chapter(f"page{len(pages)}", Path(app.env.doc2path(docname)), body, part, depth)
        body.set("id", chapter.id)
        pages[path] = chapter
        try:
            remove_screen_elements(body)
            link_remote_content(body)
            page_directory = Path(app.outdir, path).parent
            get_build_state(app).add_diagnostics(extract_images(chapter, svgs, page_directory))
            extract_charts(chapter, get_page_charts(app, docname))
            normalize_elements(chapter)
        except BookError as error:
            diagnostics += error.diagnostics
    if diagnostics:
        raise BookError(diagnostics)
    return pages


def _walk_toc(app: Sphinx, bodies: PageBodies) -> Iterator[tuple[str, Part | None, int]]:
    def walk_page(
        docname: str, part: Part | None, depth: int
    ) -> Iterator[tuple[str, Part | None, int]]:
        # A page named genindex is only a placeholder for the index in the site's toctree.
        if docname in bodies and PurePosixPath(docname).name != "genindex":
            yield docname, part, depth
            for child in app.env.toctree_includes.get(docname, []):
                yield from walk_page(child, part, depth + 1)

    root_docname, part_count = app.config.root_doc, 0
    yield root_docname, None, 0
    for toctree in app.env.tocs[root_docname].findall(addnodes.toctree):
        part = None
        if caption := toctree.get("caption"):
            is_numbered = bool(toctree.get("numbered")) and not caption.startswith("Part ")
            part_count += is_numbered
            numeral = "X" * (part_count // 10) + ROMAN_DIGITS[part_count % 10]
            part = Part(numeral if is_numbered else "", caption)
        for docname in toctree["includefiles"]:
            yield from walk_page(docname, part, 0)


def _get_appendix_part(chapters: list[Chapter]) -> Part | None:
    """Return the last part if its last page is unnumbered. The back matter joins that part."""
    return None if chapters[-1].number else chapters[-1].part


def _insert_before_references(solution_chapter: Chapter, chapters: list[Chapter]) -> None:
    """Insert `solution_chapter` at the end, but before a trailing glossary and bibliography."""
    solution_chapter.part = _get_appendix_part(chapters)
    insertion_index = len(chapters)
    for chapter in reversed(chapters[1:]):
        if chapter.part != solution_chapter.part or not _is_reference_page(chapter):
            break
        insertion_index -= 1
    chapters.insert(insertion_index, solution_chapter)


def _is_reference_page(chapter: Chapter) -> bool:
    body = chapter.body
    if chapter.number or chapter.depth or find_by_class(body, "exercise", "div"):
        return False
    return bool(find_by_class(body, "glossary", "dl") or find_by_class(body, "citation", "div"))
