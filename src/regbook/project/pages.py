"""Reads a Markdown page or a notebook into cells and the elements inside them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markdown_it.token import Token
from myst_parser.config.main import MdParserConfig, merge_file_level

from regbook.errors import BookError, Diagnostic
from regbook.files import parse_yaml, read_text
from regbook.project.book import Book
from regbook.project.cell_options import validate_cell_options
from regbook.project.cells import Cell, parse_fenced_cell, parse_notebook, validate_language
from regbook.project.elements import Element, ElementScanner, Fragment
from regbook.project.markdown_tokens import Tokenizer, split_directive_header

CELL_DIRECTIVES = ("code-cell", "raw-cell")


@dataclass
class SourcePage:
    path: Path
    markdown_config: MdParserConfig  # the book's, with the page's own overrides
    metadata: dict[str, Any] = field(default_factory=dict)
    cells: list[Cell] = field(default_factory=list)
    elements: list[list[Element]] = field(default_factory=list)  # for each cell
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def find_elements(self, kind: str) -> list[Element]:
        return [
            element for elements in self.elements for element in elements if element.kind == kind
        ]

    @property
    def included_files(self) -> set[Path]:
        return {element.path for element in self.find_elements("include")}


def read_page(book: Book, path: Path) -> SourcePage:
    """Errors go to the page's `diagnostics`, and its other labels stay available to references."""
    reader = _PageReader(book, path)
    with reader.collect_errors():
        if path.suffix == ".ipynb":
            reader.read_notebook(read_text(path))
        elif path.suffix == ".md":  # reStructuredText has no cells, and is left to Sphinx
            reader.read_markdown(read_text(path))
    if reader.page.diagnostics and not reader.page.cells:
        reader.add_cell(Cell("markdown", "# Unreadable page", 1, 1))
    return reader.page


class _PageReader:
    def __init__(self, book: Book, path: Path) -> None:
        self.page = SourcePage(path, book.config.markdown)
        tokenizer = Tokenizer(book.config.markdown)
        self.scanner = ElementScanner(tokenizer, book.root, self.page.diagnostics)

    @contextmanager
    def collect_errors(self) -> Iterator[None]:
        try:
            yield
        except BookError as error:
            self.page.diagnostics += error.diagnostics

    def read_markdown(self, text: str) -> None:
        path, lines = self.page.path, text.split("\n")
        tokens = self.scanner.tokenizer.parse_blocks(text)
        if tokens and tokens[0].type == "front_matter":
            with self.collect_errors():
                self._set_metadata(parse_yaml(tokens[0].content, path, first_line=2))
            if "myst" in self.page.metadata:
                tokens = self.scanner.tokenizer.parse_blocks(text)
        start, prose_tokens = 0, list[Token]()

        def add_prose(end: int) -> None:
            if (source := "\n".join(lines[start:end])).strip():
                self.page.cells.append(Cell("markdown", source, start + 1, start + 1))
                elements = self.scanner.scan_blocks(Fragment(text, path, 1), prose_tokens)
                self.page.elements.append(list(elements))

        for token in tokens:
            is_cell = split_directive_header(token)[0] in CELL_DIRECTIVES
            is_separator = is_cell or token.type in ("front_matter", "myst_block_break")
            if token.level or not token.map or not is_separator:
                prose_tokens.append(token)
                continue
            add_prose(token.map[0])
            start, prose_tokens = token.map[1], []
            if is_cell:
                with self.collect_errors():
                    self.add_cell(parse_fenced_cell(token, path, token.map[0] + 1))
        add_prose(len(lines))
        self._validate_kernel()

    def read_notebook(self, text: str) -> None:
        cells, metadata = parse_notebook(text, self.page.path)
        self._set_metadata(metadata)
        for cell in cells:
            with self.collect_errors():
                validate_cell_options(cell.metadata, self.page.path, cell.line, allow_unknown=True)
                self.add_cell(cell)
        self._validate_kernel()

    def add_cell(self, cell: Cell) -> None:
        path, elements = self.page.path, list[Element]()
        if cell.kind == "markdown" and "remove-cell" not in cell.tags:
            elements += self.scanner.scan_blocks(Fragment(cell.source, path, cell.line))
        for name, text in cell.figure_options.items() if cell.kind == "code" else ():
            if name == "label":
                elements.append(Element("label", path, cell.opening_line, text))
            else:
                elements += self.scanner.scan_inline(Fragment(text, path, cell.opening_line))
        self.page.cells.append(cell)
        self.page.elements.append(elements)

    def _set_metadata(self, metadata: dict[str, Any]) -> None:
        page = self.page

        def report_warning(_: object, message: str) -> None:
            page.diagnostics.append(Diagnostic(page.path, 1, message, "front-matter"))

        page.metadata = metadata
        page.markdown_config = merge_file_level(page.markdown_config, metadata, report_warning)
        self.scanner.tokenizer = Tokenizer(page.markdown_config)

    def _validate_kernel(self) -> None:
        kernel = self.page.metadata.get("kernelspec")
        code_cells = [cell for cell in self.page.cells if cell.kind == "code"]
        if code_cells and isinstance(kernel, dict):
            validate_language(str(kernel.get("language", "")), self.page.path, code_cells[0].line)
