"""How a derivation reads on the site, in the PDF, in the EPUB and in a notebook."""

import json
import re
import subprocess
from zipfile import ZipFile

import pytest
from lxml import html
from math_core import LatexToMathML

from tests.fixtures.page_checks import AXE, check_accessibility, check_phone_layout

PAGE = """# Layout

```{code-cell}
count = 1 + 1
```

```{derivation} sums
real x[n], y[n]
xbar := 1/n*Sum(x[i])
ybar := 1/n*Sum(y[i])
```

```{derivation}
:using: sums
:label: eq-solved
real a, b
Q := (a - xbar)^2 + (b - ybar)^2
D(Q, a) = 2*(a - xbar)
text: Equate the {eval}`count` *gradients*
text: to zero.
solve a, b: D(Q, a) = 0; D(Q, b) = 0
=> a = xbar; b = ybar  # divide by {eval}`count`
```

```{derivation}
real x
random y
Var(x + y) = Var(x) + Var(y)
```

```{derivation}
real a
quote exp(a) >= 1 + a
```
"""
CHAIN = "real a\n0*a = a - a\n" + "".join(f"= {k}*a - {k}*a\n" for k in range(2, 12))
BREAKS = "# Breaks\n\n" + "".join(
    f"Opening{index} gives\n\n```{{derivation}}\n{CHAIN}= 0  # closing{index}\n```\n\n"
    for index in range(6)
)


@pytest.fixture(scope="module")
def book(make_book):
    index = "# Tiny\n\n(checked)=\n## The mark\n"
    book = make_book({"index.md": index, "layout.md": PAGE, "breaks.md": BREAKS})
    book.publish("html", "pdf", "epub")
    return book


@pytest.fixture(scope="module")
def texts(book, require_program):
    directory = book.root / "_build"
    command = [require_program("pdftotext", "poppler-utils"), directory / "regbook.pdf", "-"]
    with ZipFile(directory / "regbook.epub") as epub:
        pages = [epub.read(name) for name in epub.namelist() if name.endswith(".xhtml")]
    (notebook,) = directory.glob("html/**/layout.ipynb")
    return {
        "site": html.fromstring(book.read("_build/html/layout.html")).text_content(),
        "pdf": subprocess.check_output(command, text=True),
        "epub": "".join(html.fromstring(page).text_content() for page in pages),
        "notebook": "\n".join(
            "".join(c["source"]) for c in json.loads(notebook.read_bytes())["cells"]
        ),
    }


@pytest.mark.parametrize("name", ["site", "pdf", "epub", "notebook"])
def test_every_format_has_sentences_conditions_and_quotations(texts, name):
    text = " ".join(re.sub(r"\\text\{|[}*]", "", texts[name]).split())
    assert "Equate the 2 gradients to zero." in text
    assert "divide by 2" in text
    assert text.count("is fixed, not random") == text.count("quoted without proof") == 1
    assert "solved for" not in text
    assert ("random examples" in text) == (name == "site")


def test_rows_are_grouped_and_premises_have_leads(book):
    sums, solved, *_ = html.fromstring(book.read("_build/html/layout.html")).find_class(
        "derivation"
    )
    assert [len(group) for group in sums.find_class("side-by-side")] == [2]
    assert sums.find_class("step-lead") == []
    assert [len(system) for system in solved.find_class("system")] == [2, 2]
    assert [lead.text_content() for lead in solved.find_class("step-lead")] == ["let", "then", "⟹"]


def test_notebook_displays_are_valid_latex_with_one_number(texts):
    displays = re.findall(r"\$\$\n(.*?)\n\$\$", texts["notebook"], re.DOTALL)
    assert ["\\tag" in tex for tex in displays] == [False, False, True, False, False]
    assert displays[2].count(r"\left\{") == 2
    for tex in displays:
        body = tex.partition("\\tag")[0]
        assert "<mtable" in LatexToMathML().convert_with_local_state(body, displaystyle=True)


def test_pdf_keeps_a_short_display_with_its_lead_in(texts):
    pages = [page for page in texts["pdf"].split("\f") if re.search("Opening|closing", page)]
    assert len(pages) > 1
    for page in pages:
        assert re.findall(r"Opening(\d)", page) == re.findall(r"closing(\d)", page)


def test_search_index_has_the_sentence_but_not_the_panel(book):
    index = "".join(path.read_text() for path in book.root.glob("_build/html/**/search*.js*"))
    assert "gradients" in index
    assert "random examples" not in index
    assert "not random" not in index


def test_mark_opens_by_keyboard_without_scripts(book, browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((book.root / "_build/html/layout.html").as_uri())
        panel = page.locator(".derivation-panel").first
        assert not panel.is_visible()
        page.locator(".derivation summary").first.press("Enter")
        assert [title.inner_text() for title in panel.locator("strong:visible").all()] == [
            "Variables.",
            "Definitions.",
            "Tested.",
        ]
        assert "All 3 steps" in panel.inner_text()
        assert panel.locator("a").get_attribute("href") == "index.html#checked"


def test_open_panels_are_accessible_and_fit_a_phone(book, browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((book.root / "_build/html/layout.html").as_uri())
        for mark in page.locator(".derivation summary").all():
            mark.click()
        page.evaluate(AXE)
        check_accessibility(page)
        check_phone_layout(page)
