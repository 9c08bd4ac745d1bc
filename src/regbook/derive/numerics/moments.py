"""Evaluation rules for expectations, variances, covariances and probabilities."""

from collections.abc import Callable, Iterable
from decimal import Decimal, getcontext
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from regbook.derive.errors import UncheckableError
from regbook.derive.numerics.calculus import find_kinks, integrate_piecewise
from regbook.derive.numerics.cubature import MAX_DEGREE
from regbook.derive.numerics.linear_algebra import ONE, ZERO, multiply_values, transpose_value
from regbook.derive.numerics.outcomes import (
    Outcomes,
    evaluate_parameter,
    expand_independent_symbols,
    expand_joint_symbols,
)
from regbook.derive.numerics.point import IndexBindings, Point, Rule
from regbook.derive.numerics.sampling import Numeric
from regbook.derive.numerics.scalar_rules import compute_normal_cdf, compute_normal_density
from regbook.derive.semantics.builtin_functions import build_moment
from regbook.derive.semantics.degrees import bound_degree
from regbook.derive.semantics.source_text import quote_term
from regbook.derive.semantics.term_constructors import build_difference
from regbook.derive.semantics.terms import (
    INDEPENDENT_KINDS,
    JOINT_KINDS,
    MOMENTS,
    Term,
    collect_subterms,
    split_moment_arguments,
)

type Integrand = Callable[[Point], Numeric]

INFINITY = Decimal("Infinity")
MAX_SERIES_TERMS = 2000
SERIES_TOLERANCE = Decimal("1e-60")


class MomentPlan(NamedTuple):
    """How a moment averages over each of its random symbols."""

    factors: tuple[Term, ...]
    joint: tuple[Term, ...]  # summed over the joint distribution
    enumerated: tuple[Term, ...]  # Bernoulli symbols, summed over all their outcomes
    remaining: tuple[Term, ...]  # by cubature if `degree` allows, and else numerically
    degree: float


@lru_cache(maxsize=1024)
def plan_moment(moment: Term) -> MomentPlan:
    operands, given = split_moment_arguments(moment)
    factors = operands * 2 if moment.op == "Var" else operands
    symbols = {*term.symbols for term in (*operands, *given)}
    joint = _sort_symbols(symbol for symbol in symbols if symbol.kind in JOINT_KINDS)
    symbols -= {term.args[0] if term.op == "event" else term for term in given}
    remaining = _sort_symbols(symbol for symbol in symbols if symbol.kind in INDEPENDENT_KINDS)

    def bound_total_degree(variables: tuple[Term, ...]) -> float:
        return sum(bound_degree(factor, frozenset(variables)) for factor in factors)

    enumerated: tuple[Term, ...] = ()
    if bound_total_degree(remaining) > MAX_DEGREE:
        enumerated = tuple(symbol for symbol in remaining if symbol.kind == "Bernoulli")
        remaining = tuple(symbol for symbol in remaining if symbol.kind != "Bernoulli")
    return MomentPlan(factors, joint, enumerated, remaining, bound_total_degree(remaining))


@lru_cache(maxsize=1024)
def uses_quadrature(term: Term) -> bool:
    """Whether `term` needs an integral, a series or a limit, which have only about 20 digits."""
    moments = (part for part in collect_subterms(term) if part.op in MOMENTS)
    return not term.ops.isdisjoint(("Integral", "lim")) or any(
        plan_moment(moment).degree > MAX_DEGREE for moment in moments
    )


