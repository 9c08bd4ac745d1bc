"""Lay a block out in rows, aligned at their relations."""

from collections.abc import Mapping
from typing import NamedTuple

from regbook.derive.errors import DerivationError, locate_errors
from regbook.derive.semantics.blocks import DerivationBlock
from regbook.derive.semantics.clauses import Row
from regbook.derive.semantics.terms import collect_subterms
from regbook.derive.typesetting.brackets import NAMED_OPS
from regbook.derive.typesetting.latex import LatexPrinter, format_relation
from regbook.derive.typesetting.notation import infer_subscript_notation

QUOTED_NOTE = "quoted without proof"


class TypesetRow(NamedTuple):
    """Each side is a list of LaTeX fragments, and a line may break between any two."""

    line: int
    left: list[str]
    right: list[str]  # starts with the relation
    reason: str  # Markdown
    is_quoted: bool
    keyword: str  # "solve", "assume", "=>", "let" for a bare definition or declaration, or nothing


def create_printer(block: DerivationBlock, notation: Mapping[str, str]) -> LatexPrinter:
    """The `show` lines of `block` override the book's `notation`."""
    explicit = {**notation, **block.scope.notation}
    return LatexPrinter(explicit | infer_subscript_notation(block.scope.names, explicit))


def typeset_block(block: DerivationBlock, notation: Mapping[str, str]) -> list[TypesetRow]:
    printer = create_printer(block, notation)
    if block.rows:
        with locate_errors(block.rows[0].line):
            _require_distinct_notation(block, printer)
    return [_typeset_row(row, printer) for row in block.rows]


def _typeset_row(row: Row, printer: LatexPrinter) -> TypesetRow:
    left = printer.format_summands(row.left) if row.left else []
    right = []
    for relation, term in row.links:
        first, *rest = printer.format_summands(term)
        right += [f"{format_relation(relation, term)} {first}", *rest]
    if row.variables:
        right.append(rf"\quad \text{{in }} {printer.format_list(row.variables)}")
    if row.limit:
        right.append(r"\quad \text{as } " + r" \to ".join(map(printer.format_term, row.limit)))
    right += [rf"\quad ({printer.format_term(condition)})" for condition in row.condition]
    reason = row.reason
    if row.is_quoted:
        reason = f"{reason} ({QUOTED_NOTE})" if reason else QUOTED_NOTE
    keyword = "let" if row.introduced and not row.comparisons else row.keyword
    return TypesetRow(row.line, left, right, reason, row.is_quoted, keyword)


def _require_distinct_notation(block: DerivationBlock, printer: LatexPrinter) -> None:
    """Reject two names with identical LaTeX, such as `b1` and `b[1]`."""
    name_by_latex: dict[str, str] = {}
    for term in collect_subterms(*block.scope.names.values(), *block.displayed_terms):
        named = term.args[0] if term.op == "entry" else term
        if named.op in NAMED_OPS:
            latex = printer.format_term(term)
            if (other := name_by_latex.setdefault(latex, named.name)) != named.name:
                raise DerivationError(f"`{other}` and `{named.name}` would both print as {latex}")
