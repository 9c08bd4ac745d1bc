"""Evaluation rules for arithmetic and for functions of a number."""

import random
from decimal import Decimal, getcontext

from regbook.derive.errors import PrecisionError, UncheckableError
from regbook.derive.numerics import linear_algebra
from regbook.derive.numerics.linear_algebra import ONE, ZERO, ZERO_TOLERANCE
from regbook.derive.numerics.point import COMPARATORS, IndexBindings, Point, Rule
from regbook.derive.numerics.sampling import Numeric, round_to_decimal
from regbook.derive.numerics.special_functions import call_mpmath, compute_exp, compute_log
from regbook.derive.semantics.builtin_functions import SCALAR_FUNCTIONS
from regbook.derive.semantics.properties import EXPONENTIAL_OPS, is_exponential
from regbook.derive.semantics.source_text import quote_term
from regbook.derive.semantics.terms import Term

MAX_SUMMAND = Decimal("1e50")
MAX_SPECIAL_ARGUMENT = Decimal("1e6")
ROUNDING_ERROR = Decimal("1e-60")
# The digits of the precision that an exponential may not use up in a sum.
RESERVED_DIGITS = 80
POSITIVITY_HINT = "declare its variables `positive` or `probability`, or cite an assumption"


def add_values(point: Point, term: Term, values: list[Numeric]) -> Numeric:
    # An error in a small summand would be lost in the rounding of a large one.
    is_unchecked = point.context.allows_extreme_values or point.instance.is_range_checked
    if term.is_scalar and not is_unchecked and max(map(abs, values)) >= MAX_SUMMAND:
        raise UncheckableError(f"a summand of {quote_term(term)} is too large: over 1e50")
    return sum(values[1:], values[0])


