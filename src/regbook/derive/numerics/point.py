"""An assignment of values to variables, with a cache of the terms evaluated at it."""

import decimal
import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

import numpy as np

from regbook.derive.errors import UncheckableError
from regbook.derive.numerics.sampling import Instance, Numeric
from regbook.derive.semantics.source_text import quote_term
from regbook.derive.semantics.terms import UNSIZED_SQUARE, Term

# The value of each free index, counted from 0.
type IndexBindings = dict[str, int]
type Rule = Callable[[Point, Term, IndexBindings], Numeric]

MAX_OPERATIONS = 1_000_000
COMPARATORS: dict[str, Callable[[Numeric, Numeric], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# For scalars, recomputing these is cheaper than a cache lookup.
UNCACHED_OPS = frozenset({"number", "size", "neg", "add", "mul", "div", "pow", "entry"})


class OperationLimitError(UncheckableError):
    """One instance needs more arithmetic than its limit allows."""


@dataclass
class EvaluationContext:
    """State shared by all points of one instance."""

    instance: Instance
    rules: Mapping[str, Rule]
    operation_limit: int = MAX_OPERATIONS
    operation_count: int = 0
    allows_extreme_values: bool = False

    def count_operations(self, count: int) -> None:
        self.operation_count += count
        if self.operation_count > self.operation_limit:
            raise OperationLimitError(f"it needs more than {self.operation_limit:,} operations")

    @contextmanager
    def allow_extreme_values(self, precision: int) -> Iterator[None]:
        """Lift the checks on magnitudes, for evaluation near the end of a range."""
        previous, self.allows_extreme_values = self.allows_extreme_values, True
        try:
            with decimal.localcontext(prec=precision) as context:
                context.traps[decimal.Underflow] = False
                yield
        finally:
            self.allows_extreme_values = previous


class Point:
    def __init__(
        self,
        context: EvaluationContext,
        values: Mapping[Term, Numeric],
        parent: Point | None = None,
    ) -> None:
        self.context = context
        self.instance = context.instance
        self.parent = parent
        self.overridden_symbols = frozenset(values)
        self.cache: dict[object, Numeric] = {(s,): value for s, value in values.items()}

    def with_values(self, values: Mapping[Term, Numeric]) -> Point:
        return Point(self.context, values, self)

    def copy_without_cache(self) -> Point:
        """Return an equal point, for evaluation at another precision."""
        values = {symbol: self.cache[symbol,] for symbol in self.overridden_symbols}
        return Point(self.context, values, self.parent and self.parent.copy_without_cache())

    def iterate_bindings(self, comparison: Term) -> Iterator[IndexBindings]:
        """Yield each binding of the free indices that satisfies the comparison's condition."""
        index_names = [index.name for index in comparison.indices]
        ranges = [range(self.instance.resolve_size(index.kind)) for index in comparison.indices]
        for values in product(*ranges):
            self.context.count_operations(1)
            bindings = dict(zip(index_names, values, strict=True))
            if all(self.test_condition(condition, bindings) for condition in comparison.args[2:]):
                yield bindings

    def evaluate_term(self, term: Term, bindings: IndexBindings) -> Numeric:
        context = self.context
        context.operation_count += 1
        if term.op in UNCACHED_OPS and term.is_scalar:
            return context.rules[term.op](self, term, bindings)
        owner = self
        while owner.parent and owner.overridden_symbols.isdisjoint(term.symbols):
            owner = owner.parent
        key = (term, *[bindings[index.name] for index in term.indices]) if term.indices else (term,)
        if (value := owner.cache.get(key)) is None:
            is_array = not term.is_scalar and term.shape != UNSIZED_SQUARE
            context.count_operations(self.instance.count_entries(term) // 4 if is_array else 0)
            value = context.rules[term.op](owner, term, bindings)
            # A size can be 1 in this instance, so a matrix can come back as a number.
            if isinstance(value, Decimal) == is_array:
                value = np.full((1, 1), value) if is_array else value[0, 0]
            owner.cache[key] = value
        return value

    def resolve_index(self, index: Term, bindings: IndexBindings) -> int:
        if index.op == "index":
            return bindings[index.name]
        if index.op == "omit":
            return self.resolve_index(index.args[0], bindings)
        position = self._compute_position(index, bindings)
        size = self.instance.resolve_size(index.args[0].kind if index.op == "shift" else index.kind)
        if not 0 <= position < size:
            advice = "a condition such as i > 1" if index.op == "shift" else "an assumed size"
            raise UncheckableError(
                f"the index {quote_term(index)} is {position + 1}, "
                f"but the size can be as small as {size}: it needs {advice}"
            )
        return position

    def test_condition(self, condition: Term, bindings: IndexBindings) -> bool:
        left, right = condition.args
        evaluate_side = self._compute_position if left.op == "index" else self.evaluate_term
        compare = COMPARATORS[condition.name]
        return compare(evaluate_side(left, bindings), evaluate_side(right, bindings))

    def _compute_position(self, index: Term, bindings: IndexBindings) -> int:
        if index.op == "position":
            return self.instance.resolve_size(index.name) - 1
        if index.op == "shift":
            return bindings[index.args[0].name] + int(index.name)
        return bindings[index.name]
