"""Standard errors, tests and intervals for least squares coefficients.

The estimates are b = Wy with W = (X'X)⁻¹X', so their covariance is W Var(y) W'. The types of
standard error differ only in how they estimate Var(y) from the residuals.
"""

from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from regbook.stats.coercion import Array
from regbook.stats.least_squares import LeastSquares

CovarianceType = Literal["classical", "HC0", "HC1", "HC2", "HC3"]
type GroupLabels = pd.Series[Any]


def estimate_row_variances(solver: LeastSquares, e: Array, errors: CovarianceType) -> Array:
    """Estimate each row's error variance from its residual, for robust standard errors."""
    if errors == "HC0":
        return e**2
    if errors == "HC1":
        return e**2 * (solver.n / (solver.n - solver.p))
    if errors not in ("HC2", "HC3"):
        raise ValueError(
            f"errors must be 'classical', 'HC0', 'HC1', 'HC2' or 'HC3', got {errors!r}"
        )
    if np.any(solver.leverage == 1):
        raise ValueError(
            f"errors={errors!r} is undefined: the row at position {solver.leverage.argmax()} has "
            "leverage 1"
        )
    return e**2 / (1 - solver.leverage) ** (1 if errors == "HC2" else 2)


def compute_clustered_covariance(solver: LeastSquares, e: Array, groups: GroupLabels) -> Array:
    """Cluster-robust covariance: sum the scores within each group before the outer product."""
    if groups.isna().any():
        raise ValueError(
            f"cluster column {groups.name!r} is missing in row {groups.isna().idxmax()}"
        )
    totals = pd.DataFrame((solver.weights * e).T).groupby(pd.factorize(groups)[0]).sum().to_numpy()
    g, n, p = len(totals), solver.n, solver.p
    if g < 2:
        raise ValueError(
            f"cluster column {groups.name!r} must have at least 2 distinct values, got {g}"
        )
    return np.asarray(g / (g - 1) * (n - 1) / (n - p) * totals.T @ totals)


def compute_t_quantile(level: float, df: int) -> float:
    """Return the t critical value of a two-sided interval with confidence `level`."""
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95, got {level}")
    return float(special.stdtrit(df, (1 + level) / 2))


def build_coefficient_table(
    terms: Any, b: Array, se: Array, df: int, level: float
) -> dict[str, Any]:
    t = divide_silently(b, se)
    margin = compute_t_quantile(level, df) * se
    return {
        "term": terms,
        "estimate": b,
        "std_error": se,
        "statistic": t,
        "p_value": 2 * special.stdtr(df, -np.abs(t)),
        "conf_low": b - margin,
        "conf_high": b + margin,
    }


def compute_f_test(explained: float, df: int, rss: float, df_residual: int) -> dict[str, float]:
    """Test the sum of squares `explained` by `df` columns against `rss`."""
    f = float(divide_silently(explained * df_residual, rss * df)) if df else np.nan
    return {"statistic": f, "p_value": float(special.fdtrc(df, df_residual, f))}


def divide_silently(numerator: Any, denominator: Any) -> Any:
    """Divide without a warning, since an exact fit gives a zero `denominator`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(numerator, denominator)
