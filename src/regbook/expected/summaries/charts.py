"""Summarises a Vega-Lite chart: its whole spec apart from the theme, and the data that it uses."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from regbook.execute.vega_lite.dataflow import Dataflow
from regbook.execute.vega_lite.layers import COMPOSITION_KEYS
from regbook.execute.vega_lite.pruning import prune_spec
from regbook.execute.vega_lite.schema import Column, Table
from regbook.expected.summaries.columns import compute_digest, format_json, summarize_column
from regbook.expected.summaries.resolution import Resolution
from regbook.paths import CHART_THEME

# Altair generates these from a counter or from a hash, which includes unused columns.
GENERATED_NAME = re.compile(r"(?<![A-Za-z0-9])(param|view)_([0-9a-f]{16}|\d+)(?![A-Za-z0-9])")


def summarize_chart(spec: dict[str, Any]) -> list[str]:
    dataflow = Dataflow(prune_spec(Dataflow(spec)))
    summarizer = _ChartSummarizer(dataflow)
    root = {k: v for k, v in dataflow.spec.items() if k not in ("$schema", "datasets", "config")}
    if config := _subtract_theme(spec.get("config", {})):
        root["config"] = config
    indices: dict[str, int] = {}

    def renumber_name(match: re.Match[str]) -> str:
        return f"{match[1]}_{indices.setdefault(match[0], len(indices) + 1)}"

    lines = [GENERATED_NAME.sub(renumber_name, line) for line in summarizer.list_view(root)]
    return [*lines, *[*summarizer.list_table(table) for table in dataflow.tables.values()]]


@cache
def _load_theme() -> dict[str, Any]:
    theme: dict[str, Any] = json.loads(CHART_THEME.read_bytes())
    return theme


def _subtract_theme(config: dict[str, Any]) -> dict[str, Any]:
    differences = {}
    for name, value in config.items():
        default = _load_theme().get(name, ...)
        if isinstance(value, dict) and isinstance(default, dict):
            if changed := {k: v for k, v in value.items() if v != default.get(k, ...)}:
                differences[name] = changed
        elif value != default:
            differences[name] = value
    return differences


class _ChartSummarizer:
    def __init__(self, dataflow: Dataflow) -> None:
        self._dataflow, self._resolution = dataflow, Resolution(dataflow)
        self._table_names = {
            table: f"table {index}" for index, table in enumerate(dataflow.tables.values(), 1)
        }

    def list_view(self, view: dict[str, Any]) -> Iterator[str]:
        children = []
        for key, value in sorted(view.items(), key=lambda item: (item[0] != "mark", item[0])):
            if key in COMPOSITION_KEYS:
                children += [(key, child) for child in value]
            elif key == "spec":
                children.append((key, value))
            elif key == "encoding":
                for channel, definition in sorted(value.items()):
                    definition = self._resolution.round_definition(view, channel, definition)
                    yield f"{channel}: {self._format_value(definition, key=channel)}"
            elif key in ("transform", "params"):
                yield from (f"{key}: {self._format_value(item, key=key)}" for item in value)
            else:
                yield f"{key}: {self._format_value(value, key=key)}"
        for key, child in children:
            yield f"{key}:"
            yield from (f"  {line}" for line in self.list_view(child))

    def list_table(self, table: Table) -> Iterator[str]:
        name = self._table_names[table]
        if isinstance(table.values, str):
            yield f"{name}: text with digest {compute_digest(table.values)}"
        elif not isinstance(table.values, list):
            yield from summarize_column(name, [table.values])
        else:
            yield f"{name}: {len(table.rows)} {'row' if len(table.rows) == 1 else 'rows'}"
        for column_name in sorted(table.column_names):
            column, label = Column(table, column_name), f"  {format_json(column_name)[1:-1]}"
            values = self._resolution.round_values(column)
            if column in self._resolution.printed_columns:
                yield f"{label}: {self._format_value(values)[1:-1]}"
            else:
                is_logarithmic = column in self._resolution.logarithmic_columns
                yield from summarize_column(label, values, is_logarithmic=is_logarithmic)

    def _format_value(self, value: Any, key: str = "", depth: int = 0) -> str:
        """Format JSON with sorted, unquoted keys, and without the outermost braces."""
        if isinstance(value, list):
            return f"[{', '.join(self._format_value(item, depth=1) for item in value)}]"
        if not isinstance(value, dict):
            is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
            return format_json(int(value) if is_whole else value)
        items = []
        if key == "data" and (table := self._dataflow.find_table(value)):
            items.append(self._table_names[table])
            value = {k: v for k, v in value.items() if k not in ("name", "values")}
        for name in sorted(value, key=lambda name: (name not in ("field", "type"), name)):
            items.append(f"{name} {self._format_value(value[name], name, depth=1)}")
        return f"{{{', '.join(items)}}}" if depth or not items else ", ".join(items)
