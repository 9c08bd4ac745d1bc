"""One book with a different error on each page. Every build must report each at its line."""

import json
import re
import subprocess
import sys

import pytest


def format_cell(code, options=""):
    return f"```{{code-cell}} python\n{options}{code}\n```\n"


CHART = "import altair as alt\nalt.Chart(alt.InlineData(values=[{'x': 1}])).mark_point()"

# name: (the page below its two-line title, the line of the error, a fragment of the message)
CASES = {
    "raises": (format_cell("x = 1\n\n1 / 0"), 6, "ZeroDivisionError: division by zero"),
    "raises-deep": (
        format_cell("def half(x):\n    return x[1]") + format_cell("y = 0\nhalf([])"),
        9,
        "line 5: return x[1]",
    ),
    "raises-in-library": (
        format_cell("import pandas as pd\npd.DataFrame({'a': [1]})['b']"),
        5,
        "KeyError: 'b'",
    ),
    "syntax": (format_cell("x = 1\nx = = 2"), 5, "SyntaxError"),
    "exits": (format_cell("raise SystemExit(0)"), 4, "SystemExit"),
    "dies": (format_cell("import os\nos._exit(0)"), 4, "terminated its process"),
    "crashes": (format_cell("import os\nos.abort()"), 4, "terminated its process"),
    "memory-limit": (
        format_cell("items = []\nwhile True: items.append('x' * 9999 + str(len(items)))"),
        4,
        "memory limit of 1 GB",
    ),
    "output-limit": (format_cell("while True: print('x' * 1000)"), 4, "limit of 1 MB"),
    "display-limit": (format_cell("while True: display('x' * 100_000)"), 4, "limit of 1 MB"),
    "warns": (format_cell("import numpy as np\nnp.log(0);"), 4, "RuntimeWarning: divide by zero"),
    "deprecated": (
        format_cell("import warnings\nwarnings.warn('old', PendingDeprecationWarning)"),
        4,
        "PendingDeprecationWarning: old",
    ),
    "stderr": (format_cell("import os\nos.write(2, b'from C');"), 4, "from C"),
    "address": (format_cell("object()"), 4, "the repr `<object"),
    "bad-display": (
        format_cell("class A:\n    def _repr_html_(self): raise OSError('no html')\nA()"),
        5,
        "no html",
    ),
    "value": ("One.\nTwo {eval}`missing`.\n", 4, "NameError"),
    "value-too-early": ("{eval}`late`\n" + format_cell("late = 1"), 3, "NameError"),
    "doctest": ("```pycon\n>>> 1 + 1\n2\n>>> 2 + 2\n5\n```\n", 6, "but got"),
    "doctest-unfenced": (">>> 1 + 1\n3\n", 3, "fenced"),
    "reference": ("One.\nSee {ref}`nowhere`.\n", 4, "undefined label: 'nowhere'"),
    "link": ("See [this](nowhere.md).\n", 3, "cross-reference target not found: 'nowhere.md'"),
    "figure-reference": ("See {numref}`fig-nowhere`.\n", 3, "undefined label: 'fig-nowhere'"),
    "equation-reference": ("See {eq}`eq-nowhere`.\n", 3, "equation not found: eq-nowhere"),
    "term": ("See {term}`nothing`.\n", 3, "term not in glossary: 'nothing'"),
    "citation": ("As {cite}`nobody` says.\n", 3, 'could not find bibtex key "nobody"'),
    "maths": ("One.\nTwo $\\frac{1$.\n", 4, "cannot typeset `\\frac{1`"),
    "alt-chart": (format_cell(CHART), 3, "no alt text"),
    "alt-image": ("![](dot.svg)\n", 3, "no alt text"),
    "remote-image": ("![A dot](https://example.org/dot.png)\n", 3, "another host"),
    "invalid-chart": (
        format_cell(CHART + ".transform_calculate(y='1 +* 2').encode(x='y:Q')", ":alt: A dot.\n"),
        3,
        "cannot render this chart",
    ),
    "raw-chart": (
        format_cell("display({'application/vnd.vegalite.v6+json': {'encoding': [1]}}, raw=True)"),
        4,
        "invalid Vega-Lite spec",
    ),
    "nested": (":::{note}\nText.\n\n" + format_cell("1") + ":::\n", 6, "never run"),
    "nested-in-solution": (
        ":::{exercise}\n:label: ex\nQ\n:::\n::::{solution} ex\n" + format_cell("1") + "::::\n",
        8,
        "solution-start",
    ),
    "nested-in-list": ("- item\n\n  ```{code-cell}\n  1\n  ```\n", 5, "never run"),
    "unclosed": ("```{code-cell}\n1\n", 3, "no closing"),
    "language": ("```{code-cell} r\n1\n```\n", 3, "not `r`"),
    "directive": ("```{nite}\nText.\n```\n", 3, "Unknown directive type: 'nite'"),
    "directive-bare": (":::derivation\n1 = 2\n:::\n", 3, "in braces"),
    "directive-spaced": (":::{ note }\nText.\n:::\n", 3, "in braces"),
    "directive-as-language": (
        "```derivation\n1 = 2\n```\n",
        3,
        "lexer name 'derivation' is not known",
    ),
    "step-in-proof": ("::::{prf:proof}\n:::{derivation}\n1 = 2\n:::\n::::\n", 5, "false"),
    "box-unclosed": (":::{only} html\nOne.\n\n## Lost in print\n", 3, "no closing :::"),
    "box-too-short": (":::{note}\n\n:::{tip}\nA.\n:::\n:::\n", 5, "line 3 needs to be longer"),
    "cell-unclosed-midway": ("```{code-cell}\n1\n\nText.\n\n" + format_cell("2"), 3, "no closing"),
    "two-colons": ("::{note}\nText.\n::\n", 3, "three colons"),
    "dollars-unclosed": ("$$\nx = 1\n", 3, "no closing $$"),
    "label-unfinished": ("(sec-a)\n## A\n", 3, "equals sign"),
    "role-spaced": ("One.\nSee {numref} `fig-a`.\n", 4, "no space"),
    "role-unclosed": ("It is {eval}`1 + 1.\n", 3, "both backticks"),
    "option-late": (":::{note}\nText.\n:class: a\n:::\n", 5, "directly under"),
    "heading-unspaced": ("##Summary\n", 3, "needs a space"),
    "script": ("<script>alert(1)</script>\n", 3, "{raw} html"),
    "glossary": (
        "Text.\n\n:::{glossary}\na\n  A.\nb\n  B.\n:::\n",
        8,
        "glossary term must be preceded by empty line",
    ),
    "solution-of-nothing": (
        "Text.\n\n:::{solution-start} ex-none\n:::\nA.\n:::{solution-end}\n:::\n",
        5,
        "no exercise has the label `ex-none`",
    ),
    "role": ("{evil}`1`\n", 3, 'Unknown interpreted text role "evil"'),
    "option": (format_cell("1", ":captoin: A.\n"), 4, "did you mean `caption`"),
    "directive-option": ("```{note}\n:clas: a\n\nText.\n```\n", 3, "Unknown option keys: ['clas']"),
    "tag": (format_cell("1", ":tags: [hide-inptu]\n"), 4, "did you mean `hide-input`"),
    "caption-of-nothing": (format_cell("x = 1", ":caption: A.\n"), 3, "but no output"),
    "twice-b": ("(twice)=\n## B\n", 4, "duplicate label"),
    "line-in-nested-boxes": (
        "::::{note}\n:::{tip}\n:class: a\n\nSee {ref}`lost`.\n\n:::\n::::\n",
        7,
        "undefined label: 'lost'",
    ),
    "only": (":::{only} htlm\nText.\n:::\n", 3, "`only` takes"),
    "include": ("```{include} nowhere.txt\n```\n", 3, "no file"),
    "circular": ("```{include} circular.md\n```\n", 3, "includes itself"),
    "unended-solution": (
        ":::{exercise}\n:label: ex2\nQ\n:::\n:::{solution-start} ex2\n:::\n",
        7,
        "solution-end",
    ),
}
NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "metadata": {}, "source": ["# Notebook"]},
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": ["x = 1\n", "x.nothing"]},
    ],
    "metadata": {},
    "nbformat": 4,
    "nbformat_minor": 4,
}
CONFIG = """
bibtex_bibfiles: [references.bib]
execute: {execute_notebooks: cache, allow_errors: true}
regbook: {strict: true, output_megabytes: 1, memory_gigabytes: 1}
sphinx: {extra_extensions: [regbook.publish]}
"""


