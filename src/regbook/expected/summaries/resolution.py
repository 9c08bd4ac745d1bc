"""How finely a chart shows each number, which separates a small value from rounding error."""

import re
from collections import defaultdict
from typing import Any

from regbook.execute.vega_lite.dataflow import Dataflow
from regbook.execute.vega_lite.expressions import find_datum_paths, find_expressions, find_values
from regbook.execute.vega_lite.layers import Layer
from regbook.execute.vega_lite.schema import Column
from regbook.expected.summaries.columns import is_finite_number

ZERO_THRESHOLD = 1e-11  # relative to an axis
ROUNDING_ERROR = (1e-19, 1e-13)  # the bounds of a computed zero, relative to the other values
FIXED_FORMAT = re.compile(r".*[fd%]")
MAGNIFYING_EXPRESSION = re.compile(r"\blog\(|\bformat\(.*[\d~][egrs]['\"]")

type Axis = tuple[tuple[str, ...], str]  # the location of the view that owns it, and its channel


class Resolution:
    def __init__(self, dataflow: Dataflow) -> None:
        self.logarithmic_columns: set[Column] = set()  # small values are as visible as large ones
        self.printed_columns: set[Column] = set()
        self._magnitudes: dict[Axis, float] = defaultdict(float)
        self._logarithmic_axes: set[Axis] = set()
        self._axes: dict[Column, set[Axis]] = defaultdict(set)
        self._layers = {id(layer.view): layer for layer in dataflow.layers}
        for layer in dataflow.layers:
            self._measure_layer(layer)
        self._exact_columns = {c for c, axes in self._axes.items() if axes & self._logarithmic_axes}
        for layer in dataflow.layers:
            for expression in filter(
                MAGNIFYING_EXPRESSION.search, find_expressions([*layer.transforms])
            ):
                paths = find_datum_paths(expression, dataflow.parameters.options)
                origins = [layer.schema.fields.get(path[0]) for path in paths if path]
                self._exact_columns |= {origin for origin in origins if isinstance(origin, Column)}
        self.logarithmic_columns |= self._exact_columns

    def round_values(self, column: Column) -> list[Any]:
        """Return the values of `column`, with 0 in place of rounding error."""
        values = column.table.get_values(column.name)
        magnitude = _get_magnitude(values)
        if column in self._exact_columns:
            return values
        if axes := self._axes.get(column):
            if magnitude < ZERO_THRESHOLD * min(self._magnitudes[axis] for axis in axes):
                return [0 if is_finite_number(value) else value for value in values]
        elif (
            magnitude < 1e-6
        ):  # the column may be all rounding error, so compare it with the others
            magnitude = _get_magnitude([*row.values() for row in column.table.rows])
        return _remove_rounding_error(values, magnitude)

    def round_definition(self, view: dict[str, Any], channel: str, definition: Any) -> Any:
        """Return a channel definition with 0 in place of rounding error in its datum and domain."""
        if not (layer := self._layers.get(id(view))) or not isinstance(definition, dict):
            return definition
        axis = _get_axis(layer, channel)
        threshold = 0 if axis in self._logarithmic_axes else ZERO_THRESHOLD * self._magnitudes[axis]

        def round_value(value: Any) -> Any:
            if isinstance(value, dict):
                return value | {
                    k: round_value(value[k]) for k in value.keys() & {"datum", "scale", "domain"}
                }
            if isinstance(value, list):
                return [*map(round_value, value)]
            return 0 if is_finite_number(value) and abs(value) < threshold else value

        return round_value(definition)

    def _measure_layer(self, layer: Layer) -> None:
        for channel, definition, column in layer.list_channels():
            if channel in ("text", "tooltip"):
                if column and not FIXED_FORMAT.fullmatch(str(definition.get("format"))):
                    self.logarithmic_columns.add(column)
                if column and channel == "text":
                    self.printed_columns.add(column)
                continue
            axis, scale = _get_axis(layer, channel), definition.get("scale") or {}
            values = [
                definition.get("datum"),
                *[*d for d in find_values(scale, "domain") if isinstance(d, list)],
            ]
            if column:
                self._axes[column].add(axis)
                values += column.table.get_values(column.name)
            self._magnitudes[axis] = max(self._magnitudes[axis], _get_magnitude(values))
            if scale.get("type") in ("log", "quantile"):
                self._logarithmic_axes.add(axis)


def _get_axis(layer: Layer, channel: str) -> Axis:
    return layer.scale_owner, channel.removesuffix("2")


def _get_magnitude(values: list[Any]) -> float:
    return max((abs(value) for value in values if is_finite_number(value)), default=0.0)


def _remove_rounding_error(values: list[Any], magnitude: float) -> list[Any]:
    lower, upper = (bound * magnitude for bound in ROUNDING_ERROR)
    return [0.0 if type(x) is float and lower < abs(x) < upper else x for x in values]
