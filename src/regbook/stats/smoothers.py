"""Nonparametric regression on one predictor: loess and smoothing splines."""

from collections.abc import Callable
from typing import Any, override

import numpy as np
import pandas as pd
lazy from skmisc.loess import loess as local_regression

from regbook.stats.coercion import Array, FloatSeries
from regbook.stats.design import Design
from regbook.stats.model import Model
lazy from regbook.stats.splines import Spline

MAX_LOESS_ROWS = 10_000  # scikit-misc allocates n² floats, and exits the process on failure


class Smooth(Model):
    """A curve fitted by `loess` or `smooth_spline`.

    Like a `Fit` it has `y`, `fitted`, `resid`, `rss`, `data`, `n_obs` and `n_dropped`. Its `df`
    is the sum of the leverages, which for a linear model is the number of coefficients.

    >>> import regbook as rb
    >>> curve = rb.smooth_spline("dist ~ speed", rb.load("cars"))
    >>> print(f"{curve.df:.1f} {curve.fitted[0]:.1f}")
    2.6 1.7
    """

    def __init__(
        self,
        method_name: str,
        formula: str,
        design: Design,
        curve: Callable[[Array], Array],
        df: float,
    ) -> None:
        super().__init__(formula, design, design.y - curve(design.build_matrix()[:, 1]))
        self._method_name, self._curve, self.df = method_name, curve, df

    @override
    def predict(self, new: pd.DataFrame | dict[str, Any] | None = None) -> FloatSeries:
        """The fitted value at each row of `new`, or NaN where the predictor is missing.

        >>> import regbook as rb
        >>> curve = rb.loess("dist ~ speed", rb.load("cars"))
        >>> curve.predict({"speed": [10, 20]}).round(1).tolist()
        [21.9, 56.5]
        """
        X, index = self._design.encode_rows(self.data if new is None else new)
        x, predictions = X[:, 1], np.full(len(X), np.nan)
        predictions[~np.isnan(x)] = self._curve(x[~np.isnan(x)])
        return pd.Series(predictions, index=index, name="fit")

    def __repr__(self) -> str:
        rows = self._design.describe_rows()
        return f"{self._method_name} of {self.formula}\n{rows}. {self.df:.1f} degrees of freedom."


def loess(formula: str, data: pd.DataFrame, span: float = 0.75, degree: int = 2) -> Smooth:
    """Fit a curve by local regression on one predictor, with the defaults of R's `loess`.

    The fitted value at a point comes from a polynomial of the given `degree`, fitted to the
    nearest fraction `span` of the data with more weight on the closer rows. Like R, this fits at
    a few points and interpolates between them. Outside the range of the data, where R returns
    `NA`, it computes the local fit directly.

    >>> import regbook as rb
    >>> rb.loess("Ozone ~ Temp", rb.load("airquality"), span=0.5)
    Loess of Ozone ~ Temp
    116 rows (37 more dropped for missing values). 7.5 degrees of freedom.
    """
    design = _build_univariate_design(formula, data)
    x, y = design.build_matrix()[:, 1], design.y.copy()
    if degree not in (1, 2):
        raise ValueError(f"degree must be 1 or 2, got {degree!r}")
    if not 0 < span <= 1:
        raise ValueError(f"span must be in (0, 1], got {span!r}")
    if len(x) > MAX_LOESS_ROWS:
        raise ValueError(
            f"data must have at most {MAX_LOESS_ROWS:,} rows for loess, got {len(x):,}; subsample "
            "it, or use smooth_spline"
        )
    sparse_data_error = ValueError(
        f"too few rows: with span={span}, some local fits have too few distinct values of "
        f"{design.names[1]} for degree={degree}"
    )
    if span * len(x) < degree + 2:
        raise sparse_data_error

    def fit_model(**options: str) -> Any:
        model = local_regression(x, y, span=span, degree=degree, **options)
        model.fit()
        return model

    def evaluate_curve(x_new: Array) -> Array:
        predictions, is_in_range = np.empty(len(x_new)), (x.min() <= x_new) & (x_new <= x.max())
        if is_in_range.any():
            predictions[is_in_range] = model.predict(x_new[is_in_range]).values
        if not is_in_range.all():
            predictions[~is_in_range] = (
                fit_model(surface="direct").predict(x_new[~is_in_range]).values
            )
        return predictions

    try:
        model = fit_model(trace_hat="exact")
    except ValueError:
        raise sparse_data_error from None
    return Smooth("Loess", formula, design, evaluate_curve, float(model.outputs.trace_hat))


def smooth_spline(
    formula: str, data: pd.DataFrame, df: float | None = None, knots: int | None = None
) -> Smooth:
    """Fit a cubic smoothing spline on one predictor, whose values may repeat.

    `df` sets the flexibility, from 2 for a straight line up to the number of distinct values,
    which passes through the mean response at each. `df=math.inf` selects the maximum.
    Without `df`, generalised cross-validation selects it.

    There is a knot at every distinct value, up to 250 of them, unless `knots` gives another
    number. That caps `df` at `knots + 2`. R's `smooth.spline` uses fewer knots: its fit with
    `df = 200` on 201 points corresponds to `df=102, knots=100` here.

    >>> import regbook as rb
    >>> rb.smooth_spline("dist ~ speed", rb.load("cars"), df=5)
    Smoothing spline of dist ~ speed
    50 rows. 5.0 degrees of freedom.
    """
    design = _build_univariate_design(formula, data)
    spline = Spline(design.build_matrix()[:, 1], design.y, df, knots)
    return Smooth("Smoothing spline", formula, design, spline, spline.df)


def _build_univariate_design(formula: str, data: pd.DataFrame) -> Design:
    design = Design(formula, data)
    if design.levels or len(design.names) != 2 or not design.formula.has_intercept:
        raise ValueError(f"formula must have one numeric predictor, as in 'y ~ x', got {formula!r}")
    if np.ptp(design.build_matrix()[:, 1]) == 0:
        raise ValueError(f"predictor {design.names[1]!r} is constant")
    return design
