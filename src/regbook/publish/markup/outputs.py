"""Converts a cell's outputs to nodes, and to a numbered figure or table if it has a caption."""

from typing import Any, cast, override

from docutils import nodes
from myst_nb.core.render import MimeData, NbElementRenderer

from regbook.execute.results import CHART_MIME_TYPE
from regbook.expected.output_summary import GLUE_MIME_PREFIX, select_mime_type
from regbook.project.cells import Cell
from regbook.publish.diagnostics import report_diagnostic
from regbook.publish.internals import NotebookRenderer
from regbook.publish.markup.charts import chart, create_chart_node
from regbook.publish.markup.claims import find_typed_text
from regbook.publish.markup.tables import convert_html_table


class OutputRenderer(NbElementRenderer):
    def render_output(self, output: Any, cell: Cell, cell_index: int) -> list[nodes.Element]:
        metadata, line = cell.metadata | {"tags": cell.tags}, cell.opening_line
        if output.output_type == "error":
            return self.render_error(output, metadata, cell_index, line)
        if output.output_type == "stream":
            render = self.render_stdout if output.name == "stdout" else self.render_stderr
            return render(output, metadata, cell_index, line)
        if mime_type := select_mime_type(output.data):
            content = output.data[mime_type]
            data = MimeData(mime_type, content, metadata, output.metadata, cell_index, line=line)
            return self.render_mime_type(data)
        if not all(mime_type.startswith(GLUE_MIME_PREFIX) for mime_type in output.data):
            document = self.renderer.document
            message = f"cannot publish output of type {', '.join(output.data)}"
            report_diagnostic(
                document.settings.env, "output-type", message, (document["source"], line)
            )
        return []

    @override
    def render_mime_type(self, data: MimeData) -> list[nodes.Element]:
        if data.mime_type == CHART_MIME_TYPE:
            return [create_chart_node(self.renderer.document.settings.env, data.content)]
        if data.mime_type == "text/html" and (table := convert_html_table(data.string)):
            return [nodes.container("", table, classes=["output"], is_div=True)]
        return super().render_mime_type(data)


def apply_figure_options(
    outputs: list[nodes.Element], cell: Cell, renderer: NotebookRenderer, *, has_run: bool
) -> list[nodes.Element]:
    """Apply the cell's alt text to its images, and its caption and label to its last output."""
    options, document = cell.figure_options, renderer.document
    env, location = document.settings.env, (document["source"], cell.opening_line)

    def parse_inline(text: str) -> list[nodes.Node]:
        parent = nodes.inline()
        with renderer.current_node_context(parent):
            renderer.nested_render_text(text, cell.opening_line, inline=True)
        return parent.children

    for image in outputs:
        if isinstance(image, chart | nodes.image) and "alt" in options:
            alt = nodes.inline("", "", *parse_inline(options["alt"]))
            image["alt"] = alt.astext()
            image["typed_text"] = " ".join(text for _, text in find_typed_text(alt))
    if "caption" not in options and "label" not in options:
        return outputs
    if "caption" not in options:
        message = f"the cell labelled `{options['label']}` needs a `:caption:` to be numbered"
        report_diagnostic(env, "caption", message, location)
    if not outputs and has_run:
        report_diagnostic(env, "caption", "this cell has a caption, but no output", location)

    # A cell that did not run keeps its label, so that references to it cause no second error.
    *preceding, last = outputs or [nodes.container()]
    caption = parse_inline(options.get("caption", ""))
    numbered: nodes.Element
    if table := last.next_node(nodes.table):
        # The body is computed, and the caption is typed.
        del last["typed_text"]
        for child in table.children:
            cast(nodes.Element, child)["typed_text"] = ""
        # The author's caption replaces the table's own, such as a fit's formula.
        table[:] = [
            nodes.title("", "", *caption),
            *(child for child in table if not isinstance(child, nodes.title)),
        ]
        numbered = table
    else:
        numbered = last = nodes.figure("", last, nodes.caption("", "", *caption))
    numbered.source, numbered.line = location
    if "label" in options:
        numbered["names"].append(nodes.fully_normalize_name(options["label"]))
        document.note_explicit_target(numbered, numbered)
    return [*preceding, last]
