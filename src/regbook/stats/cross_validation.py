"""Out-of-sample prediction error."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from regbook.stats.coercion import validate_alignment
from regbook.stats.design import Design
from regbook.stats.linear import lm
from regbook.stats.model import Model


def rmspe(observed: ArrayLike, predicted: ArrayLike) -> float:
    """The root mean squared prediction error, in the units of the response.

    >>> import regbook as rb
    >>> cars = rb.load("cars")
    >>> round(rb.rmspe(cars["dist"], rb.lm("dist ~ speed", cars).fitted), 2)
    15.07
    """
    y, y_hat = np.asarray(observed, dtype=float), np.asarray(predicted, dtype=float)
    if y.size == 0 or y_hat.shape not in ((), y.shape):
        raise ValueError(
            "observed must be non-empty, and predicted a scalar or of the same shape, got shapes "
            f"{y.shape} and {y_hat.shape}"
        )
    validate_alignment(observed=observed, predicted=predicted)
    if not np.isfinite(y - y_hat).all():
        raise ValueError(
            "observed or predicted is missing or infinite at position "
            f"{np.argmin(np.isfinite(y - y_hat))}; remove those rows"
        )
    return float(np.sqrt(np.mean((y - y_hat) ** 2)))


def cross_validate(
    formula: str,
    data: pd.DataFrame,
    method: Callable[..., Model] = lm,
    *,
    folds: int | ArrayLike | None = None,
    seed: int | np.random.Generator | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Predict each complete row from a model fitted without that row's fold.

    By default every row is its own fold, which is leave-one-out. `folds=10, seed=1` assigns the
    rows at random to ten folds, and `folds` may also give a label for each row. `method` is `lm`,
    `loess` or `smooth_spline`, and receives any further `options`. The result has each row's
    `fold`, and its `observed` and `predicted` response and their difference, the `error`.

    >>> import regbook as rb
    >>> rb.cross_validate("dist ~ speed", rb.load("cars")).head(2).round(1)
       fold  observed  predicted  error
    0     0       2.0       -2.3    4.3
    1     1      10.0       -3.4   13.4
    """
    if not callable(method):
        raise TypeError(
            f"method must be a function such as rb.loess, got {method!r}; to set the folds, write "
            f"folds={method!r}"
        )
    design = Design(formula, data)
    validate_alignment(folds=folds, data=data.index.to_series())
    labels = _assign_folds(folds, seed, design)
    predicted = np.empty(len(labels))
    for fold in pd.unique(labels):
        held_out = labels == fold
        try:
            model = method(formula, design.data[~held_out], **options)
            predicted[held_out] = model.predict(design.data[held_out])
        except ValueError as error:
            raise ValueError(f"with fold {fold} held out, {error}") from None
        if not np.allclose(model.y, design.y[~held_out], rtol=1e-12, atol=0):
            raise ValueError(
                f"response {design.response!r} depends on the training fold; precompute it as a "
                "column"
            )
    columns = {"fold": labels, "observed": design.y, "predicted": predicted}
    return pd.DataFrame(columns | {"error": design.y - predicted}, index=design.data.index)


def cv_error(
    formula: str, data: pd.DataFrame, method: Callable[..., Model] = lm, **options: Any
) -> float:
    """The root mean squared error of `cross_validate`, which has the same arguments.

    >>> import regbook as rb
    >>> cars = rb.load("cars")
    >>> round(rb.cv_error("dist ~ speed", cars), 2)
    15.7
    >>> round(rb.cv_error("dist ~ speed", cars, rb.smooth_spline, df=5, folds=10, seed=1))
    16
    """
    held_out = cross_validate(formula, data, method, **options)
    return rmspe(held_out["observed"], held_out["predicted"])


def _assign_folds(
    folds: int | ArrayLike | None, seed: int | np.random.Generator | None, design: Design
) -> NDArray[Any]:
    n = len(design.y)
    if folds is None:
        return np.arange(n)
    if isinstance(folds, int | np.integer):
        if not 2 <= folds <= n:
            raise ValueError(
                f"folds must be from 2 to {n} (the number of complete rows), got {folds}"
            )
        if seed is None:
            raise ValueError(
                f"folds={folds} assigns rows randomly, and requires a seed, such as seed=1"
            )
        return np.random.default_rng(seed).permutation(np.arange(n) % int(folds))
    labels = np.asarray(folds)
    if labels.shape != design.complete_mask.shape:
        raise ValueError(
            "folds must be an integer or one label per row, with shape "
            f"{design.complete_mask.shape}, got shape {labels.shape}"
        )
    labels = labels[design.complete_mask]
    if (missing := pd.isna(labels)).any():
        raise ValueError(f"folds has a missing label in row {design.data.index[missing][0]}")
    return labels
