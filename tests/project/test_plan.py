"""What a page would execute, found without executing it."""

import json
import random

import pytest

from regbook.project.book import Book
from regbook.project.pages import read_page
from regbook.project.plan import create_plan


@pytest.fixture
def read_text_page(make_book):
    def read_text_page(text, name="page.md", config="", files=None):
        book = make_book({name: text} | (files or {}), config)
        return read_page(Book(book.root), book.root / name)

    return read_text_page


def summarize_plan(page):
    assert page.diagnostics == []
    return [(task.kind, task.source.strip(), task.line) for task in create_plan(page)]


def format_notebook(metadata=None, language="python"):
    cell = {"cell_type": "code", "metadata": metadata or {}, "outputs": [], "source": ["1\n", "2"]}
    notebook = {"cells": [cell], "metadata": {"kernelspec": {"language": language}}}
    return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 4}, indent=1)


def test_tasks_are_in_reading_order_with_their_lines(read_text_page):
    page = read_text_page("""
        # Title {eval}`a`

        ```{code-cell} python
        :caption: Of {eval}`b`.

        x = 1
        ```

        One
        {eval}`c`.

        ::::{exercise} With {eval}`d`
        :label: ex

        :::{answer} e
        :tolerance: 1

        {eval}`f`
        :::

        ::::

        ```pycon
        >>> x
        1
        ```
    """)
    assert summarize_plan(page) == [
        ("value", "a", 1),
        ("cell", "x = 1", 6),
        ("value", "b", 3),
        ("value", "c", 10),
        ("value", "d", 12),
        ("value", "e", 15),
        ("value", "f", 18),
        ("doctest", ">>> x\n1", 24),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Text <!-- {eval}`2/0` -->",
        "% {eval}`2/0`",
        "`` {eval}`2/0` ``",
        "\\{eval}`2/0`",
        "```text\n{eval}`2/0`\n```",
        "```{raw} html\n{eval}`2/0`\n```",
        "````markdown\n```pycon\n>>> 2/0\n```\n````",
        "```{code-cell}\n:tags: [skip-execution]\n2/0\n```",
    ],
)
def test_quoted_and_commented_code_is_not_planned(read_text_page, text):
    assert summarize_plan(read_text_page(f"# Title\n\n{text}\n")) == []


def test_the_myst_extensions_of_the_book_and_the_page_decide_the_syntax(read_text_page):
    text = "# Title\n\n:::{code-block} text\n{eval}`a`\n:::\n"
    no_colon_fence = "sphinx: {config: {myst_enable_extensions: []}}"
    front_matter = "---\nmyst: {enable_extensions: [colon_fence]}\n---\n"
    assert summarize_plan(read_text_page(text)) == []
    assert summarize_plan(read_text_page(text, config=no_colon_fence)) == [("value", "a", 4)]
    assert summarize_plan(read_text_page(front_matter + text, config=no_colon_fence)) == []


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "abc"),
        (":start-line: 1\n:end-line: -1\n", "b"),
        (':start-after: "B:"\n', "bc"),
        ("---\nend-before: 'C:'\n---\n", "ab"),
        (":literal:\n", ""),
    ],
)
def test_an_include_plans_the_selected_lines(read_text_page, options, expected):
    files = {"part.txt": "A: {eval}`a`\nB: {eval}`b`\nC: {eval}`c`\n"}
    page = read_text_page(f"# Title\n\n```{{include}} part.txt\n{options}```\n", files=files)
    assert summarize_plan(page) == [("value", name, "abc".index(name) + 1) for name in expected]
    assert {path.name for path in page.included_files} == {"part.txt"}


def test_every_expression_has_its_own_line_at_any_nesting_depth(read_text_page):
    rng = random.Random(1)

    def generate_lines(depth):
        lines = []
        for _ in range(rng.randint(1, 3)):
            if depth and rng.random() < 0.6:
                fence = rng.choice(":`") * (depth + 2)
                options = rng.choice([[], [""], [":class: a", ""], ["---", "class: a", "---"]])
                lines += [f"{fence}{{note}}", *options, *generate_lines(depth - 1), fence]
            else:
                lines += rng.choice(
                    [["{eval}`LINE`"], ["Text", "{eval}`LINE`"], ["- {eval}`LINE`"]]
                )
            lines += [""] * rng.randint(1, 2)
        return lines

    lines = [*generate_lines(3) for _ in range(20)]
    text = "\n".join(line.replace("LINE", str(number)) for number, line in enumerate(lines, 1))
    expected = [("value", str(n), n) for n, line in enumerate(lines, 1) if "LINE" in line]
    assert summarize_plan(read_text_page(text)) == expected


def test_only_the_printed_docstrings_are_planned(read_text_page):
    [task] = create_plan(read_text_page("# Title\n\n```{docstrings} rb.load\n```\n"))
    assert (task.kind, task.path.name) == ("docstring", "datasets.py")


@pytest.mark.parametrize(
    ("notebook", "expected"),
    [
        (format_notebook({"tags": ["remove-cel"]}), "did you mean `remove-cell`"),
        (format_notebook({"tags": "remove-cell"}), "`tags` must be a list"),
        (format_notebook({"captoin": "A"}), "did you mean `caption`"),
        (format_notebook(language="R"), "not `R`"),
        ('{"cells": [}', "invalid JSON"),
        ("[]", "invalid notebook"),
        ('{"nbformat": 4}', "invalid notebook"),
    ],
)
def test_a_notebook_is_validated_like_a_markdown_page(read_text_page, notebook, expected):
    [diagnostic] = read_text_page(notebook, "page.ipynb").diagnostics
    assert expected in diagnostic.message


def test_a_notebook_may_hold_what_editors_save(read_text_page):
    tags = ["parameters", "scroll-input", "scroll-output", "output-scroll", "full-width", "margin"]
    text = format_notebook({"colab": {}, "outputId": "a", "ExecuteTime": {}, "tags": tags})
    line = text.split("\n").index('    "1\\n",') + 1
    assert summarize_plan(read_text_page(text, "page.ipynb")) == [("cell", "1\n2", line)]
