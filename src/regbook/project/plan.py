"""A page's execution plan: its cells, inline expressions and doctests, in order."""

import ast
import re
from collections.abc import Iterator

from regbook.errors import Diagnostic
from regbook.project.cells import PYTHON_NAMES
from regbook.project.docstrings import find_definition, find_public_members
from regbook.project.elements import Element
from regbook.project.expressions import find_data_lines, normalize_expression
from regbook.project.pages import SourcePage
from regbook.project.tasks import Task

MARKUP_LANGUAGES = ("md", "markdown", "myst", "rst")  # their blocks only quote examples
DOCTEST_PROMPT = re.compile(r"(?m)^\s*>>> ")
UNSPACED_PROMPT = re.compile(r"(?m)^\s*>>>[^\s>]")


def create_plan(page: SourcePage) -> list[Task]:
    plan = []
    for index, (cell, elements) in enumerate(zip(page.cells, page.elements, strict=True)):
        if cell.kind == "code" and "skip-execution" not in cell.tags:
            label = cell.figure_options.get("label", "")
            options = ((*cell.tags,), label, "caption" in cell.figure_options)
            plan.append(Task("cell", cell.source, page.path, cell.line, index, *options))
        plan += [*_create_tasks(element, index) for element in elements]
    return plan


def find_skipped_cells(page: SourcePage) -> Iterator[Diagnostic]:
    for cell in page.cells:
        if cell.kind == "code" and "skip-execution" in cell.tags:
            yield Diagnostic(page.path, cell.line, "this cell is not run", "not-run")
        elif cell.kind == "code" and "skip-comparison" in cell.tags:
            message = "this cell's output is not compared"
            yield Diagnostic(page.path, cell.line, message, "not-compared")


def _create_tasks(element: Element, cell_index: int) -> Iterator[Task]:
    location = (element.path, element.line, cell_index)
    match element:
        case Element(kind="expression"):
            yield Task("value", normalize_expression(element.text), *location)
        case Element(kind="directive", name="answer") if element.argument:
            yield Task("value", element.argument, *location)
        case Element(kind="directive", name="derivation"):
            for index, _, _, expression in find_data_lines(element.text):
                yield Task("array", expression, element.path, element.body_line + index, cell_index)
        case Element(kind="directive", name="docstrings"):
            for name in element.argument.split():
                yield from _create_docstring_tasks(name, cell_index)
        case Element(kind="code") if element.name not in MARKUP_LANGUAGES:
            is_python = element.name in PYTHON_NAMES
            is_mistyped = is_python and UNSPACED_PROMPT.search(element.text)
            if element.name == "pycon" or is_mistyped or DOCTEST_PROMPT.search(element.text):
                yield Task("doctest", element.text, *location)


def _create_docstring_tasks(qualified_name: str, cell_index: int) -> Iterator[Task]:
    if found := find_definition(qualified_name):
        path, definition = found
        for node in (definition, *find_public_members(definition)):
            docstring = ast.get_docstring(node, clean=False) or ""
            if DOCTEST_PROMPT.search(docstring):
                yield Task("docstring", docstring, path, node.body[0].lineno, cell_index)
