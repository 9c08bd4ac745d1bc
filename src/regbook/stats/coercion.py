"""Coercion and validation of a formula's values: numeric, boolean and categorical."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
# pandas is generic only in its stubs. A `type` alias is not evaluated by `inspect.signature`.
type FloatSeries = pd.Series[float]
type Categorical = pd.Categorical[Any]

# Includes spreadsheet formats such as 1,5 and $3 and 12%.
NUMERIC_TEXT_PATTERN = re.compile(r"\s*[-+−(]?[$£€]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[%€)]?\s*")


def read_column(data: pd.DataFrame, name: str) -> Any:
    """Return column `name`, with numbers as floats to prevent integer overflow in powers."""
    if name not in data.columns:
        raise ValueError(f"the data has no column {name!r}")
    column = data[name]
    if isinstance(column, pd.DataFrame):
        raise ValueError(f"the data has more than one column named {name!r}")
    inferred_type = pd.api.types.infer_dtype(column)
    if inferred_type in (
        "floating",
        "integer",
        "mixed-integer-float",
        "integer-na",
        "decimal",
        "empty",
    ):
        return column.to_numpy(dtype=float, na_value=np.nan)
    if inferred_type == "boolean":
        return column.astype("boolean").array
    if inferred_type == "categorical":
        return column.array
    if inferred_type == "string":
        return np.where(column.isna(), np.array(None), column.to_numpy(dtype=object))
    raise ValueError(
        f"column {name!r} has unsupported type {inferred_type!r}; convert it to numbers (for "
        "dates, days since an origin) or text"
    )


def is_numeric(values: Any) -> bool:
    return isinstance(values, int | float) or (
        isinstance(values, np.ndarray) and values.dtype.kind in "fi"
    )


def is_boolean(values: Any) -> bool:
    return isinstance(values, bool | pd.arrays.BooleanArray)


def to_numeric(values: Any) -> Array:
    """Convert `values` to floats, with true as 1 and false as 0. Reject categories."""
    if isinstance(values, pd.arrays.BooleanArray):
        return values.to_numpy(dtype=float, na_value=np.nan)
    if not is_numeric(values):
        raise ValueError(
            f"expected numeric values, got {getattr(values, 'dtype', type(values).__name__)}; "
            "convert text or categories with pd.to_numeric"
        )
    return np.asarray(values, dtype=float)


def to_categorical(values: Any) -> Categorical:
    """Preserve an existing level order; otherwise sort the levels case-insensitively."""
    result = pd.Categorical(values)
    if isinstance(values, np.ndarray) and values.dtype == object:
        levels = sorted(result.categories, key=lambda text: (text.casefold(), text.swapcase()))
        return result.reorder_categories(levels)
    return result


def reject_numeric_text(name: str, values: Any) -> None:
    """Reject a mostly numeric text column, in which each number would become a level."""
    if isinstance(values, np.ndarray) and values.dtype == object:
        distinct = [text for text in pd.unique(values) if text is not None]
        non_numeric = [text for text in distinct if not NUMERIC_TEXT_PATTERN.fullmatch(text)]
        if 2 * len(non_numeric) < len(distinct):
            raise ValueError(
                f"column {name!r} contains numbers stored as text, such as "
                f"{(non_numeric or distinct)[0]!r}; convert it with pd.to_numeric, or write "
                f"factor({name}) if they are labels"
            )


def validate_magnitude(name: str, magnitude: float) -> None:
    """Bound `magnitude` so that a coefficient's variance, of order (y/x)², cannot overflow."""
    if magnitude and not 1e-70 < magnitude < 1e70:
        raise ValueError(
            f"column {name!r} has magnitude {magnitude:.3g}, outside the supported range 1e-70 to "
            "1e70; rescale it"
        )


def validate_alignment(**arguments: object) -> None:
    """Require equal indexes, since values are paired by position rather than by label."""
    indexes = {name: v.index for name, v in arguments.items() if isinstance(v, pd.Series)}
    for (first_name, first_index), (second_name, second_index) in pairwise(indexes.items()):
        if not first_index.equals(second_index):
            raise ValueError(
                f"{first_name} and {second_name} have different indexes; to pair them by "
                "position, use .to_numpy()"
            )


def any_per_row(mask: Any) -> Mask:
    """Return whether each row of `mask` is true in any column."""
    return np.asarray(mask if mask.ndim == 1 else mask.any(axis=1))


def format_level(level: object) -> str:
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)
