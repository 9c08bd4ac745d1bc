"""A cell of a page, and how it is read from a Markdown fence or a notebook."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markdown_it.token import Token
lazy import nbformat.reader

from regbook.errors import BookError, Diagnostic
from regbook.files import read_text
from regbook.project.cell_options import split_cell_options
from regbook.project.markdown_tokens import is_closed, split_directive_header

PYTHON_NAMES = ("", "python", "python3", "py", "ipython", "ipython3")
SOURCE_KEY = re.compile(r'\s*"source":')


@dataclass(frozen=True)
class Cell:
    kind: str  # markdown, code or raw
    source: str
    line: int  # of the first line of `source`
    opening_line: int  # of the fence above the options
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def tags(self) -> list[str]:
        return [tag.replace("_", "-") for tag in self.metadata.get("tags", [])]

    @property
    def figure_options(self) -> dict[str, str]:
        """The label, caption and alt text, from regbook's options or from MyST-NB's."""
        mystnb = self.metadata.get("mystnb") or {}
        figure, image = mystnb.get("figure") or {}, mystnb.get("image") or {}
        options = {
            "label": self.metadata.get("label", figure.get("name")),
            "caption": self.metadata.get("caption", figure.get("caption")),
            "alt": self.metadata.get("alt", image.get("alt")),
        }
        return {name: str(text).strip() for name, text in options.items() if text}


def parse_fenced_cell(token: Token, path: Path, opening_line: int) -> Cell:
    name, language = split_directive_header(token)
    kind, content = name.removesuffix("-cell"), token.content
    # A cell that contains the start of another has consumed that cell's closing fence.
    if not is_closed(token) or f"\n{token.markup}{{" in content:
        message = f"this cell has no closing {token.markup}"
        raise BookError([Diagnostic(path, opening_line, message, "unclosed-fence")])
    if kind == "code":
        validate_language(language, path, opening_line)
    options, source = split_cell_options(content, path, opening_line + 1)
    line = opening_line + 1 + content.count("\n") - source.count("\n")
    if "load" in options:
        source = read_text(path.parent / str(options["load"]))
    return Cell(kind, source.rstrip(), line, opening_line, options)


def validate_language(language: str, path: Path, line: int) -> None:
    if language.lower() not in PYTHON_NAMES:
        message = f"cells run Python, not `{language}`"
        raise BookError([Diagnostic(path, line, message, "cell-language")])


def parse_notebook(text: str, path: Path) -> tuple[list[Cell], dict[str, Any]]:
    """Return a notebook's cells and metadata."""
    try:
        # Not `nbformat.reads`: many editors save notebooks that fail its schema in harmless ways.
        notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        lines = _find_source_lines(text, len(notebook.cells))
        cells = [
            Cell(cell.cell_type, cell.source, line, line, dict(cell.metadata))
            for cell, line in zip(notebook.cells, lines, strict=True)
        ]
        return cells, dict(notebook.metadata)
    except (ValueError, TypeError, AttributeError, nbformat.ValidationError) as error:
        line, message = 1, f"invalid notebook: {error}"
        if isinstance(cause := error.__cause__, json.JSONDecodeError):
            line, message = cause.lineno, f"invalid JSON: {cause.msg}"
        raise BookError([Diagnostic(path, line, message, "notebook-format")]) from None


def _find_source_lines(text: str, cell_count: int) -> list[int]:
    """JSON parsers keep no positions, but Jupyter saves each line of source on its own line."""
    lines = [
        number + line.rstrip().endswith("[")
        for number, line in enumerate(text.split("\n"), 1)
        if SOURCE_KEY.match(line)
    ]
    return lines if len(lines) == cell_count else [1] * cell_count
