"""Converts a displayed object to MIME data, with what the comparison of outputs needs."""

import sys
from collections.abc import Iterator
from typing import Any, override

import altair as alt
import numpy as np
import pandas as pd
from IPython.core.formatters import DisplayFormatter

from regbook.execute.results import (
    CHART_MIME_TYPE,
    FIGURE_KEY,
    INFINITE_COLUMNS_KEY,
    TRUNCATED_DATA_KEY,
)
from regbook.execute.vega_lite.layers import COMPOSITION_KEYS
lazy from regbook.execute.kernel.figures import describe_figure

UNTRUNCATED_OPTIONS = {
    "display.max_rows": None,
    "display.max_columns": None,
    "display.max_colwidth": None,
    "display.max_seq_items": None,
    "styler.render.max_rows": None,
    "styler.render.max_columns": None,
    "styler.render.max_elements": sys.maxsize,
}


class OutputFormatter(DisplayFormatter):
    has_caption = False  # whether the running cell has one

    @override
    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> Any:
        format_object: Any = super().format
        data, metadata = format_object(obj, include, exclude)
        if CHART_MIME_TYPE in data and (names := sorted({*_find_infinite_columns(obj)})):
            data[CHART_MIME_TYPE] = data[CHART_MIME_TYPE] | {INFINITE_COLUMNS_KEY: names}
        figure_module = sys.modules.get("matplotlib.figure")
        if figure_module and isinstance(obj, figure_module.Figure):
            return data, metadata | {FIGURE_KEY: describe_figure(obj)}
        is_text = all(mime_type.startswith("text/") for mime_type in data)
        if self.has_caption and is_text and any(".." in str(text) for text in data.values()):
            metadata |= {TRUNCATED_DATA_KEY: data}
            with pd.option_context(UNTRUNCATED_OPTIONS):
                data, _ = format_object(obj, include, exclude)
        return data, metadata


def _find_infinite_columns(chart: Any) -> Iterator[str]:
    if isinstance(chart, list):
        for child in chart:
            yield from _find_infinite_columns(child)
    elif isinstance(chart, alt.SchemaBase):
        if isinstance(data := getattr(chart, "data", None), pd.DataFrame):
            for name, column in data.items():
                if column.dtype.kind == "f" and np.isinf(column).any():
                    yield str(name)
        for key in (*COMPOSITION_KEYS, "spec"):
            yield from _find_infinite_columns(getattr(chart, key, None))
