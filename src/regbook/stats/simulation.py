"""Many responses on one design. X is factorised once, so thousands of fits cost little more."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from regbook.stats import inference
from regbook.stats.coercion import Array, validate_alignment
from regbook.stats.design import Design
from regbook.stats.inference import CovarianceType
from regbook.stats.least_squares import LeastSquares


def lm_many(formula: str, data: pd.DataFrame, responses: ArrayLike) -> ManyFits:
    """Fit the same predictors to many simulated responses at once.

    The formula has nothing to the left of `~`. Each row of `responses` is one sample, with a
    value for each row of `data`.

    >>> import regbook as rb
    >>> import numpy as np
    >>> hibbs = rb.load("hibbs")
    >>> errors = np.random.default_rng(1).normal(0, 4, size=(10_000, 16))
    >>> fits = rb.lm_many("~ growth", hibbs, 46 + 3 * hibbs["growth"].to_numpy() + errors)
    >>> print(fits.coef["growth"].mean().round(1))
    3.0
    """
    design = Design(formula, data, needs_response=False)
    if design.response:
        raise ValueError(f"formula must have no response, got {design.response!r}; start it with ~")
    if isinstance(responses, pd.DataFrame):
        validate_alignment(responses=responses.columns.to_series(), data=data.index.to_series())
        responses = responses.to_numpy(dtype=float, na_value=np.nan)
    Y = np.asarray(responses, dtype=float)
    if Y.ndim != 2 or Y.shape[1] != len(data) or len(Y) == 0:
        raise ValueError(f"responses must have the shape (samples, {len(data)}), got {Y.shape}")
    if design.n_dropped:
        Y = Y[:, design.complete_mask]
    if not np.isfinite(Y).all():
        sample, row = np.argwhere(~np.isfinite(Y))[0].tolist()
        raise ValueError(
            f"responses must be finite, but sample {sample} is {Y[sample, row]} in row "
            f"{design.data.index[row]}"
        )
    return ManyFits(design, Y)


class ManyFits:
    """The fits made by `lm_many`, with one row for each sample in every result.

    `coef` and `std_error` have a column for each term, and `fitted` and `resid` one for each row
    of the data. `rss` and `sigma` are series. `n_obs`, `n_dropped` and `df_residual` are shared.

    >>> import regbook as rb
    >>> quartet = rb.load("anscombe")
    >>> rb.lm_many("~ x1", quartet, quartet[["y1", "y2", "y3"]].T).coef.round(2)
       Intercept   x1
    0        3.0  0.5
    1        3.0  0.5
    2        3.0  0.5
    """

    def __init__(self, design: Design, Y: Array) -> None:
        self._design = design
        self._solver = solver = LeastSquares(design)
        B, E = (result.T for result in solver.fit(Y.T))
        self.n_obs, self.n_dropped = solver.n, design.n_dropped
        self.df_residual = solver.n - solver.p
        self.coef = pd.DataFrame(B, columns=design.names)
        self.fitted = pd.DataFrame(Y - E, columns=design.data.index, copy=False)
        self.resid = pd.DataFrame(E, columns=design.data.index, copy=False)
        self.rss = pd.Series(np.sum(E**2, axis=1), name="rss")
        self.sigma = ((self.rss / self.df_residual) ** 0.5).rename("sigma")
        se = np.outer(self.sigma, np.sqrt(np.diag(solver.XtX_inverse)))
        self.std_error = pd.DataFrame(se, columns=design.names)

    def tidy(self, errors: CovarianceType = "classical", level: float = 0.95) -> pd.DataFrame:
        """Every fit's `Fit.tidy` table, stacked, with its `sample` number in the first column.

        >>> import regbook as rb
        >>> import numpy as np
        >>> noise = np.random.default_rng(1).normal(size=(10_000, 50))
        >>> slopes = rb.lm_many("~ speed", rb.load("cars"), noise).tidy().query("term == 'speed'")
        >>> print((slopes["p_value"] < 0.05).mean().round(2))
        0.05
        """
        se = self.std_error.to_numpy()
        if errors != "classical":
            variances = inference.estimate_row_variances(
                self._solver, self.resid.to_numpy(), errors
            )
            se = np.sqrt(variances @ self._solver.weights.T**2)
        sample_count, p = self.coef.shape
        terms, b = (
            self.coef.columns[np.tile(np.arange(p), sample_count)],
            self.coef.to_numpy().ravel(),
        )
        table = inference.build_coefficient_table(terms, b, se.ravel(), self.df_residual, level)
        return pd.DataFrame({"sample": np.repeat(np.arange(sample_count), p), **table})

    def predict(self, new: pd.DataFrame | dict[str, Any]) -> pd.DataFrame:
        """Each sample's fitted mean, with a column for each row of `new`.

        >>> import regbook as rb
        >>> quartet = rb.load("anscombe")
        >>> rb.lm_many("~ x1", quartet, quartet[["y1", "y2"]].T).predict({"x1": [0, 10]}).round(1)
             0    1
        0  3.0  8.0
        1  3.0  8.0
        """
        X, index = self._design.encode_rows(new)
        return pd.DataFrame(self.coef.to_numpy() @ X.T, columns=index)

    def __repr__(self) -> str:
        terms = ", ".join(self.coef.columns)
        rows = self._design.describe_rows()
        return f"{len(self.coef)} least squares fits on {terms}, each of {rows}"
