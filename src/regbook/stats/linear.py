"""The linear model: `lm`, and its result `Fit`."""

from typing import Any, Literal, override

import numpy as np
import pandas as pd

from regbook.stats import inference
from regbook.stats.coercion import Array, FloatSeries
from regbook.stats.design import Design
from regbook.stats.formatting import Equation, FitSummary
from regbook.stats.inference import CovarianceType, divide_silently
from regbook.stats.least_squares import LeastSquares
from regbook.stats.model import Model


def lm(formula: str, data: pd.DataFrame) -> Fit:
    """Fit a linear model by least squares.

    The formula is written as in R: `y ~ x + z`, `y ~ 0 + x` for no intercept, `y ~ x * group`
    for an interaction, `log(y) ~ x + I(x^2)`, `y ~ poly(x, 5)`, `y ~ factor(code)`, and `y ~ .`
    for every other column. Rows with a missing value are dropped and counted.

    >>> import regbook as rb
    >>> rb.lm("vote ~ growth", rb.load("hibbs"))
    Least squares fit of vote ~ growth
    term       estimate  std_error  statistic  p_value
    Intercept     46.25      1.622      28.51   <0.001
    growth        3.061     0.6963       4.40   <0.001
    16 rows. R-squared 0.580.
    Residual standard deviation 3.763 on 14 degrees of freedom.
    """
    return Fit(formula, Design(formula, data))


