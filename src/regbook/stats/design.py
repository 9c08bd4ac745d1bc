"""Build the response y and the design matrix X from a formula and a DataFrame."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from regbook.stats.coercion import (
    Array,
    Mask,
    any_per_row,
    format_level,
    is_numeric,
    reject_numeric_text,
    to_categorical,
    to_numeric,
    validate_magnitude,
)
from regbook.stats.formula import Term, parse_formula
from regbook.stats.formula_functions import TransformState
from regbook.stats.variables import Variable

type RowIndex = pd.Index[Any]


class Design:
    """The complete rows of `data` in numeric form, and the state that encodes new rows."""

    def __init__(self, formula: str, data: pd.DataFrame, *, needs_response: bool = True) -> None:
        if not isinstance(formula, str) or not isinstance(data, pd.DataFrame):
            raise TypeError(
                f"formula must be a str and data a DataFrame, got {type(formula).__name__} and "
                f"{type(data).__name__}"
            )
        data = _copy_with_string_columns(data)
        self.formula = parse_formula(formula, tuple(data.columns.tolist()))
        self._states: defaultdict[ast.AST, TransformState] = defaultdict(dict)

        values = {v: v.evaluate(data, self._states) for v in self.formula.predictors}
        self.complete_mask = _find_complete_rows(values, len(data))
        y = np.zeros(len(data))
        if needs_response:
            y = self._evaluate_response(data)
            self.complete_mask &= ~np.isnan(y)
        self.n_dropped = int(np.sum(~self.complete_mask))
        rows = self.complete_mask if self.n_dropped else slice(None)
        self.data, self.y = data.iloc[rows] if self.n_dropped else data, y[rows]
        if len(self.data) == 0:
            raise ValueError(f"too few rows: all {len(data)} rows of data have missing values")
        validate_magnitude(self.response, np.abs(self.y).max())

        self._values = {variable: column[rows] for variable, column in values.items()}
        self.levels = {
            variable: _collect_levels(variable, column)
            for variable, column in self._values.items()
            if not is_numeric(column) and any(variable in term for term in self.formula.terms)
        }
        self.names = [name for name, _ in self._generate_columns(self._values)]
        if len(set(self.names)) < len(self.names):
            duplicate = max(self.names, key=self.names.count)
            raise ValueError(f"duplicate coefficient name {duplicate!r}; rename that column")

    @property
    def response(self) -> str:
        return self.formula.response.name if self.formula.response else ""

    def describe_rows(self) -> str:
        dropped = f" ({self.n_dropped} more dropped for missing values)" if self.n_dropped else ""
        return f"{len(self.y)} rows{dropped}"

    def build_matrix(self) -> Array:
        """Return X as a new array, which the caller may overwrite."""
        return self._assemble_matrix(self._values, len(self.y))

    def encode_rows(self, new_data: Any) -> tuple[Array, RowIndex]:
        """Return X for `new_data`, and its index. An incomplete row is filled with NaN."""
        if not isinstance(new_data, pd.DataFrame | dict):
            raise TypeError(
                f"new must be a DataFrame or a dict of columns, got {type(new_data).__name__}"
            )
        if isinstance(new_data, dict):
            new_data = pd.DataFrame(
                new_data, index=None if any(map(np.ndim, new_data.values())) else [0]
            )
        new_data = _copy_with_string_columns(new_data)
        variables = dict.fromkeys(variable for term in self.formula.terms for variable in term)
        values = {variable: variable.evaluate(new_data, self._states) for variable in variables}
        X = self._assemble_matrix(values, len(new_data))
        X[~_find_complete_rows(values, len(new_data))] = np.nan
        return X, new_data.index

    def _evaluate_response(self, data: pd.DataFrame) -> Array:
        if self.formula.response is None:
            raise ValueError("formula requires a response to the left of ~")
        y = self.formula.response.evaluate(data, self._states)
        if y.ndim != 1 or not (is_numeric(y) or y.dtype == "boolean"):
            raise ValueError(
                f"response {self.response!r} must be one numeric column, got dtype {y.dtype} and "
                f"shape {y.shape}; convert it with pd.to_numeric, or compare it with one level"
            )
        return to_numeric(y)

    def _assemble_matrix(self, values: dict[Variable, Any], row_count: int) -> Array:
        X = np.empty((row_count, len(self.names)), order="F")
        for j, (_, column) in enumerate(self._generate_columns(values)):
            X[:, j] = column
        return X

    def _generate_columns(self, values: dict[Variable, Any]) -> Iterator[tuple[str, Any]]:
        """A term's columns are all the products of one column from each of its variables."""
        if self.formula.has_intercept:
            yield "Intercept", 1.0
        for term in self.formula.terms:
            encodings = [
                self._encode_variable(v, values[v], self._has_baseline(v, term)) for v in term
            ]
            for combination in product(*reversed(encodings)):
                names, factors = zip(*reversed(combination), strict=True)
                yield ":".join(names), reduce(np.multiply, factors)

    def _encode_variable(
        self, variable: Variable, values: Any, has_baseline: bool
    ) -> list[tuple[str, Any]]:
        name = variable.name
        if variable not in self.levels:
            if not is_numeric(values):
                raise ValueError(
                    f"{name} is numeric in the fitted data, but has dtype {values.dtype} in new"
                )
            if values.ndim == 1:
                return [(name, values)]
            return [(f"{name}[{j}]", column) for j, column in enumerate(values.T, start=1)]
        levels = self.levels[variable]
        values = to_categorical(values).remove_unused_categories().rename_categories(format_level)
        if unseen := [level for level in values.categories if level not in levels]:
            raise ValueError(
                f"{name} has the unknown level {unseen[0]!r}; the fitted levels are "
                f"{', '.join(levels)}"
            )
        return [(f"{name}[{level}]", values == level) for level in levels[has_baseline:]]

    def _has_baseline(self, variable: Variable, term: Term) -> bool:
        """R's rule: a factor drops its first level if previous columns already span it."""
        previous_terms = self.formula.terms[: self.formula.terms.index(term)]
        other_variables = set(term) - {variable}
        previous_variables = [v for other in previous_terms for v in other] + list(
            term[: term.index(variable)]
        )
        if not self.formula.has_intercept and self.levels.keys().isdisjoint(previous_variables):
            # The first factor replaces the intercept.
            return other_variables in map(set, previous_terms)
        return not other_variables or any(other_variables <= set(other) for other in previous_terms)


def _copy_with_string_columns(data: pd.DataFrame) -> pd.DataFrame:
    """Return a copy-on-write copy of `data` whose column names are strings."""
    if data.columns.nlevels > 1:
        raise ValueError(
            f"data.columns must have one level, got a MultiIndex with {data.columns.nlevels}"
        )
    return data.copy(deep=False) if data.columns.dtype == "str" else data.rename(columns=str)


def _find_complete_rows(values: dict[Variable, Any], row_count: int) -> Mask:
    complete = np.ones(row_count, dtype=bool)
    for column in values.values():
        complete &= ~any_per_row(pd.isna(column))
    return complete


def _collect_levels(variable: Variable, values: Any) -> list[str]:
    reject_numeric_text(variable.name, values)
    levels = [
        format_level(level)
        for level in to_categorical(values).remove_unused_categories().categories
    ]
    if len(levels) < 2:
        raise ValueError(
            f"{variable.name} has the single level {levels[0]!r}; remove it from the formula"
        )
    if len(levels) == len(values):
        raise ValueError(f"too few rows: {variable.name} has a different level in every row")
    return levels
