"""Constructors for matrices built from entries, blocks, columns and diagonals."""

from collections.abc import Iterable

from regbook.derive.errors import DerivationError
from regbook.derive.semantics.sizes import add_sizes
from regbook.derive.semantics.term_constructors import describe_shape, require_shape
from regbook.derive.semantics.terms import SCALAR, UNSIZED_SQUARE, Shape, Term, intern_term


def build_matrix(rows: list[list[Term]]) -> Term:
    """Join numbers or blocks. The `kind` of the result is its number of block columns."""
    if len({len(row) for row in rows}) > 1:
        raise DerivationError(f"matrix rows differ in length: {[len(row) for row in rows]}")
    heights = [_infer_dimension(row, axis=0) for row in rows]
    widths = [_infer_dimension(column, axis=1) for column in zip(*rows, strict=True)]
    blocks = [
        _fit_block(block, (height, width))
        for row, height in zip(rows, heights, strict=True)
        for block, width in zip(row, widths, strict=True)
    ]
    shape = (add_sizes(*heights), add_sizes(*widths))
    return intern_term("matrix", *blocks, kind=str(len(widths)), shape=shape)


def _infer_dimension(blocks: Iterable[Term], axis: int) -> str:
    sized = (b for b in blocks if b.integer_value != 0 and b.shape != UNSIZED_SQUARE)
    return next((block.shape[axis] for block in sized), "1")


def _fit_block(block: Term, shape: Shape) -> Term:
    if block.integer_value == 0 and shape != SCALAR:
        return intern_term("zeros", shape=shape)
    if block.shape == UNSIZED_SQUARE and shape[0] == shape[1] != "1":
        return intern_term("sized", block, shape=shape)
    require_shape(block.shape == shape, f"this block must be {describe_shape(shape)}", block)
    return block


def build_columns(*terms: Term) -> Term:
    operands = [term for term in terms if term.integer_value != 1] or list(terms)
    height = operands[0].shape[0]
    for term in operands:
        is_valid = term.shape[0] == height and height not in ("1", "?")
        require_shape(is_valid, "Columns takes 1, and vectors and matrices of one height", term)
    ones = intern_term("ones", shape=(height, "1"))
    return build_matrix([[ones if term.integer_value == 1 else term for term in terms]])


def build_diagonal(term: Term) -> Term:
    """Convert a vector to a diagonal matrix, or a square matrix to the vector of its diagonal."""
    rows, columns = term.shape
    is_valid = rows not in ("1", "?") and columns in ("1", rows)
    require_shape(is_valid, "diag takes a vector or a square matrix", term)
    return intern_term("diag", term, shape=(rows, rows if columns == "1" else "1"))


def build_identity(size: Term) -> Term:
    summands = size.args if size.op == "add" else (size,)
    if size.integer_value == 1 or not all(
        summand.op == "size" or summand.integer_value in range(1, 10) for summand in summands
    ):
        raise DerivationError("I takes a size, as in I(n) or I(2)")
    name = add_sizes(*(summand.name for summand in summands))
    return intern_term("I", name=name, shape=(name, name))


def build_norm(term: Term, *order: Term) -> Term:
    require_shape(term.shape[1] == "1", "norm takes a vector", term)
    if order and order[0].integer_value not in (1, 2):
        raise DerivationError("the order of a norm is 1 or 2, as in norm(b, 1)")
    return intern_term("norm", term, name=order[0].name if order else "")


def build_square_function(name: str, term: Term) -> Term:
    require_shape(term.shape[0] == term.shape[1] != "?", f"{name} takes a square matrix", term)
    return intern_term(name, term)