class Fit(Model):
    """A linear model fitted by `lm`.

    - By coefficient: `coef` and `std_error`.
    - By row: `y`, `fitted`, `resid`, `hat`, `std_resid`, `cooks_d`, `loo_resid`, the design
      matrix `X` and the `data` used.
    - Scalars: `rss`, `tss`, `r_squared`, `adj_r_squared`, `sigma`, `log_lik`, `n_obs`,
      `n_dropped` and `df_residual`.

    Without an intercept, `tss` and R² measure variation about zero instead of the mean, as in R.
    That R² cannot be compared with the usual one.

    >>> import regbook as rb
    >>> fit = rb.lm("dist ~ speed", rb.load("cars"))
    >>> print(f"{fit.coef['speed']:.3f} {fit.sigma:.2f} {fit.r_squared:.3f}")
    3.932 15.38 0.651
    """

    def __init__(self, formula: str, design: Design) -> None:
        self._solver = LeastSquares(design)
        y, n, p = design.y, self._solver.n, self._solver.p
        b, e = self._solver.fit(y)
        super().__init__(formula, design, e)

        self.has_intercept = design.formula.has_intercept
        self.df_residual = n - p
        self.tss = float(np.sum((y - y.mean() if self.has_intercept else y) ** 2))
        self.sigma = float(np.sqrt(self.rss / (n - p)))
        has_variation = np.ptp(y) > 0 if self.has_intercept else y.any()
        explained = max(self.tss - self.rss, 0.0) if p > self.has_intercept else 0.0
        self.r_squared = explained / self.tss if has_variation else np.nan
        self.adj_r_squared = 1 - (1 - self.r_squared) * (n - self.has_intercept) / (n - p)
        self.log_lik = (
            float(-n / 2 * (np.log(2 * np.pi * self.rss / n) + 1)) if self.rss else np.inf
        )

        self._b = b
        self.coef = pd.Series(b, index=design.names, name="estimate")
        se = self.sigma * np.sqrt(np.diag(self._solver.XtX_inverse))
        self.std_error = pd.Series(se, index=self.coef.index, name="std_error")

    @property
    def X(self) -> pd.DataFrame:
        """The design matrix: a row for each row used and a column for each coefficient.

        >>> import regbook as rb
        >>> list(rb.lm("hwy ~ displ + drv", rb.load("mpg")).X.columns)
        ['Intercept', 'displ', 'drv[f]', 'drv[r]']
        """
        return pd.DataFrame(
            self._design.build_matrix(), index=self.data.index, columns=self.coef.index
        )

    @property
    def hat(self) -> FloatSeries:
        """The leverage h of each row: the weight of its own response in its fitted value.

        >>> import regbook as rb
        >>> print(rb.lm("dist ~ speed", rb.load("cars")).hat.sum().round(6))
        2.0
        """
        return self._create_row_series(self._solver.leverage, "hat")

    @property
    def std_resid(self) -> FloatSeries:
        """Each residual divided by its own estimated standard deviation, σ̂√(1 − h).

        >>> import regbook as rb
        >>> print(rb.lm("vote ~ growth", rb.load("hibbs")).std_resid[0].round(3))
        -2.479
        """
        return self._create_row_series(
            divide_silently(self._e, self.sigma * np.sqrt(self._one_minus_leverage)), "std_resid"
        )

    @property
    def cooks_d(self) -> FloatSeries:
        """Cook's distance: the scaled change in the fitted values when each row is omitted.

        >>> import regbook as rb
        >>> print(rb.lm("vote ~ growth", rb.load("hibbs")).cooks_d[0].round(3))
        0.235
        """
        r, h = self.std_resid.to_numpy(), self._solver.leverage
        return self._create_row_series(
            np.asarray(r**2 / self._solver.p * h / self._one_minus_leverage), "cooks_d"
        )

    @property
    def loo_resid(self) -> FloatSeries:
        """The leave-one-out residual: each row's error when predicted from the others, e / (1 − h).

        >>> import regbook as rb
        >>> errors = rb.lm("dist ~ speed", rb.load("cars")).loo_resid
        >>> print(f"{(errors**2).mean() ** 0.5:.2f}")
        15.70
        """
        return self._create_row_series(self._e / self._one_minus_leverage, "loo_resid")

    @property
    def _one_minus_leverage(self) -> Array:
        """1 − h, or NaN where h = 1, since such a row cannot be predicted from the others."""
        h = self._solver.leverage
        return np.where(h < 1, 1 - h, np.nan)

    def covariance(
        self, errors: CovarianceType | None = None, cluster: str | None = None
    ) -> pd.DataFrame:
        """The estimated covariance matrix of the coefficients, with the options of `tidy`.

        >>> import regbook as rb
        >>> rb.lm("vote ~ growth", rb.load("hibbs")).covariance().round(2)
                   Intercept  growth
        Intercept       2.63   -0.92
        growth         -0.92    0.48
        """
        V = self._compute_covariance(errors, cluster)
        return pd.DataFrame(V, index=self.coef.index, columns=self.coef.index)

    def _compute_covariance(self, errors: CovarianceType | None, cluster: str | None) -> Array:
        solver = self._solver
        if cluster is not None:
            if errors not in (None, "HC1"):
                raise ValueError(
                    f"errors must be 'HC1' or None when cluster is set, got {errors!r}"
                )
            if not isinstance(cluster, str) or list(self.data.columns).count(cluster) != 1:
                raise ValueError(
                    "cluster must be the name of one column of the data, got "
                    f"{cluster if isinstance(cluster, str) else type(cluster)!r}"
                )
            return inference.compute_clustered_covariance(solver, self._e, self.data[cluster])
        if errors is None or errors == "classical":
            return self.sigma**2 * solver.XtX_inverse
        W = solver.weights
        return np.asarray((W * inference.estimate_row_variances(solver, self._e, errors)) @ W.T)

    def tidy(
        self, errors: CovarianceType | None = None, cluster: str | None = None, level: float = 0.95
    ) -> pd.DataFrame:
        """A row for each coefficient, with its standard error, t test and confidence interval.

        The classical standard errors assume independent errors of equal variance. `errors="HC1"`
        or `"HC3"` (also `"HC0"` and `"HC2"`) allows unequal variances. `cluster="firm"` also
        allows correlation among rows that share a value of that column; its tests have one
        degree of freedom fewer than there are clusters.

        >>> import regbook as rb
        >>> rb.lm("vote ~ growth", rb.load("hibbs")).tidy().round(2)
                term  estimate  std_error  statistic  p_value  conf_low  conf_high
        0  Intercept     46.25       1.62      28.51      0.0     42.77      49.73
        1     growth      3.06       0.70       4.40      0.0      1.57       4.55
        """
        se = np.sqrt(np.diag(self._compute_covariance(errors, cluster)))
        df = self.df_residual if cluster is None else self.data[cluster].nunique() - 1
        return pd.DataFrame(
            inference.build_coefficient_table(self.coef.index, self._b, se, df, level)
        )

    def glance(self) -> pd.DataFrame:
        """A one-row summary of the fit. Its `statistic` is the F test that every slope is zero.

        >>> import regbook as rb
        >>> fit = rb.lm("Ozone ~ Temp", rb.load("airquality"))
        >>> fit.glance()[["r_squared", "sigma", "n_obs", "n_dropped"]].round(2)
           r_squared  sigma  n_obs  n_dropped
        0       0.49  23.71    116         37
        """
        p = self._solver.p
        explained = self.r_squared * self.tss
        row = {
            "r_squared": self.r_squared,
            "adj_r_squared": self.adj_r_squared,
            "sigma": self.sigma,
            **inference.compute_f_test(
                explained, p - self.has_intercept, self.rss, self.df_residual
            ),
            "log_lik": self.log_lik,
            "aic": -2 * self.log_lik + 2 * (p + 1),  # σ² counts as a parameter, as in R
            "bic": -2 * self.log_lik + np.log(self.n_obs) * (p + 1),
            "df_residual": self.df_residual,
            "n_obs": self.n_obs,
            "n_dropped": self.n_dropped,
        }
        return pd.DataFrame([row])

    def augment(self) -> pd.DataFrame:
        """The rows used, under their original index, with fitted values and diagnostics.

        The new columns are `fitted`, `resid`, `hat`, `sigma` (σ̂ with that row left out),
        `cooks_d` and `std_resid`.

        >>> import regbook as rb
        >>> rb.lm("dist ~ speed", rb.load("cars")).augment().head(2).round(2)
           speed  dist  fitted  resid   hat  sigma  cooks_d  std_resid
        0      4     2   -1.85   3.85  0.11  15.53     0.00       0.27
        1      4    10   -1.85  11.85  0.11  15.43     0.04       0.82
        """
        loo_rss = np.maximum(self.rss - np.nan_to_num(self._e**2 / self._one_minus_leverage), 0)
        sigma = self._create_row_series(
            np.sqrt(loo_rss / (self.df_residual - 1 or np.nan)), "sigma"
        )
        new_columns = [self.fitted, self.resid, self.hat, sigma, self.cooks_d, self.std_resid]
        if conflicts := [
            str(column.name) for column in new_columns if column.name in self.data.columns
        ]:
            raise ValueError(
                f"augment would overwrite the columns {conflicts} of data; rename them"
            )
        return self.data.assign(**{str(column.name): column.to_numpy() for column in new_columns})

    @override
    def predict(
        self,
        new: pd.DataFrame | dict[str, Any] | None = None,
        interval: Literal["confidence", "prediction"] | None = None,
        level: float = 0.95,
    ) -> Any:
        """The fitted mean at each row of `new`, or NaN where a predictor is missing.

        With an `interval` the result is a table of `fit`, `lower` and `upper`. A `"confidence"`
        interval is for the mean response, and a `"prediction"` interval for one new response.

        >>> import regbook as rb
        >>> fit = rb.lm("vote ~ growth", rb.load("hibbs"))
        >>> fit.predict({"growth": [2.0]}, interval="prediction").round(1)
            fit  lower  upper
        0  52.4   44.0   60.7
        """
        X, index = self._design.encode_rows(self.data if new is None else new)
        fit = X @ self._b
        if interval is None:
            return pd.Series(fit, index=index, name="fit")
        if interval not in ("confidence", "prediction"):
            raise ValueError(f"interval must be 'confidence' or 'prediction', got {interval!r}")
        variance = self.sigma**2 * self._solver.compute_leverage(X)
        if interval == "prediction":
            variance += self.sigma**2
        margin = inference.compute_t_quantile(level, self.df_residual) * np.sqrt(variance)
        return pd.DataFrame({"fit": fit, "lower": fit - margin, "upper": fit + margin}, index=index)

    def equation(self, digits: int = 2) -> Equation:
        """The fitted equation, which a notebook or the book renders as mathematics.

        Coefficients have `digits` decimal places, or more where a small one needs them.

        >>> import regbook as rb
        >>> rb.lm("mpg ~ wt + hp", rb.load("mtcars")).equation()
        mpg = 37.23 - 3.88 wt - 0.032 hp
        """
        return Equation(self.response, self._get_display_estimates(), digits)

    def __repr__(self) -> str:
        return self._build_summary().format_text()

    def _repr_html_(self) -> str:
        return self._build_summary().format_html()

    def _get_display_estimates(self) -> dict[str, float]:
        b = self._solver.zero_negligible_coefficients(self._b, self._design.y)
        return dict(zip(self._design.names, b.tolist(), strict=True))

    def _build_summary(self) -> FitSummary:
        table = self.tidy()
        return FitSummary(
            formula=self.formula,
            row_description=self._design.describe_rows(),
            estimates=self._get_display_estimates(),
            std_errors=table["std_error"].tolist(),
            p_values=table["p_value"].tolist(),
            has_intercept=self.has_intercept,
            r_squared=self.r_squared,
            sigma=self.sigma,
            df_residual=self.df_residual,
        )


def find_unnested_term(small: Fit, large: Fit) -> str | None:
    """Return the first term of `small` outside the column space of `large`, or None."""
    index = large._solver.find_column_outside_span(small._solver)
    return None if index is None else small._design.names[index]
