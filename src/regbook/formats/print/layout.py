"""The lengths, in points, that both the PDF writer and the Typst templates depend on."""

COLUMN_WIDTH = 434.0
BLOCK_INDENT = 17.0
ADMONITION_INSET = 11.0
CODE_FONT_SIZE = 8.0
CODE_INSET = 5.5
TABLE_FONT_SIZE = 9.2
CELL_INSET = 5.5

# The templates read these as the fields of `lengths`, in style.typ.
TEMPLATE_LENGTHS = {
    "column-width": COLUMN_WIDTH,
    "block-indent": BLOCK_INDENT,
    "admonition-inset": ADMONITION_INSET,
    "code-font-size": CODE_FONT_SIZE,
    "code-inset": CODE_INSET,
    "table-font-size": TABLE_FONT_SIZE,
    "cell-inset": CELL_INSET,
}
