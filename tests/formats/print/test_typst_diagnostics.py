"""Typst's messages are matched as text, so each pattern is tested against the real compiler."""

from datetime import UTC, datetime

import pytest
from lxml.html import fragment_fromstring

from regbook.errors import BookError
from regbook.formats.print import write_pdf
from regbook.formats.print.model import Chapter, Manuscript
from regbook.formats.print.pdf import diagnostics

LONG_ARROW = '<mo minsize="9em">→</mo>'


@pytest.fixture
def compile_html(tmp_path):
    """Return a function that writes a PDF whose second chapter has `html` from line 7 of b.md."""

    def create_chapter(name, html, images):
        source_path = tmp_path / f"{name}.md"
        source_path.write_text("# Title\n")
        body = fragment_fromstring(f'<div><h1>Title</h1><div data-line="7">{html}</div></div>')
        return Chapter(name, source_path, body, images=images)

    def write(html, images=()):
        chapters = [
            create_chapter("a", "<p>Text.</p>", {}),
            create_chapter("b", html, dict(images)),
        ]
        info = dict.fromkeys(("author", "description", "copyright", "licence", "url"), "")
        date = datetime(2027, 1, 1, tzinfo=UTC)
        manuscript = Manuscript(
            title="Tiny", language="en", paper="a4", date=date, chapters=chapters, **info
        )
        write_pdf(manuscript, tmp_path / "book.pdf")
        return (tmp_path / "book.pdf").read_bytes()

    return write


def test_a_missing_glyph_is_reported_at_its_element(compile_html):
    with pytest.raises(BookError, match=r"b\.md:7: the PDF's fonts have no 😀"):
        compile_html("<p>Smile 😀</p>")


def test_a_formula_that_is_too_wide_is_reported_at_its_element(compile_html):
    row = "<mtd><mi>wide</mi></mtd>" * 40
    with pytest.raises(BookError, match=r"b\.md:7: this formula is too wide .*: wide wide"):
        compile_html(f'<div class="math"><math><mtable><mtr>{row}</mtr></mtable></math></div>')


def test_only_the_connector_overlap_warning_is_ignored(compile_html, monkeypatch):
    html = f"<p><math>{LONG_ARROW}</math></p>"
    assert compile_html(html).startswith(b"%PDF")
    monkeypatch.setattr(diagnostics, "IGNORED_WARNING", "another warning")
    with pytest.raises(BookError, match=r"cannot make the PDF: .*minConnectorOverlap"):
        compile_html(html)


def test_another_error_is_reported_at_the_chapter_that_typst_names(compile_html):
    with pytest.raises(BookError, match=r"b\.md:1: cannot make the PDF: .*SVG"):
        compile_html('<p><img src="b-1.svg" alt="Malformed"></p>', {"b-1.svg": b"<svg"})


def test_an_svg_cannot_link_to_a_file_in_the_working_directory(compile_html, tmp_path, monkeypatch):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{}</svg>'
    (tmp_path / "local.svg").write_text(svg.format('<rect width="9" height="9"/>'))
    monkeypatch.chdir(tmp_path)
    images = {"b-1.svg": svg.format('<image href="local.svg"/>').encode()}
    with pytest.raises(BookError, match=r"local\.svg"):
        compile_html('<p><img src="b-1.svg" alt="Linked"></p>', images)
