"""The pages that are generated from the data catalogue and from the package's docstrings."""

import inspect
import re

import lxml.html
import pytest

import regbook as rb
from regbook import charts
from regbook.commands.serve.builder import PreviewBuilder

TREES = """
[trees]
title = "Tree prices"
description = '''Two oaks,
in one wood.'''
source = "A. Forester, *Oaks*."
terms = "CC BY 4.0"
rows = 2

[trees.columns]
tag = { type = "text", meaning = "Left | right" }
price = { type = "number", meaning = "Price in $", unit = "$ a tonne" }
"""
DATA = {
    "data/catalogue.toml": TREES,
    "data/trees.csv": "tag,price\nleft,1.5\nright,2\n",
    "data.md": "# Data\n\n```{data-sets}\n```\n",
}
PUBLIC = {
    f"{prefix}.{name}": getattr(module, name)
    for prefix, module in (("rb", rb), ("charts", charts))
    for name in module.__all__
}
CALLABLE = [name for name, value in PUBLIC.items() if callable(value)]


def get_text(element):
    return " ".join(element.text_content().split()).rstrip("#¶")


@pytest.fixture(scope="module")
def book(make_book):
    reference = (
        f"# Package\n\nSee {{ref}}`data-trees`.\n\n```{{docstrings}} {' '.join(CALLABLE)}\n```\n"
    )
    book = make_book(DATA | {"package.md": reference})
    book.publish()
    return book


@pytest.fixture(scope="module")
def reference(book):
    return lxml.html.fromstring(book.read("_build/html/package.html"))


def test_a_data_set_has_a_section_and_a_download(book, reference):
    section = lxml.html.fromstring(book.read("_build/html/data.html")).get_element_by_id(
        "data-trees"
    )
    assert get_text(section.find("h2")).endswith("trees: Tree prices")
    cells = [get_text(cell) for cell in section.iter("td")]
    assert cells == ["tag", "Left | right", "price", "Price in $ ($ a tonne)"]
    for text in ("Two oaks, in one wood.", "has 2 rows", "A. Forester, Oaks.", "CC BY 4.0"):
        assert text in get_text(section)
    [link] = section.xpath(".//a[@download]/@href")
    assert book.read(f"_build/html/{link}") == DATA["data/trees.csv"]
    assert "Tree prices" in book.read("_build/html/searchindex.js")
    assert reference.xpath("//main//a[@href='data.html#data-trees']")


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning:sphinx_multitoc_numbering")
def test_the_preview_follows_the_catalogue(make_book, tmp_path):
    # Were no page known to read the catalogue, an edit to it would refresh them all.
    reader = "# Reader\n\n```{code-cell}\nimport regbook as rb\ntrees = rb.load('trees')\n```\n"
    book = make_book(DATA | {"reader.md": reader})
    builder = PreviewBuilder(book.root, tmp_path)
    with builder.exit_stack:
        builder.read_changes(set())
        book.write("data/catalogue.toml", TREES.replace("Tree prices", "Oak prices"))
        builder.read_changes({book.root / "data/catalogue.toml"})
        builder.write_page("data")
    assert "Oak prices" in (tmp_path / "html/data.html").read_text()


@pytest.mark.parametrize("name", CALLABLE)
def test_an_entry_agrees_with_the_imported_object(reference, name):
    entries = {name: PUBLIC[name]}
    if inspect.isclass(PUBLIC[name]):
        members = inspect.getmembers(PUBLIC[name])
        entries |= {f"{name}.{key}": value for key, value in members if not key.startswith("_")}
    for key, value in entries.items():
        signature = reference.get_element_by_id(key)
        if inspect.isfunction(value):
            parameters = re.findall(r"[(,] ?\**(\w+)", get_text(signature))
            assert parameters == [p for p in inspect.signature(value).parameters if p != "self"]
        example = signature.getnext().find(".//pre").text_content()
        assert example.startswith(">>> ") and "import regbook" not in example
        assert inspect.getdoc(value).splitlines()[-1] == example.splitlines()[-1]


def test_signatures_have_defaults_and_results_have_no_arguments(reference):
    names = ("rb.loess", "rb.RRandom", "rb.Fit", "rb.Fit.hat")
    assert [get_text(reference.get_element_by_id(name)) for name in names] == [
        "rb.loess(formula, data, span=0.75, degree=2)",
        "class rb.RRandom(seed)",
        "class rb.Fit",
        "property hat",
    ]


def test_errors_are_reported_at_their_lines(make_book):
    files = {
        "data/catalogue.toml": TREES.replace("terms =", "licence ="),
        "package.md": "# Package\n\n```{docstrings} rb.glm\n```\n",
    }
    result = make_book(DATA | files).run("check")
    assert result.returncode == 1
    assert "data.md:3: an entry of data/catalogue.toml lacks 'terms'" in result.stdout
    assert "package.md:3: rb.glm is not a public function or class" in result.stdout
