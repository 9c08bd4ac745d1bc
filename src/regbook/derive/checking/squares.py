"""A name that prints as a square, such as `sigma2`, must be the square of what it shows."""

from collections.abc import Mapping

from regbook.derive.checking.checker import ClaimChecker
from regbook.derive.errors import DerivationError, locate_errors
from regbook.derive.semantics.blocks import DerivationBlock
from regbook.derive.semantics.claims import Claim
from regbook.derive.semantics.term_constructors import build_comparison, build_integer, build_power
from regbook.derive.semantics.terms import Term, collect_subterms, intern_term
from regbook.derive.typesetting.layout import create_printer
from regbook.derive.typesetting.notation import resolve_glyph


def verify_squares(
    block: DerivationBlock, notation: Mapping[str, str], checker: ClaimChecker
) -> None:
    notation = create_printer(block, notation).notation
    terms = collect_subterms(*block.displayed_terms)
    # Numbers and entries of vectors, by their appearance and their index ranges.
    values = {
        (resolve_glyph(name, notation), tuple(index.kind for index in value.indices)): (name, value)
        for term in terms
        if (value := _get_typical_value(term)) and (name := term.name)
    }
    for (glyph, sizes), (square_name, square) in values.items():
        root_key = (glyph._replace(superscript=""), sizes)
        if glyph.superscript == "2" and root_key in values:
            root_name, root = values[root_key]
            try:
                comparison = build_comparison("=", square, build_power(root, build_integer(2)))
                checker.check_claim(Claim((comparison,)))
            except DerivationError as error:
                with locate_errors(block.rows[0].line):
                    raise DerivationError(
                        f"`{square_name}` prints as the square of `{root_name}` but differs: "
                        f"define one from the other, as in `{root_name} := sqrt({square_name})`, "
                        "or rename one"
                    ) from error


def _get_typical_value(term: Term) -> Term | None:
    """Return the number that a symbol or a definition names, or entry i of such a vector."""
    if term.op == "definition" and term.kind == "indexed":
        is_vector = term.is_scalar and [formal.op for formal in term.args[1:]] == ["index"]
        if not is_vector:
            return None
        term = intern_term("use", term, name=term.name, shape=(term.args[1].kind, "1"))
    elif term.op == "definition":
        term = intern_term("use", term, name=term.name, shape=term.shape)
    elif term.op != "symbol":
        return None
    if term.is_scalar or term.shape[1] != "1":
        return term if term.is_scalar else None
    return intern_term("entry", term, intern_term("index", name="i", kind=term.shape[0]))
