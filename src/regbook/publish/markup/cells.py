"""Renders a page with MyST-NB, from its parsed cells and the outputs that they have just given."""

import re
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, override

import nbformat
from docutils import nodes
from markdown_it.tree import SyntaxTreeNode
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

from regbook.execute.page_execution import PageExecution
from regbook.project.cells import Cell
from regbook.project.elements import MATH_DIRECTIVES
from regbook.project.markdown_tokens import enumerate_inline_lines
from regbook.publish.build_state import get_build_state
from regbook.publish.diagnostics import report_diagnostic
from regbook.publish.internals import NotebookParser
from regbook.publish.markup.eval_role import expand_roles_in_math, mark_glued_nodes
from regbook.publish.markup.lint import LintingRenderer
from regbook.publish.markup.outputs import OutputRenderer, apply_figure_options

IPYTHON_SYNTAX = re.compile(r"(?m)^\s*(\w+\s*=\s*)?[%!]|\?\s*$")


class collapsible(nodes.General, nodes.Element):
    """Code or output that the site shows on request."""


class PageParser(NotebookParser):
    @override
    def parse(self, inputstring: str, document: nodes.document) -> None:
        env = document.settings.env
        execution = get_build_state(env).pages[env.docname]
        notebook, config = _create_notebook(execution), execution.page.markdown_config
        self.render_notebook(notebook, document, config, CellRenderer, OutputRenderer)
        if not any(isinstance(child, nodes.section) for child in document.children):
            message = "a page needs a title, written `# Title`"
            report_diagnostic(env, "page-title", message, (execution.page.path, 1))


def _create_notebook(execution: PageExecution) -> nbformat.NotebookNode:
    page = execution.page
    cells = [
        {
            "cell_type": cell.kind,
            "source": cell.source,
            "metadata": cell.metadata,
            "outputs": execution.outputs.get(index, []),
        }
        for index, cell in enumerate(page.cells)
    ]
    source_map = [cell.opening_line - 2 for cell in page.cells]  # MyST-NB adds 2 to each
    notebook: nbformat.NotebookNode = nbformat.from_dict(  # type: ignore[no-untyped-call]
        {"cells": cells, "metadata": page.metadata | {"source_map": source_map}}
    )
    return notebook


class CellRenderer(LintingRenderer):
    @cached_property
    def execution(self) -> PageExecution:
        return get_build_state(self.sphinx_env).pages[self.sphinx_env.docname]

    @override
    def find_included_line(self, text: str) -> int | None:
        includes = self.execution.page.find_elements("include")
        return next((element.line for element in includes if element.text == text), None)

    @override
    def render_inline(self, token: SyntaxTreeNode) -> None:
        if token.token and token.map:
            for line, child in enumerate_inline_lines(token.token.children or [], token.map[0]):
                child.map = [line, line + 1]
        super().render_inline(token)

    @override
    def run_directive(self, name: str, *args: Any, **kwargs: Any) -> list[nodes.Element]:
        # Reading the page has reported these, and MyST would follow a circular include.
        if name in ("code-cell", "include") and self.execution.page.diagnostics:
            return []
        result = super().run_directive(name, *args, **kwargs)
        if name.startswith("glue"):
            mark_glued_nodes(self.sphinx_env, result)
        for node in result if name in MATH_DIRECTIVES else ():
            if isinstance(node, nodes.math_block):
                expand_roles_in_math(self.sphinx_env, node)
        return result

    @override
    def render_myst_role(self, token: SyntaxTreeNode) -> None:
        start = len(self.current_node)
        super().render_myst_role(token)
        if token.meta["name"].startswith("glue"):
            mark_glued_nodes(self.sphinx_env, self.current_node[start:])

    @override
    def add_line_and_source_path(self, node: Any, token: SyntaxTreeNode) -> None:
        super().add_line_and_source_path(node, token)
        if isinstance(node, nodes.math | nodes.math_block):  # MyST has just created it
            expand_roles_in_math(self.sphinx_env, node)

    @override
    def render_text(self, token: SyntaxTreeNode) -> None:
        super().render_text(token)
        super().add_line_and_source_path(self.current_node[-1], token)

    @override
    def render_nb_cell_markdown(self, token: SyntaxTreeNode) -> None:
        self._enter_cell(token)
        self.render_children(token)

    @override
    def render_nb_cell_code(self, token: SyntaxTreeNode) -> None:
        cell = self._enter_cell(token)
        container = nodes.container(classes=["cell"], is_div=True, cell_index=token.meta["index"])
        self.add_line_and_source_path(container, token)
        with self.current_node_context(container):
            if not self._is_removed(cell, "input", "remove_code_source"):
                with self._open_part(cell, "input", "code"):
                    lexer = "ipython3" if IPYTHON_SYNTAX.search(cell.source) else "python"
                    code = nodes.literal_block(cell.source, cell.source, language=lexer, force=True)
                    self.add_line_and_source_path(code, token)
                    self.current_node += code
            is_removed = self._is_removed(cell, "output", "remove_code_outputs")
            if not is_removed and (outputs := self._render_outputs(cell, token)):
                with self._open_part(cell, "output", "output"):
                    self.current_node += outputs
        if container.children:
            self.current_node += container

    def _enter_cell(self, token: SyntaxTreeNode) -> Cell:
        index: int = token.meta["index"]
        get_build_state(self.sphinx_env).cell_index = index
        return self.execution.page.cells[index]

    def _is_removed(self, cell: Cell, part: str, setting: str) -> bool:
        return f"remove-{part}" in cell.tags or self.get_cell_level_config(setting, cell.metadata)

    def _open_part(self, cell: Cell, part: str, noun: str) -> AbstractContextManager[None]:
        container = nodes.container(classes=[f"cell_{part}"], is_div=True)
        is_hidden = {f"hide-{part}", "hide-cell"} & {*cell.tags}
        self.current_node += collapsible("", container, noun=noun) if is_hidden else container
        return self.current_node_context(container)

    def _render_outputs(self, cell: Cell, token: SyntaxTreeNode) -> list[nodes.Element]:
        renderer: OutputRenderer = self.document["nb_renderer"]
        index = token.meta["index"]
        outputs = [*renderer.render_output(o, cell, index) for o in self.get_cell_outputs(index)]
        self.add_line_and_source_path_r(outputs, token)
        for output in outputs:
            output["typed_text"] = ""
        has_run = index in self.execution.outputs and self.execution.has_succeeded
        return apply_figure_options(outputs, cell, self, has_run=has_run)


def _visit_collapsible(writer: HTML5Translator, node: collapsible) -> None:
    noun = node["noun"]
    writer.body.append(f'<details class="folded-{noun}"><summary>Show the {noun}</summary>\n')


def _depart_collapsible(writer: HTML5Translator, node: collapsible) -> None:
    writer.body.append("</details>\n")


def setup(app: Sphinx) -> None:
    app.add_source_parser(PageParser, override=True)
    app.add_node(collapsible, html=(_visit_collapsible, _depart_collapsible))
