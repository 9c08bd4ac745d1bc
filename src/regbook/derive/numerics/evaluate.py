"""The table of evaluation rules, and the rules for names."""

from collections.abc import Mapping
from itertools import product

from regbook.derive.errors import UncheckableError
from regbook.derive.numerics.array_rules import ARRAY_RULES
from regbook.derive.numerics.calculus import CALCULUS_RULES
from regbook.derive.numerics.joint_distribution import sample_joint_distribution
from regbook.derive.numerics.limits import LIMIT_RULES
from regbook.derive.numerics.moments import MOMENT_RULES
from regbook.derive.numerics.outcomes import expand_joint_symbols
from regbook.derive.numerics.point import EvaluationContext, IndexBindings, Point, Rule
from regbook.derive.numerics.sampling import Instance, Numeric, flatten_entries, sample_symbol
from regbook.derive.numerics.scalar_rules import SCALAR_RULES
from regbook.derive.semantics.terms import POSITIVE_KINDS, Term


def create_point(instance: Instance, values: Mapping[Term, Numeric] = frozendict()) -> Point:
    """Return the point of `instance` at which the symbols in `values` have those values."""
    return Point(EvaluationContext(instance, RULES), values)


def _evaluate_symbol(point: Point, symbol: Term, bindings: IndexBindings) -> Numeric:
    if symbol.kind == "outcomes":
        return sample_joint_distribution(point.instance).tables[symbol.name]
    if symbol in point.instance.conditioned_symbols:
        # A conditional moment is defined only on the support of its condition.
        outcomes = expand_joint_symbols(point, (symbol,))
        return outcomes[point.instance.seed % len(outcomes)][1].evaluate_term(symbol, {})
    return sample_symbol(symbol, point.instance)


def _evaluate_definition(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    body, *formals = term.args[0].args
    if term.args[0].kind != "indexed":
        return point.evaluate_term(body, {})
    index_names = [formal.indices[0].name for formal in formals]
    if actuals := term.args[1:]:
        positions = [point.resolve_index(actual, bindings) for actual in actuals]
        return point.evaluate_term(body, dict(zip(index_names, positions, strict=True)))
    ranges = [range(point.instance.resolve_size(formal.indices[0].kind)) for formal in formals]
    cases = (dict(zip(index_names, case, strict=True)) for case in product(*ranges))
    return point.instance.reshape_entries([point.evaluate_term(body, c) for c in cases], term)


def _evaluate_call(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    body, *parameters = term.args[0].args
    values = [point.evaluate_term(arg, bindings) for arg in term.args[1:]]
    for parameter, value in zip(parameters, values, strict=True):
        if parameter.kind in POSITIVE_KINDS and min(flatten_entries(value)) <= 0:
            raise UncheckableError(f"{term.name} needs a positive {parameter.name}")
    return point.with_values(dict(zip(parameters, values, strict=True))).evaluate_term(body, {})


def _evaluate_resampled(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    body, *variables = term.args
    values = {symbol: sample_symbol(symbol, point.instance, "resample") for symbol in variables}
    return point.with_values(values).evaluate_term(body, bindings)


RULES: dict[str, Rule] = {
    **SCALAR_RULES,
    **ARRAY_RULES,
    **CALCULUS_RULES,
    **LIMIT_RULES,
    **MOMENT_RULES,
    "symbol": _evaluate_symbol,
    "use": _evaluate_definition,
    "call": _evaluate_call,
    "resample": _evaluate_resampled,
}
