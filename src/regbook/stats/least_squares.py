"""Least squares by the factorisation X = QR, where Q'Q = I and R is upper triangular.

The normal equations X'X b = X'y become R b = Q'y, which loses half as many digits to rounding.
"""

from functools import cached_property
from typing import Literal

import numpy as np
from scipy import linalg

from regbook.stats import refinement
from regbook.stats.coercion import Array, validate_magnitude
from regbook.stats.design import Design

# The condition number bounds the factor by which X amplifies rounding error.
MAX_CONDITION_NUMBER = 1e11
REFINEMENT_CONDITION_NUMBER = 1e4
ALWAYS_REFINE_SIZE = 5_000  # Up to this many entries in X, refinement is cheap.
ROUNDING_TOLERANCE = 1e-14  # relative to the norm of the response


class LeastSquares:
    """The QR factorisation of X, and the quantities that do not depend on the response."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self.n, self.p = len(design.y), len(design.names)
        if self.n <= self.p:
            raise ValueError(
                f"too few rows: {self.p} coefficients and the error variance need at least "
                f"{self.p + 1} complete rows, and there are {self.n}"
            )
        # Q is stored as p Householder reflectors, never as an n-by-n matrix.
        self._reflectors, self._tau, _, _ = linalg.lapack.dgeqrf(
            design.build_matrix(), overwrite_a=True
        )
        self.R: Array = np.triu(self._reflectors[: self.p])
        self.condition_number = _compute_condition_number(self.R, design.names)

    def fit(self, y: Array) -> tuple[Array, Array]:
        """Like `solve`, but zero the residuals of an exact fit, which are rounding error."""
        b, e = self.solve(y)
        is_exact = _compute_column_norms(e) <= ROUNDING_TOLERANCE * _compute_column_norms(y)
        if is_exact.any():
            return np.where(is_exact, self.zero_negligible_coefficients(b, y), b), np.where(
                is_exact, 0.0, e
            )
        return b, e

    def solve(self, y: Array) -> tuple[Array, Array]:
        """The coefficients b and residuals e, for one response or a matrix with one per column."""
        b, e = self._solve_augmented(y, 0)
        if y.ndim == 1 and (
            self.condition_number > REFINEMENT_CONDITION_NUMBER
            or self.n * self.p <= ALWAYS_REFINE_SIZE
        ):
            return refinement.refine_solution(
                self._design.build_matrix(), y, b, e, self._solve_augmented
            )
        return b, e

    def zero_negligible_coefficients(self, b: Array, y: Array) -> Array:
        """Zero each coefficient in `b` whose contribution to `y` is within rounding error."""
        contributions = (np.abs(b.T) * _compute_column_norms(self.R)).T
        return np.where(contributions > ROUNDING_TOLERANCE * _compute_column_norms(y), b, 0.0)

    def find_column_outside_span(self, other: LeastSquares) -> int | None:
        """Return the index of the first column of `other` that X does not span, or None."""
        # Q spans the same space as the columns, but is insensitive to large column means.
        _, residuals = self.solve(other.Q)
        tolerance = 1e-13 * max(self.condition_number, other.condition_number, 1e4)
        is_outside = np.linalg.norm(residuals, axis=0) > tolerance
        return int(is_outside.argmax()) if is_outside.any() else None

    def _solve_augmented(self, y: Array, c: Array | float) -> tuple[Array, Array]:
        """Solve Xb + e = y and X'e = c together. Least squares is the case c = 0."""
        transformed = self._apply_q(y, "T")
        range_component = np.dot(self.R_inverse.T, c) if np.ndim(c) else 0.0
        b = linalg.solve_triangular(self.R, transformed[: self.p] - range_component)
        transformed[: self.p] = range_component
        return b, self._apply_q(transformed, "N")

    def _apply_q(self, y: Array, transpose: Literal["T", "N"]) -> Array:
        columns = y.reshape(self.n, -1)
        workspace_size = columns.shape[1]
        transformed, _, _ = linalg.lapack.dormqr(
            "L", transpose, self._reflectors, self._tau, columns, workspace_size
        )
        return np.reshape(transformed, y.shape)

    @cached_property
    def Q(self) -> Array:
        return np.asarray(linalg.lapack.dorgqr(self._reflectors, self._tau)[0])

    @cached_property
    def R_inverse(self) -> Array:
        return np.asarray(linalg.lapack.dtrtri(self.R)[0])

    @cached_property
    def XtX_inverse(self) -> Array:
        return np.asarray(self.R_inverse @ self.R_inverse.T)

    @cached_property
    def weights(self) -> Array:
        """(X'X)⁻¹X', whose rows are the weights that each coefficient gives to the responses."""
        return np.asarray(self.R_inverse @ self.Q.T)

    @cached_property
    def leverage(self) -> Array:
        """The diagonal of the hat matrix X(X'X)⁻¹X' = QQ'."""
        h = np.sum(self.Q**2, axis=1)
        return np.where(h > 1 - 1e-12, 1.0, h)

    def compute_leverage(self, X: Array) -> Array:
        """x'(X'X)⁻¹x for each new row x."""
        return np.asarray(np.sum((X @ self.R_inverse) ** 2, axis=1))


def _compute_column_norms(columns: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("i...,i...->...", columns, columns)))


def _compute_condition_number(R: Array, names: list[str]) -> float:
    """Return the condition number of X with unit-norm columns; raise if they are collinear."""
    norms = np.asarray(np.hypot.reduce(np.abs(R), axis=0))
    for name, norm in zip(names, norms, strict=True):
        if norm == 0:
            raise ValueError(f"dependent columns: {name} is zero in every row used")
        validate_magnitude(name, norm)
    R = R / norms
    condition_number = float(np.linalg.cond(R))
    if condition_number < MAX_CONDITION_NUMBER:
        return condition_number
    j = next(
        j for j in range(1, len(R)) if np.linalg.cond(R[: j + 1, : j + 1]) >= MAX_CONDITION_NUMBER
    )
    weights = np.abs(linalg.solve_triangular(R[:j, :j], R[:j, j]))
    collinear_names = [
        name for name, weight in zip(names, weights, strict=False) if weight > 1e-6 * weights.max()
    ]
    if len(collinear_names) > 6:
        collinear_names[4:-1] = ["…"]
    raise ValueError(
        f"dependent columns: to within rounding, {names[j]} is a linear combination of "
        f"{', '.join(collinear_names)}. Remove a term or, for high powers, write poly(x, degree)"
    )
