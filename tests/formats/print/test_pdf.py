import re

import pytest


def get_page_number(print_sample, fragment):
    """Return the printed number of the first page that contains `fragment`. Part I is page 1."""
    pages = print_sample.pdf_pages
    first = next(n for n, page in enumerate(pages) if re.match(r"P ?A ?R ?T I Groundwork", page))
    return next(n for n, page in enumerate(pages[first:], 1) if fragment in page)


def test_metadata_tags_and_paper(print_sample):
    info = print_sample.run_poppler("pdfinfo", "-isodates")
    assert re.search(r'Title: +Sample <script> #import "x" & \]', info)
    assert re.search(r"Tagged: +yes", info)
    assert "(letter)" in info
    assert "2023-11-14T22:13:20" in print_sample.run_poppler("pdfinfo", "-meta")
    assert "<pdfuaid:part>1<" in print_sample.run_poppler("pdfinfo", "-meta")


def test_images_and_equations_have_alt_text(print_sample):
    structure = print_sample.run_poppler("pdfinfo", "-struct")
    assert len(re.findall(r"^ *Figure", structure, re.MULTILINE)) >= 5
    assert "Formula" in structure
    for description in (b"A teal bar", b"Three points that rise and fall", b"y = a + b x"):
        assert b"/Alt(" + description in print_sample.pdf_path.read_bytes().replace(
            b"/Alt (", b"/Alt("
        )


def test_fonts_are_embedded_and_come_with_the_package(print_sample):
    fonts = print_sample.run_poppler("pdffonts").splitlines()[2:]
    assert fonts
    for font in fonts:
        assert re.match(r"[A-Z]{6}\+(STIXTwo|Regbook|NewCM|Libertinus|DejaVuSansMono)", font)
        assert " yes yes " in font


def test_cell_images_are_embedded(print_sample):
    assert re.search(r"image +1 +1 ", print_sample.run_poppler("pdfimages", "-list"))
    assert "Drawn" in print_sample.get_text("pdf")


def test_front_matter(print_sample):
    title, copyright_page, contents = print_sample.pdf_pages[:3]
    assert "A. Writer & <Co>" in title
    assert "© 2027" in copyright_page
    assert "Free to copy." in copyright_page
    assert re.search(rf"2 Outputs {get_page_number(print_sample, 'import altair')}\b", contents)
    assert re.search(r"Part I Groundwork .* Appendices .*Solutions .*Index", contents)


def test_an_exercise_gives_the_page_of_its_solution(print_sample):
    page = get_page_number(print_sample, "The worked solution")
    assert f"(First) Solution on p. {page}" in print_sample.get_text("pdf")


def test_the_index_gives_pages_in_order(print_sample):
    index = print_sample.pdf_pages[-1]
    first, second = (
        get_page_number(print_sample, "Words in bold"),
        get_page_number(print_sample, "A second mention"),
    )
    assert first < second
    assert f"leverage, {first}, {second}" in index
    assert f"long table, {get_page_number(print_sample, 'Linked')}" in index
    assert f"equation of a line, {get_page_number(print_sample, '1.1 Blocks')} " in index
    assert "residual standardised, " in index
    assert "OLS see least squares" in index


def test_long_text_wraps_without_overflow_or_truncation(print_sample):
    assert print_sample.find_words_in_margin() == []
    text = re.sub(r"[\s↪\N{SOFT HYPHEN}]", "", print_sample.get_text("pdf"))
    for long_word in ("segment" * 25, "name_" * 30, "x" * 150, "+last_term"):
        assert long_word in text


def test_a_wide_table_splits_and_a_long_one_repeats_its_header(print_sample):
    text = print_sample.get_text("pdf")
    for column in range(14):
        assert f"{1000.25 + column}" in text
    assert text.count("row_name") > 2  # once in the code, and once in each panel
    table_pages = [page for page in print_sample.pdf_pages if re.search(r"item_\d", page)]
    assert len(table_pages) > 1
    assert all(re.search(r"repeated_heading \d+ item_", page) for page in table_pages)


WIDE_MATRIX = r"$$\begin{matrix}" + "&".join(["wide"] * 40) + r"\end{matrix}$$"
IN_SOLUTION = ":::{exercise}\n:label: x\nAsk.\n:::\n\n:::{solution} x\n\nSmile 😀\n:::"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (IN_SOLUTION, "a.md:10: the PDF's fonts have no 😀"),
        (WIDE_MATRIX, "a.md:3: this formula is too wide for the PDF"),
    ],
    ids=["character", "formula"],
)
def test_unprintable_content_is_reported_at_its_line(make_book, text, message):
    result = make_book({"a.md": f"# A\n\n{text}\n"}).run("build", "--format=pdf")
    assert result.returncode == 1
    assert message in result.stdout