def _evaluate_sum(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    return add_values(point, term, [point.evaluate_term(arg, bindings) for arg in term.args])


def _evaluate_product(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    result, *factors = [point.evaluate_term(arg, bindings) for arg in term.args]
    for factor in factors:
        if isinstance(result, Decimal) or isinstance(factor, Decimal):
            result = result * factor
        else:
            point.context.count_operations(result.size * factor.shape[1] // 4)
            result = linear_algebra.multiply_values(result, factor)
    return linear_algebra.collapse_to_scalar(result) if term.is_scalar else result


def _evaluate_quotient(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    numerator, denominator = term.args
    return point.evaluate_term(numerator, bindings) / _evaluate_nonzero(
        point, denominator, bindings
    )


def _evaluate_nonzero(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    """Reject values below ZERO_TOLERANCE as rounded zeros, unless an exponential made them."""
    value = point.evaluate_term(term, bindings)
    is_tiny = isinstance(value, Decimal) and abs(value) < ZERO_TOLERANCE
    if is_tiny and term.ops.isdisjoint(EXPONENTIAL_OPS) and not point.context.allows_extreme_values:
        raise UncheckableError(
            f"it divides by zero or takes the log of zero: {quote_term(term)} can be 0"
        )
    return value


def _evaluate_power(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    base_term = term.args[0]
    exponent = point.evaluate_term(term.args[1], bindings)
    if exponent <= 0:
        base = _evaluate_nonzero(point, base_term, bindings)
    else:
        base = point.evaluate_term(base_term, bindings)
    if not isinstance(base, Decimal):
        point.context.count_operations(len(base) ** 3 // 4)
        return linear_algebra.raise_matrix_to_power(base, int(exponent), quote_term(base_term))
    if exponent == exponent.to_integral_value():
        result = base**exponent
    elif 2 * exponent == (2 * exponent).to_integral_value():
        result = _compute_checked_sqrt(base, base_term) ** (2 * exponent)
    else:
        result = compute_exp(_compute_checked_log(base, base_term) * exponent)
    is_checked = point.instance.is_range_checked and is_exponential(term)
    return check_range(point, result) if is_checked else result


def _compute_checked_sqrt(value: Decimal, argument: Term) -> Decimal:
    if value < 0:
        raise UncheckableError(
            f"sqrt argument {quote_term(argument)} can be negative ({POSITIVITY_HINT})"
        )
    return value.sqrt()


def _compute_checked_log(value: Decimal, argument: Term) -> Decimal:
    if value <= 0:
        raise UncheckableError(
            f"log argument {quote_term(argument)} need not be positive ({POSITIVITY_HINT})"
        )
    return compute_log(value)


def check_range(point: Point, value: Decimal) -> Decimal:
    """Return `value`, unless a sum with it would exhaust the precision."""
    if point.instance.is_range_checked and not point.context.allows_extreme_values:
        digit_count = abs(value.adjusted()) if value else 0
        if digit_count > getcontext().prec - RESERVED_DIGITS and not point.instance.is_perturbed:
            raise PrecisionError(digit_count)
    return value


def compute_normal_density(value: Decimal) -> Decimal:
    return compute_exp(-value * value / 2) / (2 * call_mpmath("pi")).sqrt()


def compute_normal_cdf(point: Point, value: Decimal) -> Decimal:
    # The range of the smaller tail decides how many digits 1 - Phi(x) loses.
    tail = check_range(point, call_mpmath("ncdf", -min(abs(value), MAX_SPECIAL_ARGUMENT)))
    return tail if value < 0 else 1 - tail


def _evaluate_function(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    (argument,) = term.args
    if term.op == "log":
        return _compute_checked_log(_evaluate_nonzero(point, argument, bindings), argument)
    value = point.evaluate_term(argument, bindings)
    match term.op:
        case "sqrt":
            return _compute_checked_sqrt(value, argument)
        case "exp":
            return check_range(point, compute_exp(value))
        case "phi":
            return check_range(point, compute_normal_density(value))
        case "Phi":
            return compute_normal_cdf(point, value)
        case "factorial":
            if not 0 <= value < MAX_SPECIAL_ARGUMENT:
                raise UncheckableError(
                    f"factorial argument {quote_term(argument)} is {value:.6g}, outside [0, 1e6)"
                )
            return check_range(point, call_mpmath("factorial", value))
        case "sign":
            is_zero = abs(value) < ROUNDING_ERROR and not point.context.allows_extreme_values
            return ZERO if is_zero else value.compare(ZERO)
    return abs(value)


def _evaluate_generic_function(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    """A declared `function` is a random sum of exponentials, whose derivatives are exact."""
    value = point.evaluate_term(term.args[0], bindings)
    rng = random.Random(f"{term.name} {point.instance.seed}")
    total = ZERO
    for _ in range(6):
        weight, rate = (round_to_decimal(rng.uniform(-1, 1)) for _ in range(2))
        total += weight * rate ** int(term.kind) * check_range(point, compute_exp(rate * value))
    return total


def _evaluate_extremum(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    values = [point.evaluate_term(arg, bindings) for arg in term.args]
    return max(values) if term.op == "max" else min(values)


def _evaluate_event(point: Point, term: Term, bindings: IndexBindings) -> Numeric:
    left, right = (point.evaluate_term(side, bindings) for side in term.args)
    difference = left - right if abs(left - right) > ROUNDING_ERROR else ZERO
    return ONE if COMPARATORS[term.name](difference, ZERO) else ZERO


SCALAR_RULES: dict[str, Rule] = {
    "number": lambda point, term, bindings: Decimal(term.name),
    "size": lambda point, term, bindings: Decimal(point.instance.sizes[term.name]),
    "index_value": lambda point, term, bindings: Decimal(bindings[term.args[0].name] + 1),
    "pi": lambda point, term, bindings: call_mpmath("pi"),
    "inf": lambda point, term, bindings: Decimal("Infinity"),
    "neg": lambda point, term, bindings: -point.evaluate_term(term.args[0], bindings),
    "add": _evaluate_sum,
    "mul": _evaluate_product,
    "div": _evaluate_quotient,
    "pow": _evaluate_power,
    "max": _evaluate_extremum,
    "min": _evaluate_extremum,
    "apply": _evaluate_generic_function,
    "event": _evaluate_event,
    **dict.fromkeys(SCALAR_FUNCTIONS, _evaluate_function),
}
