"""Special functions and quadrature from mpmath, on Decimals at the current precision."""

from collections.abc import Callable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, getcontext
from functools import lru_cache
from itertools import pairwise
from typing import Any

lazy from mpmath import mp

MAX_QUADRATURE_DEGREE = 8
MAX_UNSCALED_INTEGRAL = 100
# Derivatives and the solver evaluate at many arguments that agree in their leading digits.
ANCHOR_CONTEXT = Context(prec=14, Emax=MAX_EMAX, Emin=MIN_EMIN)
MAX_ANCHORED_EXPONENT = 10**6
MAX_DECIMAL_EXP_PRECISION = 150  # above this, mpmath's exp is faster


def compute_exp(value: Decimal) -> Decimal:
    if abs(value) > MAX_ANCHORED_EXPONENT:
        return value.exp()
    if (precision := getcontext().prec) > MAX_DECIMAL_EXP_PRECISION:
        return call_mpmath("exp", value)
    anchor = ANCHOR_CONTEXT.plus(value)
    return _compute_cached_exp(anchor, precision) * (value - anchor).exp()


@lru_cache(maxsize=4096)
def _compute_cached_exp(value: Decimal, _precision: int) -> Decimal:
    return value.exp()


def compute_log(value: Decimal) -> Decimal:
    """Add the series for log(value/anchor) to the cached logarithm of the anchor."""
    anchor = ANCHOR_CONTEXT.plus(value)
    ratio = (value - anchor) / (value + anchor)
    powers = range(1, getcontext().prec // (ANCHOR_CONTEXT.prec - 1) + 3, 2)
    return call_mpmath("log", anchor) + 2 * sum(ratio**power / power for power in powers)


def call_mpmath(function_name: str, *arguments: Decimal) -> Decimal:
    return +_call_cached(function_name, arguments, getcontext().prec)


@lru_cache(maxsize=4096)
def _call_cached(function_name: str, arguments: tuple[Decimal, ...], precision: int) -> Decimal:
    with mp.workdps(precision + 5):
        return _convert_to_decimal(getattr(mp, function_name)(*map(_convert_to_mpf, arguments)))


def integrate_function(
    function: Callable[[Decimal], Decimal], breakpoints: Sequence[Decimal], precision: int
) -> tuple[Decimal, Decimal]:
    """Return the integral over the range of `breakpoints`, and an estimate of its error."""

    def integrate_interval(interval: tuple[Any, Any], scale: Decimal) -> list[Decimal]:
        results = mp.quad(
            lambda t: _convert_to_mpf(function(_convert_to_decimal(t)) / scale),
            interval,
            error=True,
            maxdegree=MAX_QUADRATURE_DEGREE,
        )
        return [scale * _convert_to_decimal(result) for result in results]

    total = error = Decimal(0)
    with mp.workdps(precision):
        for interval in pairwise(map(_convert_to_mpf, breakpoints)):
            value, estimate = integrate_interval(interval, Decimal(1))
            # mpmath's error estimate never exceeds 1, so it is valid only for moderate values.
            if abs(value) > MAX_UNSCALED_INTEGRAL:
                value, estimate = integrate_interval(interval, abs(value))
            total, error = total + value, error + estimate
    return total, error


def _convert_to_mpf(value: Decimal) -> Any:
    return mp.mpf(str(value) if value.is_finite() else float(value))


def _convert_to_decimal(value: Any) -> Decimal:
    return Decimal(mp.nstr(value, mp.dps + 3))