def _sort_symbols(symbols: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(sorted(symbols, key=lambda symbol: symbol.name))


def _evaluate_moment(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    plan = plan_moment(term)
    outcomes = _enumerate_outcomes(_apply_events(point, term, bindings), term, plan)

    @cache
    def evaluate_factor(outcome: Point, factor: Term) -> Numeric:
        return outcome.evaluate_term(factor, bindings)

    def compute_mean(integrand: Integrand) -> Numeric:
        if plan.degree <= MAX_DEGREE:
            return sum(weight * integrand(outcome) for weight, outcome in outcomes)
        return sum(w * _integrate_symbol(outcome, term, plan, integrand) for w, outcome in outcomes)

    left, right = plan.factors[0], plan.factors[-1]
    left_mean = compute_mean(lambda outcome: evaluate_factor(outcome, left))
    if len(plan.factors) == 1:
        return left_mean
    right_mean = compute_mean(lambda outcome: evaluate_factor(outcome, right))
    point.context.count_operations(len(outcomes) * point.instance.count_entries(term) // 4)
    return compute_mean(
        lambda outcome: multiply_values(
            evaluate_factor(outcome, left) - left_mean,
            transpose_value(evaluate_factor(outcome, right) - right_mean),
        )
    )


def _apply_events(point: Point, moment: Term, bindings: IndexBindings) -> Point:
    """Validate what follows |, and return the point at which each `x = value` there holds."""
    values = {}
    for term in split_moment_arguments(moment)[1]:
        if term.op == "event":
            symbol, value = term.args[0], point.evaluate_term(term.args[1], bindings)
            is_valid = term.name == "=" and symbol.op == "symbol" and symbol.kind not in JOINT_KINDS
            is_valid &= not term.args[1].is_random
            is_valid &= symbol.kind not in ("Bernoulli", "indicator") or value in (0, 1)
            values[symbol] = value
        else:
            is_valid = term.op == "symbol" or (term.op in ("use", "entry") and not term.is_random)
        if not is_valid:
            raise UncheckableError(
                f"it conditions on {quote_term(term)}: what follows | must be declared variables, "
                "or `x = value` for a fixed, normal, Bernoulli or Poisson x"
            )
    return point.with_values(values) if values else point


def _enumerate_outcomes(point: Point, moment: Term, plan: MomentPlan) -> Outcomes:
    outcomes = expand_joint_symbols(point, plan.joint) if plan.joint else [(ONE, point)]
    for symbol in split_moment_arguments(moment)[1]:
        if symbol in plan.joint:
            value = point.evaluate_term(symbol, {})
            matches = [(w, p) for w, p in outcomes if np.all(p.evaluate_term(symbol, {}) == value)]
            if not matches:
                raise UncheckableError(f"it varies `{symbol.name}` while conditioning on it")
            total = sum(weight for weight, _ in matches)
            outcomes = [(weight / total, outcome) for weight, outcome in matches]
    by_cubature = plan.remaining if plan.degree <= MAX_DEGREE else ()
    for symbols, degree in ((plan.enumerated, float("inf")), (by_cubature, plan.degree)):
        if symbols:
            outcomes = [
                (outer_weight * weight, outcome)
                for outer_weight, outer in outcomes
                for weight, outcome in expand_independent_symbols(outer, symbols, degree)
            ]
    return outcomes


def _integrate_symbol(
    point: Point, moment: Term, plan: MomentPlan, integrand: Integrand
) -> Numeric:
    """Average a general function of one normal or Poisson number."""
    symbol, *others = plan.remaining
    if others or not symbol.is_scalar or not moment.is_scalar:
        names = ", ".join(variable.name for variable in plan.remaining)
        raise UncheckableError(
            f"{quote_term(moment)} is not a polynomial of up to degree {MAX_DEGREE} in {names}; "
            "other moments are evaluated only for a single normal or Poisson number"
        )
    (mean,) = evaluate_parameter(point, symbol, 0)
    if symbol.kind == "Poisson":
        total, weight = ZERO, (-mean).exp()
        for count in range(MAX_SERIES_TERMS):
            with point.context.allow_extreme_values(getcontext().prec):
                summand = weight * integrand(point.with_values({symbol: Decimal(count)}))
            total += summand
            if count > mean and max(weight, abs(summand)) < SERIES_TOLERANCE:
                return total
            weight *= mean / (count + 1)
        raise UncheckableError(f"the series for {quote_term(moment)} does not converge")
    deviation = evaluate_parameter(point, symbol, 1)[0].sqrt()

    def create_point(z: Decimal) -> Point:
        return point.with_values({symbol: mean + deviation * z})

    kinks = [*find_kinks(factor, symbol, create_point) for factor in plan.factors]
    return integrate_piecewise(
        point,
        moment,
        lambda z: integrand(create_point(z)) * compute_normal_density(z),
        sorted({-INFINITY, ZERO, INFINITY, *kinks}),
    )


def _evaluate_probability(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    plan, event = plan_moment(term), term.args[0]
    if not any(symbol.kind == "normal" for symbol in plan.remaining) and not plan.joint:
        return _evaluate_moment(point, term, bindings)
    left, right = event.args
    variables = frozenset(plan.remaining)
    is_two_sided = left.op == "abs" and right.symbols.isdisjoint(variables)
    operand = left.args[0] if is_two_sided else build_difference(left, right)
    is_normal = all(symbol.kind == "normal" for symbol in variables)
    if plan.joint or plan.enumerated or not is_normal or bound_degree(operand, variables) > 1:
        raise UncheckableError(
            f"the event {quote_term(event)} must be linear in normal variables, "
            "or involve only Bernoulli and Poisson variables"
        )
    mean, variance = (
        point.evaluate_term(build_moment(name, operand, given=term.args[1:]), bindings)
        for name in ("E", "Var")
    )
    threshold = max(point.evaluate_term(right, bindings), ZERO) if is_two_sided else ZERO
    below = compute_normal_cdf(point, (threshold - mean) / variance.sqrt())
    if is_two_sided:
        below -= compute_normal_cdf(point, (-threshold - mean) / variance.sqrt())
    return {"<": below, ">": 1 - below, "=": ZERO, "!": ONE}[event.name[0]]


MOMENT_RULES: dict[str, Rule] = {
    **dict.fromkeys(("E", "Var", "Cov"), _evaluate_moment),
    "Pr": _evaluate_probability,
    "Corr": lambda point, term, bindings: point.evaluate_term(term.args[0], bindings),
}
