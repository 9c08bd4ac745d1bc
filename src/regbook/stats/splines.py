"""The cubic smoothing spline: the curve f that minimises Σ(y − f(x))² + λ∫f″².

Write f as a sum of B-splines with coefficients c. The two terms become |y − Bc|² and λ|Dc|².
One change of basis makes both of them plain sums of squares. Each component of y is then
multiplied by a shrinkage factor, and the factors sum to the degrees of freedom.
"""

import numpy as np
from scipy import interpolate, linalg, optimize

from regbook.stats.coercion import Array

MAX_KNOTS = 1000
MAX_BASIS_ENTRIES = 10**7  # in B
DEFAULT_KNOTS = 250


class Spline:
    def __init__(self, x: Array, y: Array, df: float | None, knots: int | None) -> None:
        self._x_min, self._x_range = x.min(), np.ptp(x)
        # Values of x that differ only by rounding count as one, and pool their responses.
        u = self._scale_to_unit_interval(x)
        tolerance = 1e-6 * (np.ptp(np.quantile(u, [0.25, 0.75])) or 1)
        _, group, counts = np.unique(
            np.round(u / tolerance), return_inverse=True, return_counts=True
        )
        if len(counts) < 4:
            raise ValueError(
                "too few rows: a spline requires at least 4 distinct predictor values, got "
                f"{len(counts)}"
            )
        sites, means = np.bincount(group, u) / counts, np.bincount(group, y) / counts
        breaks = _select_knots(sites, knots)
        t = np.pad(breaks, 3, mode="edge")
        basis = interpolate.BSpline(t, np.eye(len(breaks) + 2), 3)

        B = np.sqrt(counts)[:, None] * basis(sites)
        D = (
            _build_penalty_matrix(basis, breaks) * np.sqrt(len(x)) * 1e-3
        )  # scaled to be comparable with B
        Q, R = linalg.qr(np.vstack([B, D]), mode="economic")
        U, singular_values, Vt = linalg.svd(Q[: len(B)], full_matrices=False)
        roughness = np.sum((Q[len(B) :] @ Vt.T) ** 2, axis=0) / singular_values**2
        roughness[:2] = 0  # Linear functions are not penalised.

        target = np.sqrt(counts) * (means - y.mean())
        z = U.T @ target
        unpenalized_rss = np.sum((y - means[group]) ** 2) + np.sum((target - U @ z) ** 2)
        if df is None:
            shrinkage = _choose_shrinkage_by_gcv(roughness, z, unpenalized_rss, len(x))
        else:
            shrinkage = _choose_shrinkage_by_df(roughness, df)
        self.df = float(shrinkage.sum())
        c = y.mean() + linalg.solve_triangular(R, Vt.T @ (shrinkage * z / singular_values))
        self._curve, self._boundary_knots = interpolate.BSpline(t, c, 3), breaks[[0, -1]]

    def __call__(self, x: Array) -> Array:
        """Evaluate the spline at `x`, extrapolating linearly outside the boundary knots."""
        u = self._scale_to_unit_interval(x)
        clipped = np.clip(u, *self._boundary_knots)
        return np.asarray(self._curve(clipped) + self._curve(clipped, 1) * (u - clipped))

    def _scale_to_unit_interval(self, x: Array) -> Array:
        return np.asarray((x - self._x_min) / self._x_range)


def _select_knots(sites: Array, knot_count: int | None) -> Array:
    """Select `knot_count` knots at evenly spaced ranks of the sorted `sites`, as R does."""
    knot_count = min(len(sites), DEFAULT_KNOTS) if knot_count is None else knot_count
    maximum = min(len(sites), MAX_KNOTS, MAX_BASIS_ENTRIES // len(sites))
    if knot_count not in range(2, maximum + 1):
        raise ValueError(
            f"knots must be from 2 to {maximum} for {len(sites)} distinct values, got {knot_count}"
        )
    return sites[np.arange(int(knot_count)) * (len(sites) - 1) // (int(knot_count) - 1)]


def _build_penalty_matrix(basis: interpolate.BSpline[np.float64], breaks: Array) -> Array:
    """D. Between knots f″² is a quadratic, which two Gauss points integrate exactly."""
    half_widths = np.diff(breaks) / 2
    points = [breaks[:-1] + half_widths * (1 + side / np.sqrt(3)) for side in (-1, 1)]
    return np.vstack([np.sqrt(half_widths)[:, None] * basis(point, 2) for point in points])


def _compute_shrinkage(roughness: Array, log_penalty: float) -> Array:
    return np.asarray(1 / (1 + np.exp(log_penalty) * roughness))


def _choose_shrinkage_by_df(roughness: Array, df: float) -> Array:
    maximum = len(roughness)
    if df in (maximum, np.inf):
        return np.ones(maximum)
    if not 2 <= df < maximum:
        raise ValueError(
            f"df must be from 2 to {maximum} with these values and knots, got {df}; df=math.inf "
            "selects the maximum"
        )
    if df == 2:
        return np.where(np.arange(maximum) < 2, 1.0, 0.0)
    root = optimize.brentq(lambda point: _compute_shrinkage(roughness, point).sum() - df, -200, 200)
    return _compute_shrinkage(roughness, root)


def _choose_shrinkage_by_gcv(roughness: Array, z: Array, unpenalized_rss: float, n: int) -> Array:
    """Minimise RSS / (n − df)², the generalised cross-validation score."""

    def compute_score_and_slope(log_penalty: float) -> tuple[float, float]:
        shrinkage = _compute_shrinkage(roughness, log_penalty)
        complement = np.exp(log_penalty) * roughness * shrinkage
        rss, df_residual = (
            unpenalized_rss + np.sum((complement * z) ** 2),
            n - len(z) + complement.sum(),
        )
        slope = df_residual * np.sum(shrinkage * (complement * z) ** 2) - rss * np.sum(
            shrinkage * complement
        )
        return rss / df_residual**2, slope

    if unpenalized_rss + np.sum(z[2:] ** 2) <= 1e-20 * np.sum(z**2):  # The points lie on a line.
        return _choose_shrinkage_by_df(roughness, 2)
    # The score may have several local minima, with spurious ones near df = n, where it is 0/0.
    log_roughness = np.log(roughness[2:])
    grid = np.arange(np.floor(-log_roughness.max()) - 10, np.ceil(-log_roughness.min()) + 20, 0.25)
    grid = grid[[_compute_shrinkage(roughness, point).sum() <= 0.9 * n for point in grid]]
    best = min(grid, key=lambda point: compute_score_and_slope(point)[0])
    low, high = best - 0.25, best + 0.25
    if compute_score_and_slope(low)[1] < 0 < compute_score_and_slope(high)[1]:
        best = optimize.brentq(lambda point: compute_score_and_slope(point)[1], low, high)
    return _compute_shrinkage(roughness, best)
