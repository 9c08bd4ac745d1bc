import re
import sys
import zipfile

import nbformat
import pytest
from lxml import html

from regbook.paths import BUNDLED_BOOK

COMMENTED_PAGE = """
# Page

<!-- PRIVATE_BLOCK

PRIVATE_SECOND_PARAGRAPH -->

% PRIVATE_MYST

Visible <!-- PRIVATE_INLINE --> text, and `<!-- quoted -->`.

<div>Raw <!-- PRIVATE_NESTED --> HTML</div>

{download}`A file <notes.txt>`

```{code-cell} python
:tags: [remove-cell]
token = "PRIVATE_REMOVED"
```

```{code-cell} python
:caption: A table <!-- PRIVATE_CAPTION --> of cars.
:label: tab-cars
import regbook as rb
rb.load("cars").head(1)
```
"""


def get_menu_filenames(page_path):
    tree = html.fromstring(page_path.read_text())
    return [url.rpartition("/")[2] for url in tree.xpath("//*[@id='download-menu']//@href")]


def read_cells(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return notebook.cells


def read_markdown(path):
    return "\n\n".join(cell.source for cell in read_cells(path) if cell.cell_type == "markdown")


def test_a_page_lists_only_the_downloads_that_exist(sample_site):
    (wheel,) = sample_site.glob("*.whl")
    shared = ["notebooks.zip", wheel.name]
    assert get_menu_filenames(sample_site / "cells.html") == ["cells.ipynb", *shared]
    assert get_menu_filenames(sample_site / "admonitions.html") == shared
    with zipfile.ZipFile(sample_site / "notebooks.zip") as archive:
        assert archive.namelist() == [
            "notebooks/cells.ipynb",
            "notebooks/questions.ipynb",
            wheel.name,
        ]


def test_markup_becomes_ordinary_markdown(sample_site):
    cells = read_markdown(sample_site / "notebooks/cells.ipynb")
    assert re.search(r"There are 57 things, as Table\s2\.1 does not show\.", cells)
    assert "**Table 2.1** A wide table with $n$ rows." in cells
    assert r"| $\vert{}x\vert{}$ | `a\|b` |" in cells
    assert "\n\n> **Note**\n>\n> Keep `cars`.\n\n![A disc](data:image/svg+xml;base64," in cells
    questions = read_markdown(sample_site / "notebooks/questions.ipynb")
    assert "> **Exercise 3.2 (A choice)**" in questions
    assert "> (b) $y_i - \\hat y_i$" in questions
    assert "nobody sees" not in questions


def test_the_chart_setup_and_a_needed_removed_cell_precede_the_visible_code(sample_site):
    instructions, title, setup, removed, visible = read_cells(
        sample_site / "notebooks/cells.ipynb"
    )[:5]
    assert "pip install" in instructions.source and title.source.startswith("# Cells")
    assert "alt.renderers.enable" in setup.source
    assert removed.source == "secret = 7" and removed.metadata.jupyter.source_hidden
    assert "rb.load" in visible.source and "jupyter" not in visible.metadata


@pytest.mark.parametrize("text", ["pip install", "alt.renderers"])
def test_a_notebook_has_no_setup_that_it_does_not_need(sample_site, text):
    assert text not in (sample_site / "notebooks/questions.ipynb").read_text()


def test_comments_and_local_paths_are_not_published(make_book, tmp_path_factory):
    book = make_book({"page.md": COMMENTED_PAGE, "notes.txt": "Notes"})
    site = book.publish("html") / "html"
    markdown = read_markdown(site / "notebooks/page.ipynb")
    for expected in ("Visible  text", "`<!-- quoted -->`", "Raw  HTML", "A file"):
        assert expected in markdown
    with zipfile.ZipFile(next(site.glob("*.whl"))) as wheel:
        published = b"".join(map(wheel.read, wheel.namelist())).decode()
    published += (site / "notebooks/page.ipynb").read_text()
    for private in ("PRIVATE_", str(tmp_path_factory.getbasetemp()), sys.prefix, str(BUNDLED_BOOK)):
        assert private not in published
