"""Evaluate formulas on a page's data, and compare them with the results of its code."""

import decimal
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np

from regbook.derive.checking.unconstrained import double_first_argument
from regbook.derive.errors import DerivationError
from regbook.derive.numerics.evaluate import create_point
from regbook.derive.numerics.sampling import DECIMAL_CONTEXT, Instance
from regbook.derive.semantics.page_scope import BlockSource
from regbook.derive.semantics.scope import Scope
from regbook.derive.semantics.sizes import collect_size_names
from regbook.derive.semantics.terms import MOMENTS, Term, collect_subterms, substitute_terms
from regbook.derive.syntax.statement_parser import DataLine
from regbook.errors import Diagnostic

type Bindings = dict[str, Any]  # the array of each variable and size, by name

RELATIVE_TOLERANCE = 1e-8
NOISE_FLOOR = 1e-12  # relative to the largest entry, for entries that are mathematically zero


class DataComparer:
    def __init__(self) -> None:
        self.constrained_definitions: set[Term] = set()
        self._bindings_by_block: dict[str, Bindings] = {}

    def compare_block(self, source: BlockSource, scope: Scope) -> Iterator[Diagnostic]:
        bindings = {**self._bindings_by_block.get(name, {}) for name in source.using}
        self._bindings_by_block[source.name] = bindings
        for line in source.data_lines:
            if line.value is None:  # the page's code has failed, which is reported elsewhere
                return
            try:
                term = scope.resolve_data_term(line)
                if line.keyword == "data":
                    bindings[term.name] = np.array(line.value)
                else:
                    self._compare_term(term, line, bindings)
            except DerivationError as error:
                yield Diagnostic(source.path, line.number, str(error), "derivation")

    def _compare_term(self, term: Term, line: DataLine, bindings: Bindings) -> None:
        expected = np.array(line.value)
        definitions = [subterm for subterm in collect_subterms(term) if subterm.op == "definition"]
        if mismatch := _describe_mismatch(_evaluate_on_data(term, bindings), expected):
            self.constrained_definitions.update(definitions)  # one diagnostic is enough
            raise DerivationError(
                f"`{line.formula}` disagrees with `{line.expression}`: {mismatch}"
            )
        for definition in set(definitions) - self.constrained_definitions:
            mutant = substitute_terms(term, {definition: double_first_argument(definition)})
            try:
                is_constrained = bool(
                    _describe_mismatch(_evaluate_on_data(mutant, bindings), expected)
                )
            except DerivationError:
                is_constrained = True
            if is_constrained:
                self.constrained_definitions.add(definition)


def _evaluate_on_data(term: Term, bindings: Bindings) -> Any:
    if term.ops & {*MOMENTS, "apply"}:
        raise DerivationError("a moment or a `function` has no value on data; use its formula")
    if missing := sorted(symbol.name for symbol in term.symbols if symbol.name not in bindings):
        raise DerivationError(f"`{missing[0]}` has no value; add `data {missing[0]} = ...` above")
    sizes = _infer_sizes(term, bindings)
    instance = Instance(0, frozendict(sizes))
    values = {}
    for symbol in term.symbols:
        array, shape = bindings[symbol.name], tuple(map(instance.resolve_size, symbol.shape))
        if _get_matrix_shape(array) != shape:
            actual = _get_matrix_shape(array)
            raise DerivationError(f"`{symbol.name}` has data of shape {actual}, expected {shape}")
        values[symbol] = instance.reshape_entries([*map(Decimal, array.ravel().tolist())], symbol)
    try:
        with decimal.localcontext(DECIMAL_CONTEXT):
            return np.array(create_point(instance, values).evaluate_term(term, {}), dtype=float)
    except ArithmeticError as error:
        raise DerivationError("this formula is undefined on the data") from error


def _infer_sizes(term: Term, bindings: Bindings) -> dict[str, int]:
    sizes = {}
    for name in collect_size_names(collect_subterms(term)):
        lengths = [
            length
            for symbol in sorted(term.symbols, key=lambda symbol: symbol.name)
            for size, length in zip(
                symbol.shape, _get_matrix_shape(bindings[symbol.name]), strict=True
            )
            if size == name
        ]
        if name in bindings:
            lengths.insert(0, int(bindings[name].flat[0]))
        if not lengths:
            raise DerivationError(f"the size `{name}` has no value; add `data {name} = ...` above")
        sizes[name] = lengths[0]
    return sizes


def _get_matrix_shape(array: Any) -> tuple[int, ...]:
    return (*array.shape, 1, 1)[:2]


def _describe_mismatch(actual: Any, expected: Any) -> str:
    shape = _get_matrix_shape(actual)
    if shape != _get_matrix_shape(expected):
        return f"the formula has shape {shape}, and the code {_get_matrix_shape(expected)}"
    actual, expected = actual.reshape(shape), expected.reshape(shape)
    tolerance = RELATIVE_TOLERANCE * abs(expected) + NOISE_FLOOR * abs(expected).max()
    for row, column in np.argwhere(~(abs(actual - expected) <= tolerance)):
        position = f"in row {row + 1}, column {column + 1}, " * (actual.size > 1)
        values = actual[row, column], expected[row, column]
        return f"{position}the formula gives {values[0]:.10g} and the code gives {values[1]:.10g}"
    return ""
