"""Checked derivations: the same terms are typeset as LaTeX and tested on random instances.

`syntax` parses the text, and `semantics` resolves it into terms, rows and claims. `typesetting`
converts rows to LaTeX, and `description` puts their conditions into words. `numerics` evaluates
terms, and `checking` uses it to verify claims; only those two need NumPy and mpmath.
`audit_page` takes source text and parses it again, so that it can run in another process.
"""

from regbook.derive.description.block_description import BlockDescription, describe_block
from regbook.derive.description.conditions import (
    Condition,
    join_words,
    mark_conditions_stated,
    summarize_conditions,
)
from regbook.derive.errors import DerivationError
from regbook.derive.semantics.blocks import DerivationBlock, Sentence
from regbook.derive.semantics.page_scope import BlockSource, PageScope
from regbook.derive.syntax.statement_parser import DataLine
from regbook.derive.typesetting.layout import TypesetRow, typeset_block
from regbook.derive.typesetting.notation import parse_notation
lazy from regbook.derive.checking.page_checker import audit_page, check_page

__all__ = [
    "BlockDescription",
    "BlockSource",
    "Condition",
    "DataLine",
    "DerivationBlock",
    "DerivationError",
    "PageScope",
    "Sentence",
    "TypesetRow",
    "audit_page",
    "check_page",
    "describe_block",
    "join_words",
    "mark_conditions_stated",
    "parse_notation",
    "summarize_conditions",
    "typeset_block",
]
