"""Linear algebra on matrices of Decimals."""

from decimal import Decimal

import numpy as np

from regbook.derive.errors import UncheckableError
from regbook.derive.numerics.sampling import Numeric

ZERO, ONE = Decimal(0), Decimal(1)
ZERO_TOLERANCE = Decimal("1e-30")


def multiply_values(left: Numeric, right: Numeric) -> Numeric:
    if isinstance(left, Decimal) or isinstance(right, Decimal):
        return left * right
    return collapse_to_scalar(left @ right)


def collapse_to_scalar(value: Numeric) -> Numeric:
    return value if isinstance(value, Decimal) or value.size != 1 else value[0, 0]


def transpose_value(value: Numeric) -> Numeric:
    return value if isinstance(value, Decimal) else value.T


def create_identity(size: int) -> Numeric:
    return np.identity(size, dtype=object) * ONE


def raise_matrix_to_power(matrix: Numeric, exponent: int, description: str) -> Numeric:
    factor = invert_matrix(matrix, description) if exponent < 0 else matrix
    return np.linalg.matrix_power(factor, abs(exponent)) * ONE


def invert_matrix(matrix: Numeric, description: str) -> Numeric:
    inverse = _run_gauss_jordan(matrix, max(abs(matrix).max(), ONE) * ZERO_TOLERANCE)[1]
    if inverse is None:
        size = len(matrix)
        raise UncheckableError(f"it inverts {description}, a singular {size} by {size} matrix")
    return inverse


def compute_determinant(matrix: Numeric) -> Decimal:
    return _run_gauss_jordan(np.atleast_2d(matrix), ZERO)[0]


def factor_cholesky(matrix: Numeric) -> Numeric | None:
    """Return L with L L' = `matrix`, or None unless it is symmetric positive semidefinite."""
    tolerance = abs(matrix).max() * ZERO_TOLERANCE**2
    remainder, factor = matrix.copy(), np.full(matrix.shape, ZERO)
    for k in range(len(matrix)):
        if remainder[k, k] > tolerance:
            factor[:, k] = remainder[:, k] / remainder[k, k].sqrt()
            remainder -= np.outer(factor[:, k], factor[:, k])
    return factor if abs(remainder).max() <= tolerance else None


def _run_gauss_jordan(matrix: Numeric, pivot_tolerance: Decimal) -> tuple[Decimal, Numeric]:
    """Return the determinant and the inverse, which is None if `matrix` is singular."""
    size = len(matrix)
    rows = np.hstack([matrix, create_identity(size)])
    determinant = ONE
    for k in range(size):
        pivot_index = k + int(abs(rows[k:, k]).argmax())
        if pivot_index != k:
            rows[[k, pivot_index]] = rows[[pivot_index, k]]
            determinant = -determinant
        if abs(pivot := rows[k, k]) <= pivot_tolerance:
            return ZERO, None
        determinant *= pivot
        row = rows[k] / pivot
        rows -= np.outer(rows[:, k], row)
        rows[k] = row
    return determinant, rows[:, size:]
