"""The functions that a formula may call, under the names that R gives them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from formulaic import transforms
lazy from scipy.interpolate import BSpline

from regbook.stats.coercion import (
    Array,
    format_level,
    is_boolean,
    is_numeric,
    to_categorical,
    to_numeric,
)

# Values computed from the training data, which a stateful transform reuses for new data.
TransformState = dict[str, Any]


def wrap_ufunc(function: np.ufunc) -> Callable[..., Any]:
    if function.nin == 1:
        return lambda x: function(to_numeric(x))
    return lambda x, y: function(to_numeric(x), to_numeric(y))


def log(x: Any, base: float = np.e) -> Any:
    return np.log(to_numeric(x)) / np.log(base)


def ifelse(test: Any, yes: Any, no: Any) -> Any:
    test = to_numeric(test)
    if isinstance(yes, str) and isinstance(no, str):
        return np.where(np.isnan(test), np.array(None), np.where(test, yes, no))
    selected = np.where(np.isnan(test), np.nan, np.where(test, to_numeric(yes), to_numeric(no)))
    return pd.array(selected, dtype="boolean") if is_boolean(yes) and is_boolean(no) else selected


def factor(x: Any, *, levels: list[Any] | None = None) -> Any:
    if is_numeric(x) and np.any(np.abs(x) >= 2**53):
        raise ValueError(
            f"codes must be below 2**53 to be exact as floats, got {np.nanmax(np.abs(x)):.3g}; "
            "convert them with astype(str)"
        )
    x = to_categorical(x)
    return x if levels is None else x.set_categories(levels)


def relevel(x: Any, ref: Any, *, state: TransformState) -> Any:
    x = to_categorical(x)
    names = {format_level(level): level for level in x.categories}
    if not isinstance(ref, str):  # R would take a number as a position among the levels
        raise ValueError(
            f'ref must be a quoted level, got {ref!r}; write ref="{format_level(ref)}"'
        )
    if not state.setdefault("has_reference", ref in names):
        raise ValueError(f"ref must be one of the levels {', '.join(names)}, got {ref!r}")
    return x.reorder_categories([names[name] for name in sorted(names, key=ref.__ne__)])


def wrap_statistic(statistic: Callable[[Array], Any]) -> Callable[..., float]:
    def compute_statistic(x: Any, *, state: TransformState) -> float:
        if not state:
            state["value"] = statistic(to_numeric(x))
        return float(state["value"])

    return compute_statistic


def center(x: Any, *, state: TransformState) -> Any:
    return scale(x, scale=False, state=state)


def scale(x: Any, center: bool = True, scale: bool = True, *, state: TransformState) -> Any:
    x = to_numeric(x)
    if not isinstance(center, bool) or not isinstance(scale, bool):
        raise ValueError(
            f"center and scale must be TRUE or FALSE, got {center!r} and {scale!r}; for numbers "
            "write I((x - a) / b)"
        )
    if not state:
        state["mean"] = np.nanmean(x, axis=0) if center else 0
        squares = np.nansum((x - state["mean"]) ** 2, axis=0)
        variance = squares / (np.sum(~np.isnan(x), axis=0) - 1)
        state["sd"] = np.sqrt(variance) if scale else 1
    return (x - state["mean"]) / state["sd"]


def poly(x: Any, degree: float = 1, *, raw: bool = False, state: TransformState) -> Any:
    x = to_numeric(x)
    if np.ndim(degree) or degree < 1 or degree % 1:
        raise ValueError(
            "poly takes one variable, and degree must be a positive integer, got "
            f"{'an array' if np.ndim(degree) else degree}"
        )
    if not state:
        distinct = np.unique(x[~np.isnan(x)])
        if degree >= len(distinct):
            raise ValueError(
                f"degree must be less than the {len(distinct)} distinct values of x, got {degree}"
            )
        state.update(mean=distinct.mean(), sd=distinct.std(), basis={})
    if not raw:  # The basis is invariant to standardisation, which prevents overflow.
        x = (x - state["mean"]) / state["sd"]
    return np.asarray(transforms.poly(x, int(degree), raw=raw, _state=state["basis"]))


def bs(
    x: Any,
    df: float | None = None,
    knots: list[float] | float | None = None,
    degree: float = 3,
    *,
    state: TransformState,
) -> Any:
    x = to_numeric(x)
    is_present = ~np.isnan(x)
    if not state:
        if degree < 1 or degree % 1 or (df is not None and (df % 1 or not degree <= df < len(x))):
            raise ValueError(
                f"df and degree must be integers with 1 <= degree <= df < {len(x)}, got df={df} "
                f"and degree={degree}"
            )
        if knots is None:
            interior = np.nanquantile(x, np.linspace(0, 1, int((df or degree) - degree) + 2)[1:-1])
        else:
            interior = np.asarray(knots)
        boundary_knots = np.repeat([np.nanmin(x), np.nanmax(x)], int(degree) + 1)
        state["knots"] = np.sort(np.append(boundary_knots, interior))
    basis_size = len(state["knots"]) - int(degree) - 1
    basis = np.full((len(x), basis_size), np.nan)
    basis[is_present] = BSpline(state["knots"], np.eye(basis_size), int(degree))(x[is_present])
    return basis[:, 1:]  # Drop the first B-spline, since the model has an intercept.


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "I": lambda x: x,
    "c": lambda *values: list(values),
    "log": log,
    **{
        name: wrap_ufunc(getattr(np, name))
        for name in ("log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos", "floor")
    },
    "pmin": wrap_ufunc(np.minimum),
    "pmax": wrap_ufunc(np.maximum),
    "ifelse": ifelse,
    "is.na": lambda x: pd.array(np.asarray(pd.isna(x)), dtype="boolean"),
    "as.numeric": to_numeric,
    "factor": factor,
    "as.factor": factor,
    "C": factor,
}

STATEFUL_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "mean": wrap_statistic(np.nanmean),
    "median": wrap_statistic(np.nanmedian),
    "sd": wrap_statistic(lambda x: np.nanstd(x, ddof=1)),
    "min": wrap_statistic(np.nanmin),
    "max": wrap_statistic(np.nanmax),
    "center": center,
    "scale": scale,
    "relevel": relevel,
    "poly": poly,
    "bs": bs,
}
