import nbformat
import pytest

from tests.fixtures.build_outputs import BuildOutputs

CELL = "```{code-cell} python\nimport regbook\n```\n"
FILES = {
    "index.md": f"# Tiny\n\n```{{installation}}\n```\n\n{CELL}",
    "page.md": f"# Page\n\n{CELL}",
}


def read_sources(path):
    return "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)


@pytest.fixture(scope="module")
def build_directory(make_book):
    return make_book(FILES).publish()


@pytest.mark.parametrize("output_format", ["html", "pdf", "epub"])
def test_every_format_names_the_wheel(build_directory, require_program, output_format):
    (wheel,) = build_directory.glob("html/*.whl")
    text = BuildOutputs(build_directory, require_program).get_text(output_format)
    assert f"env/bin/pip install --only-binary :all: {wheel.name}" in text
    assert rf".\env\Scripts\pip install --only-binary :all: {wheel.name}" in text
    assert "_build/html/notebooks.zip ../book-notebooks" in text


@pytest.mark.parametrize("docname", ["index", "page"])
def test_a_notebook_has_the_instructions_once(build_directory, docname):
    sources = read_sources(build_directory / f"html/notebooks/{docname}.ipynb")
    assert sources.count("env/bin/jupyter-lab") == 1


def test_with_a_base_url_the_wheel_is_installed_from_the_site(make_book):
    site = make_book(FILES, "html: {baseurl: 'https://example.org/book'}").publish("html") / "html"
    (wheel,) = site.glob("*.whl")
    sources = read_sources(site / "notebooks/page.ipynb")
    assert sources.count(f':all: "https://example.org/book/{wheel.name}"') == 2
    assert "(<https://example.org/book/notebooks.zip>)" in sources
    assert "_build" not in sources


def test_a_book_without_notebooks_has_no_instructions(make_book):
    site = make_book({"index.md": "# Tiny\n\n```{installation}\n```\n"}).publish("html") / "html"
    assert "pip install" not in (site / "index.html").read_text()
    assert not [*site.glob("*.whl"), *site.glob("*.zip")]
