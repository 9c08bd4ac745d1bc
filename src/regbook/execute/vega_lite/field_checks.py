"""Finds the errors in a chart that its spec and data show, without rendering it."""

import math
import re
from collections.abc import Iterator
from typing import Any

from regbook.errors import format_suggestion
from regbook.execute.results import INFINITE_COLUMNS_KEY, ChartError
from regbook.execute.vega_lite.dataflow import Dataflow
from regbook.execute.vega_lite.layers import Layer

COUNTING_AGGREGATES = ("count", "distinct", "valid", "missing")
UNSCALED_CHANNELS = ("text", "tooltip", "detail", "key", "order", "href", "url", "description")


def find_field_errors(dataflow: Dataflow) -> Iterator[ChartError]:
    for path, valid_names in dataflow.missing_fields.items():
        name = ".".join(path)
        by_lowercase = {valid.lower(): valid for valid in valid_names}
        advice = format_suggestion(name, valid_names)
        if len(path) > 1 and name in valid_names:
            advice = "; escape each dot in a column's name with a backslash, or rename the column"
        elif name.lower() in by_lowercase:
            advice = f"; did you mean `{by_lowercase[name.lower()]}`?"
        message = f"this chart names the field `{name}`, which its data does not have{advice}"
        yield ChartError(message, "chart-field")
    infinite_columns = dataflow.spec.get(INFINITE_COLUMNS_KEY, [])
    for layer in dataflow.layers:
        # A filter may remove such values on purpose.
        if not any("filter" in transform for transform in layer.transforms):
            yield from _find_unparsable_values(layer, infinite_columns)


def _find_unparsable_values(layer: Layer, infinite_columns: list[str]) -> Iterator[ChartError]:
    for channel, definition, column in layer.list_channels():
        is_scaled = channel not in UNSCALED_CHANNELS and definition.get("scale", {}) is not None
        if not column or not is_scaled or definition.get("aggregate") in COUNTING_AGGREGATES:
            continue
        values, field_type = column.table.get_values(column.name), definition.get("type")
        if field_type not in ("quantitative", "temporal") or column.table.is_parsed:
            continue
        causes = (f"the value {v!r}" for v in values if not _is_parsable(v, field_type))
        is_infinite = column.name in infinite_columns and None in values
        if cause := "the infinite values" if is_infinite else next(causes, None):
            message = (
                f"the {field_type} {channel} scale of this chart cannot show {cause} of "
                f"`{column.name}`; correct the data, or filter out those rows"
            )
            yield ChartError(message, "chart-scale")


def _is_parsable(value: Any, field_type: str) -> bool:
    if isinstance(value, str) and value.strip():
        if field_type == "temporal":  # JavaScript accepts many spellings, but all have a digit
            return bool(re.search(r"\d", value))
        try:
            return math.isfinite(float(value))
        except ValueError:
            return False
    return not (isinstance(value, float) and math.isinf(value))
