"""Evaluation rules for matrices, subscripts and sums over an index."""

from collections.abc import Callable
from decimal import Decimal
from itertools import batched
from math import prod

import numpy as np

from regbook.derive.errors import UncheckableError
from regbook.derive.numerics import linear_algebra
from regbook.derive.numerics.linear_algebra import ONE, ZERO, create_identity
from regbook.derive.numerics.point import IndexBindings, Point, Rule
from regbook.derive.numerics.sampling import Numeric, flatten_entries
from regbook.derive.numerics.scalar_rules import add_values, check_range
from regbook.derive.semantics.source_text import quote_term
from regbook.derive.semantics.terms import UNSIZED_SQUARE, Term


def fill_shape(point: Point, term: Term, value: Decimal) -> Numeric:
    if term.is_scalar or term.shape == UNSIZED_SQUARE:
        return value
    return np.full([point.instance.resolve_size(size) for size in term.shape], value)


def _evaluate_entry(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    args = term.args
    matrix = point.evaluate_term(args[0], bindings)
    row = point.resolve_index(args[1], bindings)
    if len(args) == 3:
        return matrix[row, point.resolve_index(args[2], bindings)]
    return matrix[row, 0] if term.is_scalar else matrix[row : row + 1].T


def _evaluate_without_row(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    matrix = point.evaluate_term(term.args[0], bindings)
    if len(matrix) == 1:
        raise UncheckableError(f"it can omit the only row of {quote_term(term.args[0])}")
    return np.delete(matrix, point.resolve_index(term.args[1], bindings), axis=0)


def _evaluate_matrix(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    blocks = [np.atleast_2d(point.evaluate_term(arg, bindings)) for arg in term.args]
    return np.vstack([np.hstack(row) for row in batched(blocks, int(term.kind), strict=True)])


def _evaluate_identity(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    """A multiple of I is held as a number until it has a size."""
    multiple = point.evaluate_term(term.args[0], bindings) if term.args else ONE
    if term.shape == UNSIZED_SQUARE:
        return multiple
    return multiple * create_identity(point.instance.resolve_size(term.shape[0]))


def _evaluate_diagonal(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    operand = point.evaluate_term(term.args[0], bindings)
    if term.shape[1] == "1":
        return operand.diagonal().reshape(-1, 1)
    return create_identity(len(operand)) * operand


def _evaluate_norm(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    entries = flatten_entries(point.evaluate_term(term.args[0], bindings))
    if term.name == "1":
        return sum(map(abs, entries))
    return sum((entry * entry for entry in entries), ZERO).sqrt()


def _evaluate_reduction(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    body, index, *condition = term.args
    size = point.instance.resolve_size(index.kind)
    point.context.count_operations(size)
    cases = [bindings | {index.name: position} for position in range(size)]
    if condition:
        cases = [case for case in cases if point.test_condition(condition[0], case)]
    values = [point.evaluate_term(body, case) for case in cases]
    if term.op == "Prod":
        return check_range(point, prod(values, start=ONE))
    return add_values(point, term, values) if values else fill_shape(point, term, ZERO)


def _create_unary_rule(function: Callable[[Numeric], Numeric]) -> Rule:
    return lambda point, term, bindings: function(point.evaluate_term(term.args[0], bindings))


ARRAY_RULES: dict[str, Rule] = {
    "entry": _evaluate_entry,
    "without": _evaluate_without_row,
    "matrix": _evaluate_matrix,
    "I": _evaluate_identity,
    "sized": _evaluate_identity,
    "zeros": lambda point, term, bindings: fill_shape(point, term, ZERO),
    "ones": lambda point, term, bindings: fill_shape(point, term, ONE),
    "diag": _evaluate_diagonal,
    "norm": _evaluate_norm,
    "transpose": _create_unary_rule(linear_algebra.transpose_value),
    "tr": _create_unary_rule(lambda value: np.atleast_2d(value).trace()),
    "det": _create_unary_rule(linear_algebra.compute_determinant),
    "Sum": _evaluate_reduction,
    "Prod": _evaluate_reduction,
}
