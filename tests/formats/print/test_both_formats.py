"""What the print transform does for the PDF and the EPUB alike."""

import re
import shutil
from copy import copy

import pytest
from lxml import etree

PRINT_FORMATS = pytest.mark.parametrize("output_format", ["pdf", "epub"])
ALL_FORMATS = pytest.mark.parametrize("output_format", ["site", "pdf", "epub"])
SPECIAL_CHARACTERS = r'<script>alert(1)</script> #import "x" $y$ @z ] & // \u{41} *b*'


def normalize_text(text):
    return re.sub(r"\s", "", text).translate(str.maketrans("“”", '""'))


@PRINT_FORMATS
def test_everything_on_a_page_is_printed(print_sample, output_format):
    text = print_sample.get_text(output_format)
    for fragment in (
        *("Fit a line", "Ctrl", "Note with", "Its second paragraph", "Note on the title"),
        *("Third item", "Inner item", "Its definition", "Quoted words", "apples", "a drawing"),
        *("First tab", "Under the first tab", "Second tab", "Under the second tab"),
        *("Folded title", "Folded words", "Card title", "Card words", "Margin words"),
        *("Rise over run", "By inspection", "The tilt of a line", "Still to do", "Bread and peace"),
        *("textwrap.dedent(text)", "Second line of verse", "folded output", "import altair as alt"),
    ):
        assert fragment in text


@PRINT_FORMATS
def test_screen_only_content_is_omitted(print_sample, output_format):
    for fragment in ("Drag the slider", "Words for the site", "folded_name"):
        assert fragment in print_sample.get_text("site")
        assert fragment not in print_sample.get_text(output_format)
    assert ("Words for the PDF" in print_sample.get_text(output_format)) == (output_format == "pdf")
    assert ("Words for the EPUB" in print_sample.get_text(output_format)) == (
        output_format == "epub"
    )


@ALL_FORMATS
def test_numbering_is_the_same_in_every_format(print_sample, output_format):
    assert print_sample.find_numbered_labels(output_format) == {
        *("Figure 1.1", "Figure 2.1", "Table 1.1", "Table 2.1", "Table 3.1"),
        *("Exercise 1.1", "Exercise 1.2", "(1.1)", "(1.2)", "(3.1)", "(3.2)"),
    }


@ALL_FORMATS
def test_a_chart_in_a_subdirectory_is_rendered(print_sample, output_format):
    assert "Horizontal axis" in print_sample.get_text(output_format)
    assert "alt.Chart(...)" not in print_sample.get_text(output_format)


@PRINT_FORMATS
def test_solutions_and_answers_move_to_the_back(print_sample, output_format):
    [exercise] = [
        page for page in print_sample.get_page_texts(output_format) if "How far is it?" in page
    ]
    [solution] = [
        page for page in print_sample.get_page_texts(output_format) if "The worked solution" in page
    ]
    assert "The wrong choice" in exercise
    for fragment in (
        "Answer 1: 0.33 miles",
        "Answer 2: (b)",
        "That is the intercept",
        "Note in a sol",
    ):
        assert fragment in solution
        assert fragment not in exercise
    assert "Open problem" not in solution


@ALL_FORMATS
def test_special_characters_are_escaped(print_sample, output_format):
    text = normalize_text(print_sample.get_text(output_format))
    for prefix in ("Prose", "Printed", "Caption", "Cell", "Label"):
        assert normalize_text(f"{prefix}: {SPECIAL_CHARACTERS}") in text
    assert "Title<script>#import]&" in text


def test_builds_in_different_directories_are_byte_identical(
    print_sample_book, print_sample, tmp_path
):
    other = copy(print_sample_book)
    other.root = tmp_path / "é b"
    shutil.copytree(print_sample_book.root, other.root, ignore=shutil.ignore_patterns("_build"))
    result = other.run("build", SOURCE_DATE_EPOCH="1700000000", TZ="Asia/Tokyo")
    assert result.returncode == 0, result.stdout
    for path in (print_sample.pdf_path, print_sample.epub_path):
        assert (other.root / "_build" / path.name).read_bytes() == path.read_bytes()


def test_unprintable_content_is_reported_for_every_page(make_book):
    book = make_book(
        {
            "a.md": "# A\n\nWords.\n\n<video controls></video>\n",
            "b.md": '# B\n\n<img src="missing.png" alt="Gone">\n',
            "c.md": "# C\n\n:::{only} html\n<video controls></video>\n:::\n",
        }
    )
    result = book.run("build", "--format=epub")
    assert result.returncode == 1
    assert "a.md:5: cannot print the element <video>" in result.stdout
    assert "b.md:3: cannot print the image missing.png" in result.stdout
    assert "c.md:" not in result.stdout


def test_an_inline_svg_is_printed(print_sample):
    assert "Inline label" in print_sample.get_text("pdf")
    images = [image for page in print_sample.epub_pages for image in page.iter("img")]
    [filename] = [image.get("src") for image in images if image.get("alt") == "An inline SVG"]
    svg = etree.fromstring(print_sample.epub_files[filename])
    assert (svg.tag, svg.get("viewBox")) == ("{http://www.w3.org/2000/svg}svg", "0 0 120 20")
