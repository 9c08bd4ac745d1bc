"""What authors write, as it appears on the site."""

import json
import re

import lxml.html
import pytest

VALUES = """
# Values

```{code-cell} python
import numpy as np
import pandas as pd
from IPython.display import Math
from myst_nb import glue

share, word = np.float64(-0.5321), 'it\\'s "<b>" -- *plain*'
glue("share", share, display=False)
n = 1
```

First {eval}`n`, {eval}`word`, {eval}`share`, {eval}`share:.2f`, {eval}`-1e-17:.1f`,
{eval}`[np.int64(2), np.True_]`, {eval}`{"a": 7}["a"]`, {eval}`"abc"[1:]`, {glue:text}`share:.1f`.

Quoted `` {eval}`missing` `` and maths {eval}`Math(r"\\hat y = 3x")`.

```text
{eval}`missing`
```

```{code-cell} python
:tags: [remove-cell]
n = 2
```

::::{note}
:::{tip}
Nested {eval}`n`.
:::
::::

| Tabled {eval}`n + 1` |
|---|
| Celled {eval}`n + 2` |

```{include} part.txt
```

```pycon
>>> n * 10
20
```

```{code-cell} python

:label: tab-one
:caption: Captioned: {eval}`n`, over
  two lines.
n = 6
pd.DataFrame({"name": ["<script>", "$x$"], "size": [1.5, 20]}).set_index("name")
```

```{code-cell} python
---
mystnb:
  figure: {caption: Stock caption, name: fig-stock}
  image: {alt: Stock alt}
---
import altair as alt
alt.Chart(pd.DataFrame({"x": [1, 2]})).mark_point(clip=True).encode(x="x")
```

See {numref}`tab-one`, {numref}`fig-stock`, {numref}`ch-tags` and **{term}`Widget`**.

:::{glossary}
widget
  A thing of size $w$.
:::
"""
TAGS = """
(ch-tags)=
# Tags

```{code-cell} python
:tags: [hide-input]
print("from hid" + "den input")
```

```{code-cell} python
:tags: [hide-output]
print("fol" + "ded output")
```

```{code-cell} python
:tags: [remove-input]
print("sec" + "ret code")
```

```{code-cell} python
:tags: [remove-output]
print("sec" + "ret output")
```

```{code-cell} python
:tags: [raises-exception]
{}["key"]
```

```{code-cell} python
:tags: [skip-execution]
1 / 0
```

```{code-cell} python
:tags: [allow-stderr]
import warnings
warnings.warn("decl" + "ared")
```

```{code-cell} python
:tags: [remove-stderr]
warnings.warn("un" + "seen")
```

```{code-cell} python
import os, subprocess, sys
print("one")
display(2)
subprocess.run([sys.executable, "-c", "print('three')"]);
```

```{code-cell} python
%config InteractiveShell.ast_node_interactivity = "last_expr"
"fresh" if "share" not in globals() else "shared"
```

Glued from afar: {glue:text}`values.md::share:.3f`.
"""
NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "metadata": {}, "source": "# Notebook"},
        {
            "cell_type": "code",
            "metadata": {},
            "source": "m = 6 * 7\nm",
            "outputs": [{"output_type": "stream", "name": "stdout", "text": "stale"}],
        },
        {"cell_type": "markdown", "metadata": {}, "source": "Half is {eval}`m // 2`."},
    ],
    "metadata": {},
    "nbformat": 4,
    "nbformat_minor": 4,
}


@pytest.fixture(scope="module")
def book(make_book):
    book = make_book(
        {
            "index.md": "# Tiny\n\n```{all-terms}\n```\n",
            "values.md": VALUES,
            "tags.md": TAGS,
            "part.txt": "Included {eval}`n + 3`.\n",
            "my notes.ipynb": json.dumps(NOTEBOOK),
        }
    )
    book.publish("html")
    return book


def read_main_element(book, name):
    [main] = lxml.html.fromstring(book.read(f"_build/html/{name}.html")).xpath("//main")
    return main


def get_text(element):
    return " ".join(element.text_content().split())


def test_values_are_plain(book):
    assert (
        'First 1, it\'s "<b>" -- *plain*, -0.5321, −0.53, 0.0, [2, True], 7, bc, -0.5.'
        in get_text(read_main_element(book, "values"))
    )


def test_each_value_is_computed_at_its_own_position(book):
    text = get_text(read_main_element(book, "values"))
    for phrase in ("Nested 2.", "Tabled 3", "Celled 4", "Included 5.", "Captioned: 6, over two"):
        assert phrase in text


def test_a_maths_value_is_typeset_and_a_quoted_role_is_left_alone(book):
    [paragraph] = read_main_element(book, "values").xpath(".//p[starts-with(., 'Quoted')]")
    assert paragraph.xpath(".//math//mover")
    assert "{eval}`missing`" in get_text(paragraph)


def test_captions_make_numbered_tables_and_figures(book):
    main = read_main_element(book, "values")
    assert "See Table 1.1, Figure 1.1, Chapter 2 and Widget." in get_text(main)
    [table] = main.xpath(".//table[contains(@class, 'dataframe')]")
    rows = [[get_text(cell) for cell in row] for row in table.iter("tr")]
    assert rows == [["name", "size"], ["<script>", "1.5"], ["$x$", "20.0"]]
    assert main.xpath(".//figure//*[@role='img'][svg]/@aria-label") == ["Stock alt"]


def test_terms_are_gathered_and_indexed(book):
    assert re.search(
        r"widget.*A thing of size.*See Chapter\s1\.", get_text(read_main_element(book, "index"))
    )
    index = read_main_element(book, "genindex")
    assert "values.html#index-0" in index.xpath(".//a/@href")
    assert re.findall(r"(?i)widget.*", get_text(index)) == ["widget Chapter 1"]


def test_tags_hide_and_remove_parts_of_a_cell(book):
    main = read_main_element(book, "tags")
    disclosures = {
        disclosure.get("class"): get_text(disclosure) for disclosure in main.iter("details")
    }
    assert (
        '"den input"' in disclosures["folded-code"]
        and "folded output" in disclosures["folded-output"]
    )
    text = get_text(main)
    for expected_text in (
        "from hidden input",
        "secret code",
        "KeyError: 'key'",
        "UserWarning: declared",
    ):
        assert expected_text in text
    for removed in ('"ret code"', "secret output", "ZeroDivisionError", "unseen"):
        assert removed not in text
    assert "Glued from afar: -0.532." in text


def test_outputs_keep_their_order_and_pages_share_nothing(book):
    outputs = [get_text(box) for box in read_main_element(book, "tags").find_class("output")]
    assert outputs[-4:] == ["one", "2", "three", "'fresh'"]


def test_a_notebook_is_executed_again(book):
    text = get_text(read_main_element(book, "my notes"))
    assert "42" in text and "Half is 21." in text and "stale" not in text


def test_spawned_processes_give_the_same_outputs(book):
    result = book.run("check", REGBOOK_START_METHOD="spawn")
    assert result.returncode == 0, result.stdout
    assert re.search(r"Checked 4 pages, 14 cells, \d+ values, 1 chart, 1 example\b", result.stdout)
