"""One test for each private API in publish/internals.py, on a real Sphinx application."""

import inspect
import re

import pytest
from docutils import nodes
from myst_nb.sphinx_ import Parser
from sphinx.builders import Builder

from regbook.commands.serve.builder import PreviewBuilder
from regbook.execute.worker import WORKER_ENVIRONMENT
from regbook.publish import internals

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")

FIRST = """
# First

:::{table} A table
:name: tab

| a |
|---|
:::

```{derivation}
:label: eq
real a
b := 2*a
```

:::{exercise}
:label: ex
Question.
:::

:::{solution-start} ex
:::
Answer.
:::{solution-end}
:::
"""
SECOND = "# Second\n\nSee {numref}`tab` and {eq}`eq`.\n"


@pytest.fixture
def builder(make_book, tmp_path, monkeypatch):
    for name, value in WORKER_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)  # so that they are restored
    book = make_book({"first.md": FIRST, "second.md": SECOND})
    builder = PreviewBuilder(book.root, tmp_path)
    with builder.exit_stack:
        yield builder


def write_page(builder, docname):
    builder.write_page(docname)
    html = (builder.app.outdir / f"{docname}.html").read_text()
    return " ".join(re.sub("<[^>]+>", "", html).split())


def find_calls(function):
    return set(
        re.findall(r"([a-z_A-Z]+)\(", re.sub(r'(?s)""".*?"""', "", inspect.getsource(function)))
    )


def test_numbers_are_resolved_without_loading_a_pickle(builder):
    builder.read_changes(set())
    (builder.app.doctreedir / "first.doctree").unlink()
    assert "See Table 1.1" in write_page(builder, "second")
    assert "get_doctree" not in vars(builder.app.env)


def test_a_derivation_is_numbered_as_an_equation(builder):
    builder.read_changes(set())
    assert "and (1.1)" in write_page(builder, "second")


def test_gate_lines_exercise_labels_and_the_current_docname_are_available(builder):
    records = {}

    def record_gates(app, doctree):
        lines = [node["line"] for node in doctree.findall(nodes.Element) if "line" in node]
        records[internals.get_current_docname(app.env)] = lines, internals.pop_gate_lines(app.env)

    builder.app.connect("doctree-read", record_gates)
    builder.read_changes(set())
    assert records["first"] == ([21], ([], []))
    assert "ex" in internals.get_exercise_labels(builder.app.env)
    assert internals.get_current_docname(builder.app.env) == ""


def test_an_incremental_build_uses_the_new_doctree_and_keeps_the_chapter_numbers(builder):
    builder.read_changes(set())
    assert "A table" in write_page(builder, "first")
    path = builder.book.pages["first"]
    path.write_text(path.read_text().replace("A table", "An edited table"))
    builder.read_changes({path})
    assert "Table 1.1 An edited table" in write_page(builder, "first")
    builder.finish_site()
    assert (builder.app.outdir / "genindex.html").exists()


def test_sphinx_has_no_build_phase_that_the_incremental_build_lacks():
    phases = set(
        re.findall(r"self\.(?:env\.|finish_tasks\.)?(\w+)\(", inspect.getsource(Builder.build))
    )
    assert phases == {"read", "check_dependents", "check_consistency", "write", "finish", "join"}


def test_myst_nb_has_no_parsing_step_that_the_copy_has_not_considered():
    # regbook reads, configures and executes notebooks itself, and writes no executed copy.
    replaced = """
        parse super getattr path endswith create_nb_reader read create_warning merge_file_level
        get items fullmatch debug nb_node_to_dict pop copy warning load_renderer create_client
        set_exec_data Path get_env_app joinpath mkdir write_text writes keys add_js_file
    """
    assert find_calls(Parser.parse) - find_calls(internals.NotebookParser.render_notebook) == {
        *replaced.split()
    }


@pytest.mark.parametrize(
    "text",
    [
        "::::{note}\n:::{tip}\n{ref}`lost`\n:::\n::::",
        ":::{admonition} {ref}`lost`\nText.\n:::",
        "::::{note}\n\n:::{tip}\n{ref}`lost`\n:::\n::::",
        "::::{note}\n:class: a\n\n:::{tip}\n:class: b\n\n{ref}`lost`\n\n:::\n\n::::",
    ],
)
def test_lines_inside_directives_are_exact(builder, text):
    text = f"# Second\n\n{text}\n"
    builder.book.pages["second"].write_text(text)
    builder.read_changes(set())
    builder.write_page("second")
    [diagnostic] = [d for d in builder.get_diagnostics() if "lost" in d.message]
    assert diagnostic.line == text.partition("`lost`")[0].count("\n") + 1
    assert diagnostic.rule == "ref.ref"
