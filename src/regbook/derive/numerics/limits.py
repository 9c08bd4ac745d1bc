"""Evaluation rules for limits and orders of approximation.

Both evaluate very close to the target at a high precision. Extrapolation, as in mpmath's `limit`,
assigns finite values to divergent sequences, which would let a false step pass.
"""

import decimal
from decimal import Decimal

from regbook.derive.errors import DivergenceError, UncheckableError
from regbook.derive.numerics.linear_algebra import ONE, ZERO
from regbook.derive.numerics.point import IndexBindings, Point, Rule
from regbook.derive.numerics.sampling import Numeric
from regbook.derive.semantics.sizes import collect_size_names
from regbook.derive.semantics.source_text import quote_term
from regbook.derive.semantics.terms import Term, collect_subterms, intern_term, substitute_terms

PRECISION = 500
LIMIT_EXPONENTS = (90, 120)
LIMIT_TOLERANCE = Decimal("1e-20")
# Close enough to show the growth, and far enough for derivatives of 40 digits.
REMAINDER_EXPONENTS = (12, 16)
MAX_REMAINDER_GROWTH = Decimal("1.01")
NEGLIGIBLE_REMAINDER = Decimal("1e-20")


def _evaluate_limit(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    try:
        far, near = _evaluate_near_target(point, term, bindings, LIMIT_EXPONENTS)
    except decimal.Overflow as error:
        raise DivergenceError(f"{quote_term(term)} can be too large to evaluate") from error
    if max(map(abs, near)) <= LIMIT_TOLERANCE * min(max(map(abs, far)) * 10**15, ONE):
        return ZERO
    if max(far + near) - min(far + near) > LIMIT_TOLERANCE * abs(near[0]):
        raise DivergenceError(f"{quote_term(term)} need not converge to a finite value")
    return +near[0]


def _evaluate_remainder(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    """Return 0 if the ratio of the remainder to its order stays bounded, and else 1."""
    far, near = _evaluate_near_target(point, term, bindings, REMAINDER_EXPONENTS)
    bound = MAX_REMAINDER_GROWTH * max(map(abs, far)) + NEGLIGIBLE_REMAINDER
    return ZERO if max(map(abs, near)) <= bound else ONE


def _evaluate_near_target(
    point: Point, term: Term, bindings: IndexBindings, exponents: tuple[int, int]
) -> list[list[Decimal]]:
    """For each exponent, return the values of the body on every side of the target."""
    body, variable, target_term = term.args
    if variable.op == "size":
        body, variable = _replace_size(body, variable)
    with point.context.allow_extreme_values(PRECISION):
        point = point.copy_without_cache()
        target = point.evaluate_term(target_term, bindings)
        return [
            [
                point.with_values({variable: argument}).evaluate_term(body, bindings)
                for argument in _choose_arguments(variable, target, exponent)
            ]
            for exponent in exponents
        ]


def _choose_arguments(variable: Term, target: Decimal, exponent: int) -> list[Decimal]:
    distance = Decimal(10) ** exponent
    if target.is_infinite():
        # An even and an odd integer expose an alternating sequence.
        arguments = [distance.copy_sign(target), (distance + 1).copy_sign(target)]
    else:
        arguments = [target + 1 / distance, target - 1 / distance]
    if variable.kind != "real":
        arguments = [a for a in arguments if a > 0 and (variable.kind == "positive" or a < 1)]
    if not arguments:
        raise UncheckableError(f"the {variable.kind} `{variable.name}` cannot tend to {target:.6g}")
    return arguments


def _replace_size(body: Term, size: Term) -> tuple[Term, Term]:
    """Return `body` with `size` replaced by a positive variable, and that variable."""
    variable = intern_term("symbol", name=size.name, kind="positive")
    result = substitute_terms(body, {size: variable})
    if size.name in collect_size_names(collect_subterms(result)):
        raise UncheckableError(
            f"a limit in {size.name} needs a closed form, but {quote_term(body)} "
            f"contains a sum or a vector of length {size.name}"
        )
    return result, variable


LIMIT_RULES: dict[str, Rule] = {"lim": _evaluate_limit, "remainder": _evaluate_remainder}