@pytest.fixture(scope="module")
def book(make_book):
    files = {f"{name}.md": f"# {name}\n\n{text}" for name, (text, _, _) in CASES.items()}
    files["twice-a.md"] = "# A\n\n(twice)=\n## A\n"
    files["notebook.ipynb"] = json.dumps(NOTEBOOK, indent=1)
    files["includes.md"] = "# Includes\n\n```{include} part.txt\n```\n"
    files["part.txt"] = "Text.\n\n" + format_cell("1")
    files["excerpt.md"] = "# Excerpt\n\n```{include} long.txt\n:start-after: START\n```\n"
    files["long.txt"] = "Skipped text.\n\nSTART\n\nSee {ref}`missing-label`.\n"
    files["untitled.md"] = "#Untitled\n"
    files["references.bib"] = ""
    files["dot.svg"] = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'
    book = make_book(files, CONFIG)
    book.write("forgotten.md", "# Forgotten\n")
    book.write("expected/gone.txt", "# Expected outputs, format 2. Written by `regbook accept`.")
    return book


@pytest.fixture(scope="module", params=["regbook", "regbook again", "stock", "stock again"])
def output(request, book):
    if request.param.startswith("regbook"):
        result = book.run("build", "--format=html")
    else:
        command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
        result = subprocess.run(
            [*command, "build", "."],
            cwd=book.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
    assert result.returncode == 1, result.stdout
    return re.sub(r"\x1b\[[\d;]*m", "", result.stdout).replace(f"{book.root}/", "")


def get_messages_at(output, location):
    """Return the messages for one file and line."""
    messages = re.findall(rf"(?m)^{re.escape(location)}: (.*(?:\n[ \t].*)*)", output)
    assert messages, f"nothing at {location} in:\n{output}"
    return "\n".join(messages)


@pytest.mark.parametrize("name", CASES)
def test_an_error_is_reported_at_its_line(output, name):
    _, line, expected_text = CASES[name]
    assert expected_text in get_messages_at(output, f"{name}.md:{line}")


def test_errors_outside_markdown_pages_are_reported(output, book):
    line = book.read("notebook.ipynb").split("\n").index('    "x.nothing"') + 1
    assert "AttributeError" in get_messages_at(output, f"notebook.ipynb:{line}")
    assert "missing-label" in get_messages_at(output, "long.txt:5")
    assert "needs a title" in get_messages_at(output, "untitled.md:1")
    assert "never run" in get_messages_at(output, "part.txt:3")
    assert "not in _toc.yml" in get_messages_at(output, "forgotten.md:1")
    assert "no page" in get_messages_at(output, "expected/gone.txt:1")


def test_an_endless_loop_times_out(make_book):
    book = make_book(
        {"page.md": "# Page\n\n" + format_cell("while True: pass")}, "execute: {timeout: 1}"
    )
    assert "exceeded the timeout of 1 s" in get_messages_at(book.run("check").stdout, "page.md:4")


def test_tracebacks_omit_library_frames(output):
    assert "site-packages" not in get_messages_at(output, "raises-in-library.md:5")
    assert "Traceback" not in output


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("references.bib", "@misc{a,\n  title = {A}\n  year = {2000}\n}\n"),
        ("data/catalogue.toml", "[a]\nrows = 1\nrows = 2\n"),
    ],
)
def test_a_file_that_does_not_parse_is_named(make_book, name, text):
    files = {"page.md": "# Page\n\n" + format_cell("import regbook"), "references.bib": ""}
    result = make_book(files | {name: text}, "bibtex_bibfiles: [references.bib]").run("check")
    assert result.returncode == 1
    assert re.search(rf"(?m)^{name}:3: ", result.stdout), result.stdout
