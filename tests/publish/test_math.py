"""Every formula is typeset with all of its symbols in every format, or rejected at its line."""

import re
import subprocess
import unicodedata
from collections import Counter
from pathlib import Path
from zipfile import ZipFile

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from regbook.publish.mathml import MathError, convert_to_mathml

FORMULA_FILE = Path(__file__).with_name("formulas.txt").read_text().strip()
CASES = dict(entry.split("\n") for entry in FORMULA_FILE.split("\n\n")[1:])
SUPPORTED = {tex: expected for tex, expected in CASES.items() if not expected.startswith("!")}
UNSUPPORTED = {tex: cause[1:] for tex, cause in CASES.items() if cause.startswith("!")}
CONFIG = r"""
parse:
  myst_enable_extensions: [amsmath, dollarmath]
sphinx:
  config:
    mathjax3_config:
      tex:
        macros: {E: '\mathbb{E}', norm: ['\lVert #1 \rVert', 1]}
"""


def extract_symbols(text):
    """Plain characters, without the accents, braces, roots and spaces that formats draw apart."""
    characters = (c for c in text if c not in "ˆ¯˜⏞⏟√" and unicodedata.category(c)[0] not in "CMZ")
    return unicodedata.normalize("NFKC", "".join(characters))


@pytest.fixture(scope="module")
def build(make_book):
    formulas = "".join(f"Formula\n\n$$\n{tex}\n$$\n\n" for tex in SUPPORTED)
    numbered = "```{index} sums\n```\n\n$$ 1 + 1 $$\n\n"  # which must use up no number
    numbered += "$$ a = b $$ (first)\n\n\\begin{align} a &= b \\\\ c &= d \\end{align}\n"
    pages = {
        "a.md": f"# A\n\n{formulas}Formula\n",
        "b.md": f"# B\n\n{numbered}\nSee {{eq}}`first`.",
        "c.md": "(c)=\n# On $\\beta \\mbox{ alone}$\n\nSee {ref}`c` and {doc}`c`.",
    }
    return make_book(pages, CONFIG).publish()


def test_the_site_and_the_epub_hold_every_symbol_in_order(build):
    with ZipFile(build / "regbook.epub") as epub:
        chapter = epub.read("EPUB/page1.xhtml").decode().partition("?>")[2]
    for page in ((build / "html/a.html").read_text(), chapter):
        formulas = lxml.html.document_fromstring(page).xpath("//math[@display='block']")
        assert [extract_symbols(math.text_content()) for math in formulas] == list(
            SUPPORTED.values()
        )
        assert not re.search(r"<script[^>]*mathjax", page, re.IGNORECASE)


def test_the_pdf_holds_every_symbol(build, require_program):
    command = [require_program("pdftotext", "poppler-utils"), "-raw", build / "regbook.pdf", "-"]
    formulas = subprocess.check_output(command, text=True).split("Formula")[1:-1]
    for (tex, expected), printed in zip(SUPPORTED.items(), formulas, strict=True):
        assert not Counter(expected) - Counter(extract_symbols(printed)), tex


def test_a_labelled_display_and_an_amsmath_environment_have_one_number_each(build):
    page = lxml.html.fromstring((build / "html/b.html").read_text())
    displays = [display.text_content() for display in page.xpath("//div[@class='math']")]
    assert displays == ["1+1", "a=b(2.1)", "a=bc=d(2.2)"]
    assert page.xpath("//a[@href='#equation-first']/text()") == ["(2.1)"]


def test_a_link_to_a_title_typesets_its_maths(build):
    page = lxml.html.fromstring((build / "html/c.html").read_text())
    links = page.xpath("//main//section/p/a")
    assert [" ".join(link.text_content().split()) for link in links] == ["On β alone"] * 2


def test_check_reports_each_error_once_at_its_line(make_book):
    text = "# A\n\nA paragraph\nthat reaches\nits $\\oops$ late.\n\n"
    text += "".join(f"$$\n{tex}\n$$\n\n" for tex in UNSUPPORTED)
    result = make_book({"a.md": text}).run("check")
    assert result.returncode == 1
    diagnostics = re.findall(r"^a\.md:(\d+): (cannot typeset.*)", result.stdout, re.MULTILINE)
    expected = {r"its $\oops$ late.": r'Unknown command "\oops"'} | UNSUPPORTED
    for (line, message), (source, cause) in zip(diagnostics, expected.items(), strict=True):
        assert text.split("\n")[int(line) - 1] == source
        assert cause in message


TOKENS = [*"{}^_&%$<~ ", r"\\", r"\frac", r"\text", r"\hat", r"\overline", r"\left(", r"\right)"]
TOKENS += ["7", "7", "7", r"\begin{aligned}", r"\end{aligned}", r"\substack", r"\bigr)"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(TOKENS), max_size=8).map("".join), st.booleans())
def test_a_formula_is_rejected_or_keeps_its_digits(tex, display):
    tex = f"7{tex}"
    try:
        math = etree.fromstring(convert_to_mathml(tex, display, frozendict()))
    except MathError:
        return
    assert "".join(math.itertext()).count("7") == tex.count("7")
