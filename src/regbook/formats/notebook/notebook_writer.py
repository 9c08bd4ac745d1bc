"""Writes a page as a notebook that runs from top to bottom in plain Jupyter."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import nbformat

from regbook.formats.notebook.markdown_writer import NotebookBlock
from regbook.project.cells import Cell

KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
HIDDEN_SOURCE_TAGS = {"hide-cell", "hide-input", "remove-cell", "remove-input"}
# Altair's default renderer loads Vega from a CDN, and JupyterLab does not know the MIME type that
# its `mimetype` renderer emits.
CHART_SETUP = """\
# Run this first. It has JupyterLab draw the charts itself, with no need for a network.
import altair as alt

alt.renderers.register("offline", lambda spec: {"application/vnd.vegalite.v5+json": spec})
alt.renderers.enable("offline");"""

v4: Any = nbformat.v4  # its functions are not annotated


def create_notebook(
    blocks: Iterable[NotebookBlock], code_cells: Mapping[int, Cell], *, has_charts: bool
) -> bytes:
    cells: list[dict[str, Any]] = []
    for block in _insert_code_cells(blocks, code_cells):
        if isinstance(block, Cell):
            cells.append(_convert_code_cell(block))
        elif cells and cells[-1]["cell_type"] == "markdown" and not block.startswith("#"):
            cells[-1]["source"] += f"\n\n{block}"
        else:
            cells.append(v4.new_markdown_cell(block))
    if has_charts:
        first_index = next(i for i, cell in enumerate(cells) if cell["cell_type"] == "code")
        cells.insert(first_index, v4.new_code_cell(CHART_SETUP))
    for index, cell in enumerate(cells):
        cell["id"] = f"cell-{index}"  # nbformat's are random
    metadata = {"kernelspec": KERNELSPEC, "language_info": {"name": "python"}}
    return str(v4.writes(v4.new_notebook(cells=cells, metadata=metadata))).encode()


def _insert_code_cells(
    blocks: Iterable[NotebookBlock], code_cells: Mapping[int, Cell]
) -> Iterator[str | Cell]:
    """Yield the Markdown and each of `code_cells` once, in order, even if `blocks` omits it."""
    pending_indices = sorted(code_cells, reverse=True)
    for block in blocks:
        if isinstance(block, int):
            while pending_indices and pending_indices[-1] <= block:
                yield code_cells[pending_indices.pop()]
        elif block:
            yield block
    yield from (code_cells[index] for index in reversed(pending_indices))


def _convert_code_cell(cell: Cell) -> Any:
    if "skip-execution" in cell.tags:
        return v4.new_raw_cell(cell.source)
    metadata: dict[str, Any] = {}
    if HIDDEN_SOURCE_TAGS.intersection(cell.tags):
        metadata["jupyter"] = {"source_hidden": True}
    if "raises-exception" in cell.tags:
        metadata["tags"] = ["raises-exception"]
    return v4.new_code_cell(cell.source, metadata=metadata)
