"""Converts a data frame's HTML to a docutils table, without its styles."""

import re

import lxml.html
from docutils import nodes

NUMERIC_TEXT = re.compile(r"[-−+<>$ ]*[\d.,]+(e[-+]?\d+)?%?|NaN|<NA>|-?inf|\.\.\.|")


def convert_html_table(html: str) -> nodes.table | None:
    """Return None unless the HTML is one table of plain text."""
    fragment = lxml.html.fragment_fromstring(html, create_parent="div")
    tables = fragment.xpath(".//table")
    # pandas follows a truncated table with a paragraph that gives its size.
    other_elements = fragment.xpath(
        ".//*[not(self::div or self::style or self::p or ancestor-or-self::table)]"
    )
    if len(tables) != 1 or other_elements or tables[0].xpath(".//td/* | .//th/*"):
        return None
    [source] = tables
    head = _merge_index_row(source.xpath("./thead/tr"))
    body = source.xpath("./tbody/tr | ./tr | ./tfoot/tr")
    if not body:
        return None

    column_count = sum(int(cell.get("colspan", 1)) for cell in (head or body)[0])
    group = nodes.tgroup(cols=column_count)
    label_column_count = max(len(row.findall("th")) for row in body)
    group += [
        nodes.colspec(colwidth=1, stub=column < label_column_count)
        for column in range(column_count)
    ]
    numeric_columns = _find_numeric_columns(body)
    if head:
        group += nodes.thead("", *(_convert_row(row, numeric_columns) for row in head))
    rows = nodes.tbody("", *(_convert_row(row, numeric_columns) for row in body))
    for size_note in fragment.xpath(".//p"):
        note = nodes.entry(
            "", nodes.paragraph("", size_note.text_content()), morecols=column_count - 1
        )
        rows += nodes.row("", note, classes=["note"])
    group += rows

    table = nodes.table(classes=["dataframe", "colwidths-auto"])
    table += [nodes.title("", caption.text_content()) for caption in source.findall("caption")]
    table += group
    # The quotation marks and dashes in data stay as they are.
    group["support_smartquotes"] = False
    return table


def _merge_index_row(head: list[lxml.html.HtmlElement]) -> list[lxml.html.HtmlElement]:
    """pandas puts the index's name in a row of its own; move it into the row above."""
    if len(head) > 1 and len(head[-1]) == len(head[-2]):
        pairs = list(zip(head[-2], head[-1], strict=True))
        if not any(
            _get_text(upper_cell) and _get_text(lower_cell) for upper_cell, lower_cell in pairs
        ):
            for upper_cell, lower_cell in pairs:
                upper_cell.text = _get_text(upper_cell) or _get_text(lower_cell)
            return head[:-1]
    return head


def _get_text(cell: lxml.html.HtmlElement) -> str:
    return cell.text_content().strip()


def _find_numeric_columns(body: list[lxml.html.HtmlElement]) -> set[int]:
    """Index from the right, since a label that spans rows shortens the rows below it."""
    columns: dict[int, bool] = {}
    for row in body:
        for index, cell in enumerate(reversed(row)):
            if cell.tag == "td" and "colspan" not in cell.attrib:
                columns[index] = columns.get(index, True) and bool(
                    NUMERIC_TEXT.fullmatch(_get_text(cell))
                )
    return {index for index, is_numeric in columns.items() if is_numeric}


def _convert_row(source: lxml.html.HtmlElement, numeric_columns: set[int]) -> nodes.row:
    row = nodes.row(classes=["note"] if source.xpath("parent::tfoot") else [])
    for index, cell in enumerate(source):
        entry = nodes.entry("", nodes.paragraph("", _get_text(cell)))
        for span, attribute in (("colspan", "morecols"), ("rowspan", "morerows")):
            if int(cell.get(span, 1)) > 1:
                entry[attribute] = int(cell.get(span, 1)) - 1
        if len(source) - 1 - index in numeric_columns and "morecols" not in entry:
            entry["classes"].append("numeric")
        row += entry
    return row
