"""The F test of one linear model against a larger one."""

import numpy as np
import pandas as pd

from regbook.stats.inference import compute_f_test
from regbook.stats.linear import Fit, find_unnested_term


def f_test(small: Fit, large: Fit) -> pd.DataFrame:
    """Test whether the extra terms of `large` significantly reduce the residual sum of squares.

    Both fits must use the same rows and response, and `small` must be nested in `large`.
    The one row returned has `rss_small`, `rss_large`, `df` (the number of extra coefficients),
    `df_residual`, `statistic` and `p_value`.

    >>> import regbook as rb
    >>> cars = rb.load("mtcars")
    >>> test = rb.f_test(rb.lm("mpg ~ wt", cars), rb.lm("mpg ~ wt + hp + qsec", cars))
    >>> test[["df", "df_residual", "statistic", "p_value"]].round(3)
       df  df_residual  statistic  p_value
    0   2           28      6.942    0.004
    """
    if not isinstance(small, Fit) or not isinstance(large, Fit):
        raise TypeError(
            f"small and large must be fits made by lm, got {type(small).__name__} and "
            f"{type(large).__name__}; compare smoothers with cv_error"
        )
    if not small.y.index.equals(large.y.index):
        raise ValueError(
            f"small and large use different rows ({small.n_obs} and {large.n_obs}); remove "
            "incomplete rows with dropna, and fit both to the result"
        )
    if not np.array_equal(small.y, large.y):
        raise ValueError(
            f"the responses differ: small has {small.response!r} and large has {large.response!r}"
        )
    df = small.df_residual - large.df_residual
    if df <= 0:
        raise ValueError(
            f"large must have more coefficients than small, got {len(large.coef)} and "
            f"{len(small.coef)}"
        )
    if (term := find_unnested_term(small, large)) is not None:
        raise ValueError(
            f"small is not nested in large: {large.formula!r} does not span the term {term!r}"
        )
    # This equals the decrease in RSS, without the cancellation of a subtraction.
    explained = float(np.sum((small.resid.to_numpy() - large.resid.to_numpy()) ** 2))
    row = {
        "rss_small": small.rss,
        "rss_large": large.rss,
        "df": df,
        "df_residual": large.df_residual,
        **compute_f_test(explained, df, large.rss, large.df_residual),
    }
    return pd.DataFrame([row])
