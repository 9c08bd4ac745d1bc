"""The fields that rows have at one point of a chart's data flow, and where each came from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from regbook.execute.vega_lite.expressions import FieldPath


@dataclass(eq=False)
class Table:
    """A chart's inline data, and the paths that the chart reads from its rows."""

    values: Any
    is_parsed: bool = False  # whether `format.parse` converts its strings
    used_paths: set[FieldPath] = field(default_factory=set)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """Empty unless `values` is a list. Vega wraps a primitive in the field `data`."""
        values = self.values if isinstance(self.values, list) else []
        return [row if isinstance(row, dict) else {"data": row} for row in values]

    @cached_property
    def column_names(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row))

    def get_values(self, name: str) -> list[Any]:
        return [row.get(name) for row in self.rows]

    def prune_values(self) -> Any:
        """Return `values` without the fields that the chart does not read."""
        tree: dict[str | None, Any] = {}
        for path in self.used_paths:
            node = tree
            for name in path:
                node = node.setdefault(name, {})
            node[None] = True  # the path ends here, so everything below it is used
        if not isinstance(self.values, list):
            return self.values
        return [_prune_value(row, tree) for row in self.values]


def _prune_value(value: Any, tree: dict[str | None, Any]) -> Any:
    if None in tree or not isinstance(value, dict):
        return value
    return {name: _prune_value(child, tree[name]) for name, child in value.items() if name in tree}


@dataclass(frozen=True)
class Column:
    table: Table
    name: str


@dataclass(frozen=True)
class Schema:
    # A field is a source column, a nested row (from `argmax` or `lookup`), or computed (None).
    fields: dict[str, Column | Schema | None]
    is_open: bool = False  # whether there may be other fields, known only when the chart runs
    open_table: Table | None = None  # records the reads of those other fields

    def add_fields(self, *names: str) -> Schema:
        return self.merge_fields(dict.fromkeys(names))

    def merge_fields(self, fields: dict[str, Column | Schema | None]) -> Schema:
        return Schema(self.fields | fields, self.is_open, self.open_table)

    def read_path(self, path: FieldPath) -> bool:
        """Mark `path` as used, and return whether it can exist."""
        if self.open_table:
            self.open_table.used_paths.add(path)
        if not path:
            for name in self.fields:
                self.read_path((name,))
            return True
        if len(path) > 1 and self.fields.get(".".join(path), False) is None:
            return True  # a transform's `as` is a literal name, even if it has dots
        match self.fields.get(path[0], False):
            case Column(table, name):
                table.used_paths.add((name, *path[1:]))
                return len(path) == 1 or any(
                    _has_path(row, (name, *path[1:])) for row in table.rows
                )
            case Schema() as nested:
                return nested.read_path(path[1:])
            case None:
                return True
        return self.is_open


def _has_path(value: Any, path: FieldPath) -> bool:
    if path and isinstance(value, dict):
        return path[0] in value and _has_path(value[path[0]], path[1:])
    return not path or isinstance(value, list | str)  # these have indices and `length`
