"""Iterative refinement of a least squares solution (Björck's method).

Compute the residuals of the equations Xb + e = y and X'e = 0, solve for a correction, and repeat.
The residuals suffer from cancellation, so they are computed in double-double precision: each sum
and product is represented by its rounded value and its rounding error.
"""

from collections.abc import Callable

import numpy as np

from regbook.stats.coercion import Array

ArrayPair = tuple[Array, Array]
MAX_ITERATIONS = 4


def refine_solution(
    X: Array, y: Array, b: Array, e: Array, solve: Callable[[Array, Array], ArrayPair]
) -> ArrayPair:
    for _ in range(MAX_ITERATIONS):
        residual, residual_error = _two_sum(y, -e)
        for column, coefficient in zip(X.T, b, strict=True):
            product, product_error = _two_product(column, -coefficient)
            residual, sum_error = _two_sum(residual, product)
            residual_error += product_error + sum_error
        b_step, e_step = solve(
            residual + residual_error,
            -np.array([_compute_accurate_dot(column, e) for column in X.T]),
        )
        b, e = b + b_step, e + e_step
        if np.all(np.abs(b_step) <= 1e-12 * np.abs(b)):
            break
    return b, e


def _two_sum(a: Array, b: Array) -> ArrayPair:
    total = a + b
    b_virtual = total - a
    return total, (a - (total - b_virtual)) + (b - b_virtual)


def _split_mantissa(a: Array) -> ArrayPair:
    """Split `a` into two 26-bit summands, whose products are exact (Veltkamp's method)."""
    scaled = (2.0**27 + 1) * a
    high = scaled - (scaled - a)
    return high, a - high


def _two_product(a: Array, b: Array) -> ArrayPair:
    product = a * b
    (a1, a2), (b1, b2) = _split_mantissa(a), _split_mantissa(b)
    return product, a2 * b2 - (((product - a1 * b1) - a2 * b1) - a1 * b2)


def _compute_accurate_dot(a: Array, b: Array) -> float:
    products, errors = _two_product(a, b)
    # Rounded to the ulp of a bound on all their partial sums, the products add exactly.
    upper_bound = np.ldexp(1.0, np.frexp(np.abs(products).sum())[1] + 1)
    high_parts = (upper_bound + products) - upper_bound
    return float(high_parts.sum() + ((products - high_parts).sum() + errors.sum()))
