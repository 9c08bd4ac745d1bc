"""The {derivation} directive, in real books."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from lxml import html
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/derivations.md").read_text()
FIRST_EXAMPLE, FALSE_EXAMPLE, *DATA_EXAMPLES, REUSE_EXAMPLE = re.findall(
    r"````markdown\n(.*?)````", MANUAL, re.DOTALL
)

PAGE = f"""# Lines

$$ y = x $$ (eq-plain)

{FIRST_EXAMPLE}
{REUSE_EXAMPLE}
::::{{prf:proof}}
:::{{derivation}}
real vif
(vif + 1)^2 = vif^2 + 2*vif + 1   # `<b>` is *text*, as in {{eq}}`eq-plain`
:::
::::

```{{derivation}}
real a
b := 2*a
```

```{{code-cell}}
page_has_a_notebook = True
```
"""
INVALID_PAGE = """# Errors

::::{prf:theorem}
:label: thm-a

:::{derivation}
:label: eq-a

real a
(a + 1)^2 = a^2 + 1

:::

::::

```{derivation}
real a
a + a = 2*b
```

```{derivation}
:hidden:
1 + 1 = 2
```

```{derivation}
show a as \\nosuch
real a

a + a = 2*a
```
"""


@pytest.fixture(scope="module")
def book(make_book):
    book = make_book(
        {
            "index.md": "# Tiny\n\n(checked)=\n## The mark\n\nIt means tested.\n",
            "lines.md": PAGE,
            "core.md": (ROOT / "tests/derive/core.md").read_text(),
            "notation.txt": "show vif as \\Omega\n",
        },
        "regbook: {notation: notation.txt}",
    )
    book.publish("html", "pdf")
    return book


@pytest.fixture(scope="module")
def blocks(book):
    return html.fromstring(book.read("_build/html/lines.html")).find_class("derivation")


def test_steps_are_typeset_and_hidden_blocks_are_not(blocks):
    assert [len(block.find_class("step")) for block in blocks] == [4, 4, 5, 1, 1]
    (step,) = blocks[3].find_class("step")
    assert [each.text_content() for each in step.iter("math")] == ["(Ω+1)2", "=Ω2", "+2Ω", "+1"]


def test_a_reason_is_markdown(blocks):
    (reason,) = blocks[3].find_class("step-reason")
    assert reason.text_content() == "<b> is text, as in (1.1)"
    assert [child.tag for child in reason] == ["code", "em", "a"]


def test_a_label_takes_the_next_equation_number(blocks):
    assert blocks[1].find_class("eqno")[0].text == "(1.2)"
    (link,) = blocks[1].xpath("following-sibling::p[1]/a")
    assert (link.text, link.get("href")) == ("(1.2)", "#" + blocks[1].get("id"))


def test_only_blocks_with_steps_are_marked(blocks):
    marks = [[mark.get("href") for mark in block.find_class("checked")] for block in blocks]
    assert marks == [["index.html#checked"]] * 4 + [[]]


def test_steps_are_counted(book):
    assert "4 derivations, 9 steps" in book.run("check", "lines.md").stdout


def test_block_with_a_quoted_step_has_no_mark_and_is_counted_apart(make_book):
    page = "# Quoted\n\n```{derivation}\nreal a\nquote a^2 ~= a + a\n= 2*a\n```\n"
    book = make_book({"page.md": page})
    assert "1 step. Not checked: 1 quoted result." in book.run("build", "--format=html").stdout
    (block,) = html.fromstring(book.read("_build/html/page.html")).find_class("derivation")
    assert block.find_class("checked") == []
    assert block.find_class("step-reason")[0].text_content() == "quoted without proof"


def test_the_notebook_has_the_steps(book):
    (path,) = (book.root / "_build/html").rglob("lines.ipynb")
    text = "".join("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])
    assert r"&= \sum_{i=1}^n x_i^2 - n \bar{x}^2 && \text{since }" in text
    assert "\\end{aligned} \\tag{" in text


def test_the_pdf_has_the_reasons_and_the_number(book, require_program):
    command = [require_program("pdftotext", "poppler-utils"), book.root / "_build/regbook.pdf", "-"]
    text = subprocess.check_output(command, text=True)
    assert "expand the square" in text
    assert text.count("(1.2)") == 2


@pytest.mark.parametrize("width", [375, 1280])
def test_nothing_scrolls_sideways(book, require_program, width):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=require_program("chromium", "chromium")
        )
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.goto((book.root / "_build/html/core.html").as_uri())
        page.evaluate("document.fonts.ready")
        steps = page.locator(".derivation-steps")
        assert steps.evaluate_all("all => all.map(e => e.scrollWidth - e.clientWidth)") == [0] * 11


def test_errors_stop_every_build_at_their_lines(make_book):
    book = make_book(
        {
            "page.md": FALSE_EXAMPLE,
            "errors.md": INVALID_PAGE,
            "notation.txt": "# A comment\nshow\n",
        },
        "regbook: {notation: notation.txt}",
    )
    book.write("page.md", f"{FALSE_EXAMPLE}\n# A title\n")
    quoted = re.search(r"```text\n(.*)\n", MANUAL)[1]
    for _ in range(2):
        result = book.run("build", "--format=html")
        assert result.returncode == 1
        for expected_text in (
            quoted,
            "errors.md:10: this step is false: with a = ",
            "errors.md:18: unknown name `b`",
            "errors.md:23: a derivation that shows nothing can have no steps",
            "errors.md:30: cannot typeset",
            "notation.txt:2: expected `show NAME",
        ):
            assert expected_text in result.stdout
    assert not (book.root / "_build/html").exists()


def test_the_manuals_data_comparison_and_given_display_pass_strictly(make_book):
    book = make_book(
        {"page.md": "# Page\n\n" + "\n".join(DATA_EXAMPLES)}, "regbook: {strict: true}"
    )
    assert "2 data comparisons. Not checked: 1 model" in book.run("check").stdout
