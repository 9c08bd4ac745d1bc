"""Evaluation rules for derivatives, definite integrals and the optimum of a quadratic."""

import decimal
from collections.abc import Callable
from decimal import Decimal, getcontext

import numpy as np

from regbook.derive.errors import DivergenceError, UncheckableError
from regbook.derive.numerics.array_rules import fill_shape
from regbook.derive.numerics.linear_algebra import (
    ONE,
    ZERO,
    create_identity,
    factor_cholesky,
    invert_matrix,
)
from regbook.derive.numerics.point import IndexBindings, Point, Rule
from regbook.derive.numerics.sampling import Numeric
from regbook.derive.numerics.special_functions import integrate_function
from regbook.derive.semantics.degrees import bound_degree
from regbook.derive.semantics.source_text import quote_term
from regbook.derive.semantics.term_constructors import build_difference
from regbook.derive.semantics.terms import Term, collect_subterms

DIFFERENCE_STEP = Decimal("1e-20")
QUADRATURE_PRECISION = 45
QUADRATURE_TOLERANCE = Decimal("1e-20")
TAIL_START = Decimal("1e9")
MIN_SCALED_INTEGRAL = Decimal("1e-12")


def _evaluate_derivative(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    """Use central differences, accurate to about 40 digits at this precision."""
    body, variable = term.args
    symbol, *indices = variable.args if variable.op == "entry" else (variable,)
    centre = point.evaluate_term(symbol, bindings)
    step = 3 * DIFFERENCE_STEP if point.instance.is_perturbed else DIFFERENCE_STEP

    def compute_partial(*position: int) -> Numeric:
        shift: Numeric = fill_shape(point, symbol, ZERO) if position else step
        if position:
            shift[position] = step
        forward = point.with_values({symbol: centre + shift}).evaluate_term(body, bindings)
        backward = point.with_values({symbol: centre - shift}).evaluate_term(body, bindings)
        return (forward - backward) / (2 * step)

    if variable.is_scalar:
        return compute_partial(*(point.resolve_index(index, bindings) for index in indices))
    partials = [np.atleast_2d(compute_partial(k)) for k in range(len(centre))]
    return np.vstack(partials) if body.is_scalar else np.hstack(partials)


def _evaluate_integral(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    body, variable, *bounds = term.args
    lower, upper = (point.evaluate_term(bound, bindings) for bound in bounds)

    def create_point(t: Decimal) -> Point:
        return point.with_values({variable: t})

    start, end = sorted([lower, upper])
    kinks = find_kinks(body, variable, create_point)
    breakpoints = sorted({start, end, *(t for t in (ZERO, *kinks) if start < t < end)})
    value = integrate_piecewise(
        point, term, lambda t: create_point(t).evaluate_term(body, bindings), breakpoints
    )
    return value if lower <= upper else -value


def find_kinks(
    body: Term, variable: Term, create_point: Callable[[Decimal], Point]
) -> list[Decimal]:
    """Return the values of t at which an abs, sign, max or min of a linear function switches."""
    kinks = []
    for term in collect_subterms(body):
        if term.op in ("abs", "sign", "max", "min") and not term.indices:
            switch = build_difference(*term.args[:2]) if term.args[1:] else term.args[0]
            if bound_degree(switch, frozenset([variable])) == 1:
                intercept, at_one = (create_point(t).evaluate_term(switch, {}) for t in (ZERO, ONE))
                kinks += [intercept / (intercept - at_one)] if intercept != at_one else []
    return kinks


def integrate_piecewise(
    point: Point, term: Term, integrand: Callable[[Decimal], Decimal], breakpoints: list[Decimal]
) -> Decimal:
    """Integrate between consecutive `breakpoints`. Errors name `term`."""

    def evaluate_integrand(t: Decimal) -> Decimal:
        try:
            return integrand(t)
        except decimal.Overflow:
            if abs(t) <= TAIL_START:
                raise
            return ZERO  # the tail test has passed

    precision = QUADRATURE_PRECISION - 5 * point.instance.is_perturbed
    with point.context.allow_extreme_values(getcontext().prec):
        for end in breakpoints:
            if end.is_infinite() and not _has_small_tail(integrand, TAIL_START.copy_sign(end)):
                raise DivergenceError(f"{quote_term(term)} can diverge")
        value, error = integrate_function(evaluate_integrand, breakpoints, precision)
    # At a large scale the nodes can miss a narrow peak altogether.
    may_miss_peak = point.instance.is_supplementary and abs(value) < MIN_SCALED_INTEGRAL
    if may_miss_peak or error > QUADRATURE_TOLERANCE * max(abs(value), ONE):
        raise UncheckableError(f"the quadrature for {quote_term(term)} does not converge")
    return value


def _has_small_tail(integrand: Callable[[Decimal], Decimal], t: Decimal) -> bool:
    """Whether the integrand falls faster than 1/t at `t`."""
    try:
        return 2 * abs(integrand(t)) <= abs(integrand(t / 2)) * Decimal("0.999")
    except decimal.Overflow:
        return False


def _evaluate_optimum(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    """Differences with a unit step give the gradient and Hessian of a quadratic exactly."""
    objective, variable = term.args
    if variable.kind != "real" or bound_degree(objective, frozenset([variable])) > 2:
        raise UncheckableError(
            f"{term.op} is evaluated only for a quadratic in a `real` variable, and "
            f"{quote_term(objective)} is not one: `solve` its first-order conditions instead"
        )

    def evaluate_at(entries: Numeric) -> Numeric:
        value = point.instance.reshape_entries(entries, variable)
        result = point.with_values({variable: value}).evaluate_term(objective, bindings)
        return result if term.op == "argmin" else -result

    basis = create_identity(point.instance.count_entries(variable))
    origin, axes = evaluate_at(basis[0] * 0), np.array([evaluate_at(u) for u in basis])
    pairs = np.array([[evaluate_at(u + v) for v in basis] for u in basis])
    hessian = pairs - axes[:, None] - axes[None, :] + origin
    if factor_cholesky(hessian) is None:
        raise DivergenceError(f"{quote_term(term)} does not exist: the objective is unbounded")
    gradient = axes - origin - hessian.diagonal() / 2
    inverse = invert_matrix(hessian, f"the Hessian of {quote_term(objective)}")
    return point.instance.reshape_entries(-inverse @ gradient, variable)


CALCULUS_RULES: dict[str, Rule] = {
    "D": _evaluate_derivative,
    "Integral": _evaluate_integral,
    "argmin": _evaluate_optimum,
    "argmax": _evaluate_optimum,
}
