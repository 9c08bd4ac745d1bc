"""Numbers in the text: typed, given, or computed inside a formula."""

import json
import random
import re
import subprocess
from decimal import Decimal
from pathlib import Path
from zipfile import ZipFile

import lxml.html

from regbook.execute.results import TaskResult
from regbook.expected.known_numbers import KnownNumbers
from regbook.project.tasks import Task

CODE = """# Page

```{code-cell}
import altair as alt, pandas as pd
level, slope, share, tiny = 0.05, -14 / 6, 1 / 8, 1.5e-5  # 7.77
print(f"{slope:.4f}", share, f"{10000 / 7:.1f}")
```

"""
CHART = 'alt.Chart(pd.DataFrame({"x": [80 / 9]})).mark_point().encode(x="x")'
# Each line of the page, and the decimals in it that match nothing.
LINES = {
    "A level of 0.05, or .050, and not 0.06.": ["0.06"],
    "The slope is -2.33, −2.3 or −2.3333, not 2.33, -2.34 or -2.33333.": [
        "2.33",
        "-2.34",
        "-2.33333",
    ],
    "A share of 12.5% or 12.5 per cent, not 12.5 or 13.5%.": ["12.5", "13.5%"],
    "It is 1,428.6 and 1.5e-5, not 1,428.5 or 1.5e-6.": ["1,428.5", "1.5e-6"],
    "A comment's 7.77 and a chart's 8.89.": ["7.77", "8.89"],
    "Given {given}`6.01` and $x = {given}`6.02` + 6.03$.": ["6.03"],
    "$y = 1 - 2.33x$, $b = -2.33$, $c = -0.125$, $\\times6.04$, $1/6.05$.": [
        "-0.125",
        "6.04",
        "6.05",
    ],
    "$a\\hspace{0.7em}b$, `6.06`, <https://example.org/6.07>, Section 6.8, §6.9, v6.1, 6.1.2.": [],
    "Between 6.11-6.12, or 1/6.13, {screen}`or 6.14`, **6.15**.": [
        "6.11",
        "6.12",
        "6.13",
        "6.14",
        "6.15",
    ],
    "| a |\n|---|\n| 6.16 |": ["6.16"],
    "![At 6.17](dot.svg)": ["6.17"],
    "<p>Raw 6.18</p>": ["6.18"],
    ":::{admonition} About 6.19\nAnd 6.21.\n:::": ["6.19", "6.21"],
    "```{derivation}\nreal a\ntext: Add 6.26.\na + a = 2*a\n```": ["6.26"],
    "```{derivation}\nreal a\n6.5*a = 13*a/2  # since 6.22\n```": ["6.22"],
    f"```{{code-cell}}\n:caption: At 6.23.\n:alt: At 6.24, {{eval}}`1/3:.2f`.\n{CHART}\n```": [
        "6.23",
        "6.24",
    ],
    "```{code-cell}\n:caption: Of 6.25.\npd.DataFrame({'x': [37 / 4]})\n```": ["6.25"],
    "The table has 9.25.": [],
    "```{code-cell}\nfrom myst_nb import glue\nglue('a', 19 / 3, display=False)\n```": [],
    "Glued {glue:text}`a:.2f`, and 6.26.": ["6.26"],
}
MATH_PAGE = (
    CODE
    + r"""
Inline $b = {eval}`slope:.2f`$ and $1 {eval}`slope:+.1f` x$.

$$
s = {eval}`share:.1%`, t = {eval}`tiny:.1e`,
n = {eval}`12344 + 1:,` + {eval}`"a_b {c}"` + {given}`7.5`
$$ (eq-values)

```{math}
q = x^{eval}`2 * 5`
```
"""
)
FORMULAS = ["b=−2.33", "1−2.3x", "s=12.5%,t=1.5×10−5,n=12,345+a_b{c}+7.5", "q=x10"]


def test_each_decimal_that_matches_nothing_is_listed(make_book):
    dot = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'
    text = CODE + "\n\n".join(LINES) + "\n"
    book = make_book({"page.md": text, "dot.svg": dot})
    assert book.run("accept").returncode == 0
    result = book.run("check", "--unchecked")
    assert result.returncode == 0, result.stdout
    listed = re.findall(r"(?m)^page\.md:(\d+): (\S+) matches nothing", result.stdout)
    assert sorted(number for _, number in listed) == sorted(
        [*numbers for numbers in LINES.values()]
    )
    for line, number in listed:  # a cell's options are reported at its fence
        assert number in "".join(text.split("\n")[int(line) - 1 :][:3])


def test_a_match_is_a_known_number_rounded_to_the_typed_digits():
    rng = random.Random(1)
    for _ in range(500):
        value = rng.uniform(-1, 1) * 10 ** rng.randint(-2, 4)
        output = {"output_type": "stream", "name": "stdout", "text": f"x = {value!r}."}
        known = KnownNumbers([TaskResult(Task("cell", "", Path(), 1, 0), [output])])
        digit_count = rng.randint(1, 6)
        typed, unit = Decimal(f"{value:.{digit_count}f}"), Decimal(10) ** -digit_count
        assert [known.has_match(typed + step * unit) for step in (-1, 0, 1)] == [False, True, False]


def test_values_are_typeset_inside_formulas_in_every_format(make_book, require_program):
    build_directory = make_book(
        {"page.md": MATH_PAGE}, "regbook: {strict: true, allow: [plain-formula]}"
    ).publish()
    with ZipFile(build_directory / "regbook.epub") as epub:
        chapter = epub.read("EPUB/page1.xhtml").decode().partition("?>")[2]
    for html in ((build_directory / "html/page.html").read_text(), chapter):
        text = "".join(
            math.text_content() for math in lxml.html.document_fromstring(html).iter("math")
        )
        assert "".join(text.split()) == "".join(FORMULAS)
    command = [
        require_program("pdftotext", "poppler-utils"),
        "-raw",
        build_directory / "regbook.pdf",
        "-",
    ]
    text = "".join(subprocess.check_output(command, text=True).split())
    assert "eval" not in text and all(part in text for part in ("=−2.33", "12.5%", "12,345", "7.5"))
    notebook = json.loads((build_directory / "html/notebooks/page.ipynb").read_bytes())
    assert "$b = -2.33$" in "".join("".join(cell["source"]) for cell in notebook["cells"])
