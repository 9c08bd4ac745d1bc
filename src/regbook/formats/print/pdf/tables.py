"""Converts tables at a fixed font size: text wraps, and a table that is still too wide is split."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lxml.html import HtmlElement

from regbook.formats.dom import get_classes
from regbook.formats.print.layout import CELL_INSET, TABLE_FONT_SIZE
from regbook.formats.print.pdf.literals import format_array, format_boolean

CELL_PADDING = 2 * CELL_INSET
MIN_TEXT_WIDTH = 85
MAX_WORD_LENGTH = 24  # a longer word may break anywhere


@dataclass(frozen=True)
class TableCell:
    element: HtmlElement
    x: int
    y: int
    column_span: int
    row_span: int


def convert_table(
    table: HtmlElement, width: float, write_cell: Callable[[HtmlElement, float], str]
) -> str:
    """Return `table` as a Typst array of panels that each fit `width` points."""
    rows = table.xpath("tr | */tr")
    cells = list(_iter_cells(rows))
    if not cells:
        return "()"
    header_row_count = len(table.xpath("thead/tr"))
    min_widths, max_widths = _compute_column_widths(cells)
    panels = []
    for group in _group_columns(min_widths, width):
        widths = _distribute_width(
            [min_widths[x] for x in group], [max_widths[x] for x in group], width
        )
        header, body = list[str](), list[str]()
        for cell in cells:
            if span := [i for i, x in enumerate(group) if cell.x <= x < cell.x + cell.column_span]:
                content = write_cell(cell.element, sum(widths[i] for i in span) - CELL_PADDING)
                (header if cell.y < header_row_count else body).append(
                    _format_cell(cell, span, content, header_row_count)
                )
        fits = sum(max_widths[x] for x in group) <= width
        columns = str(len(group)) if fits else format_array(f"{w:.1f}pt" for w in widths)
        panels.append(
            f"(columns:{columns},head:{header_row_count},header:{format_array(header)},cells:{format_array(body)},"
            f"long:{format_boolean(_estimate_line_count(cells, group, widths) > 12)})"
        )
    return format_array(panels)


def _format_cell(cell: TableCell, span: list[int], content: str, header_row_count: int) -> str:
    class_names = get_classes(cell.element)
    alignment = (
        "center"
        if "text-center" in class_names or (len(span) > 1 and cell.y < header_row_count)
        else "left"
    )
    alignment = "right" if "numeric" in class_names or "text-right" in class_names else alignment
    row_span = (
        min(cell.row_span, header_row_count - cell.y)
        if cell.y < header_row_count
        else cell.row_span
    )
    return (
        f"table.cell(x:{span[0]},y:{cell.y},colspan:{len(span)},rowspan:{row_span},"
        f"align:{alignment}+{'bottom' if cell.y < header_row_count else 'top'},"
        f"{f'strong({content}+[])' if cell.y < header_row_count else content})"
    )


def _iter_cells(rows: list[HtmlElement]) -> Iterator[TableCell]:
    occupied: set[tuple[int, int]] = set()
    for y, row in enumerate(rows):
        x = 0
        for element in row:
            while (x, y) in occupied:
                x += 1
            column_span, row_span = (
                max(1, int(element.get(span, 1))) for span in ("colspan", "rowspan")
            )
            row_span = min(row_span, len(rows) - y)
            occupied |= {(x + i, y + j) for i in range(column_span) for j in range(row_span)}
            yield TableCell(element, x, y, column_span, row_span)


def _estimate_text_width(text: str, element: HtmlElement) -> float:
    """Return a slight overestimate in points, which avoids laying out every cell twice."""
    if element.find(".//code") is not None:
        ems = 0.56 * len(text)
    else:
        ems = sum(0.3 if c in " .,:;'()ijlt" else 0.86 if c in "mwMW%" else 0.55 for c in text)
        ems += 0.12 * sum(map(str.isupper, text))
    return CELL_PADDING + TABLE_FONT_SIZE * ems


def _compute_column_widths(cells: list[TableCell]) -> tuple[list[float], list[float]]:
    """Return each column's minimum readable width, and its width without wrapping."""
    column_count = max(cell.x + cell.column_span for cell in cells)
    min_widths, max_widths = (
        [CELL_PADDING] * column_count,
        [CELL_PADDING] * column_count,
    )
    for cell in cells:
        element = cell.element
        text = " ".join(element.text_content().split())
        full_width = _estimate_text_width(text, element) + 0.5 * TABLE_FONT_SIZE * len(
            element.findall(".//mo")
        )
        words = [word[:MAX_WORD_LENGTH] for word in text.split()]
        word_width = max((_estimate_text_width(word, element) for word in words), default=0)
        if element.xpath(".//img | .//pre | .//li"):
            full_width, word_width = max(full_width, 200), max(word_width, MIN_TEXT_WIDTH)
        min_width = (
            word_width if element.tag == "th" else max(word_width, min(full_width, MIN_TEXT_WIDTH))
        )
        for x in range(cell.x, cell.x + cell.column_span):
            min_widths[x] = max(min_widths[x], min_width / cell.column_span)
            max_widths[x] = max(max_widths[x], min_widths[x], full_width / cell.column_span)
    return min_widths, max_widths


def _group_columns(min_widths: list[float], width: float) -> list[list[int]]:
    """Return the column indices of evenly filled panels. Every panel repeats column 0."""

    def pack_columns(limit: float) -> list[list[int]]:
        groups = [[0]]
        for x in range(1, len(min_widths)):
            if (
                len(groups[-1]) > 1
                and sum(min_widths[i] for i in groups[-1]) + min_widths[x] > limit
            ):
                groups.append([0])
            groups[-1].append(x)
        return groups

    best = pack_columns(width)
    while (
        len(best) > 1
        and width > 0
        and len(tighter := pack_columns(width := width - 10)) == len(best)
    ):
        best = tighter
    return best


def _distribute_width(
    min_widths: list[float], max_widths: list[float], width: float
) -> list[float]:
    """Distribute `width` above `min_widths` in proportion to each column's range."""
    if sum(min_widths) >= width:
        return [minimum * width / sum(min_widths) for minimum in min_widths]
    fraction = min(1, (width - sum(min_widths)) / max(sum(max_widths) - sum(min_widths), 1))
    return [
        minimum + fraction * (maximum - minimum)
        for minimum, maximum in zip(min_widths, max_widths, strict=True)
    ]


def _estimate_line_count(cells: list[TableCell], group: list[int], widths: list[float]) -> int:
    heights: dict[int, int] = {}
    for cell in cells:
        if cell.x in group:
            length = 0.5 * TABLE_FONT_SIZE * len(cell.element.text_content())
            lines = 1 + int(length / widths[group.index(cell.x)])
            heights[cell.y] = max(heights.get(cell.y, 1), lines)
    return sum(heights.values())
