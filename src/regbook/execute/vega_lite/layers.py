"""A view of a chart, with what it inherits from the views around it."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from regbook.execute.vega_lite.expressions import as_list, find_values, parse_field
from regbook.execute.vega_lite.schema import Column, Schema

COMPOSITION_KEYS = ("layer", "hconcat", "vconcat", "concat")
COMPOSITE_MARKS = ("boxplot", "errorbar", "errorband")
COMPOSITE_PREFIXES = (
    *("lower", "upper", "center", "extent", "min", "max", "mean", "median", "iqr"),
    *("lower_box", "mid_box", "upper_box", "lower_whisker", "upper_whisker"),
)
# Vega-Lite drops these channels from other marks.
MARKS_BY_CHANNEL = {"text": ("text",), "shape": ("point", "geoshape"), "url": ("image",)}


@dataclass(frozen=True)
class Layer:
    view: dict[str, Any] = field(default_factory=dict)
    schema: Schema = field(default_factory=lambda: Schema({}, is_open=True))
    transforms: tuple[dict[str, Any], ...] = ()  # those applied since the data was loaded
    inherited_encoding: dict[str, Any] = field(default_factory=dict)
    facet_fields: tuple[str, ...] = ()
    repeated_fields: dict[str, str] = field(default_factory=dict)
    location: tuple[str, ...] = ()  # such as ("hconcat 2", "layer 1")
    scale_owner: tuple[str, ...] = ()  # the location of the view whose x and y scales it shares
    name_pattern: str = ""  # matches the start of the names of its marks in Vega
    view_names: tuple[str, ...] = ()
    parameter_names: tuple[str, ...] = ()  # defined on this view or on one around it

    @property
    def mark(self) -> dict[str, Any]:
        mark = self.view["mark"]
        return mark if isinstance(mark, dict) else {"type": mark}

    @property
    def encoding(self) -> dict[str, Any]:
        mark_type = self.mark["type"]
        return {
            channel: definition
            for channel, definition in self.inherited_encoding.items()
            if definition and mark_type in MARKS_BY_CHANNEL.get(channel, (mark_type,))
        }

    def enter_view(self, view: dict[str, Any]) -> Layer:
        encoding = dict(self.inherited_encoding)
        for channel, definition in view.get("encoding", {}).items():
            is_mergeable = isinstance(definition, dict) and (
                definition.keys() & {"field", "datum"} or definition.get("aggregate") == "count"
            )
            parent = encoding.get(channel)
            encoding[channel] = (
                parent | definition if is_mergeable and isinstance(parent, dict) else definition
            )
        names = as_list(view.get("name"))
        parameter_names = [p["name"] for p in view.get("params", []) if "views" not in p]
        is_renamed = names and not self.repeated_fields  # every repetition has the same name
        return replace(
            self,
            view=view,
            inherited_encoding=encoding,
            name_pattern=f"(.*_)?{_sanitize_name(names[0])}_" if is_renamed else self.name_pattern,
            view_names=(*self.view_names, *names),
            parameter_names=(*self.parameter_names, *parameter_names),
        )

    def list_children(self) -> Iterator[tuple[dict[str, Any], Layer]]:
        for key in COMPOSITION_KEYS:
            is_shared = key == "layer" and "scale" not in self.view.get("resolve", {})
            for index, child in enumerate(self.view.get(key, [])):
                location = (*self.location, f"{key} {index + 1}")
                name = f"{'layer' if key == 'layer' else 'concat'}_{index}_"
                yield (
                    child,
                    replace(
                        self,
                        location=location,
                        scale_owner=self.scale_owner if is_shared else location,
                        name_pattern=self.name_pattern + name,
                    ),
                )
        if "facet" in self.view:
            yield self.view["spec"], replace(self, name_pattern=f"{self.name_pattern}child_")
        if repeat := self.view.get("repeat"):
            lists = repeat if isinstance(repeat, dict) else {"repeat": repeat}
            keys = [key for key in ("repeat", "row", "column", "layer") if key in lists]
            for names in itertools.product(*(lists[key] for key in keys)):
                suffix = ".*".join(map(_sanitize_name, names))
                location = (*self.location, f"repeat {', '.join(names)}")
                yield (
                    self.view["spec"],
                    replace(
                        self,
                        location=location,
                        scale_owner=location,
                        repeated_fields=self.repeated_fields | dict(zip(keys, names, strict=True)),
                        name_pattern=f".*child__.*{suffix}_",
                    ),
                )

    def resolve_fields(self, reference: Any) -> list[str]:
        """Return the field that a name or a `{"repeat": ...}` reference stands for, if any."""
        if isinstance(reference, dict):
            reference = self.repeated_fields.get(reference.get("repeat", ""))
        return [reference] if isinstance(reference, str) else []

    def list_channels(self) -> Iterator[tuple[str, dict[str, Any], Column | None]]:
        """Yield each channel definition, with the source column if it names one."""
        for channel, definitions in self.encoding.items():
            conditions = [*as_list(found) for found in find_values(definitions, "condition")]
            for definition in (*as_list(definitions), *conditions):
                paths = [parse_field(name) for name in self.resolve_fields(definition.get("field"))]
                origin = (
                    self.schema.fields.get(paths[0][0]) if paths and len(paths[0]) == 1 else None
                )
                yield channel, definition, origin if isinstance(origin, Column) else None

    def list_generated_fields(self) -> Iterator[str]:
        """Yield the fields that Vega-Lite derives from the encoding, such as `sum_x`."""
        for _, definition, _ in self.list_channels():
            for name in self.resolve_fields(definition.get("field")):
                operations = [definition.get(key) for key in ("aggregate", "timeUnit")]
                prefixes = [f"{op}_" for op in operations if isinstance(op, str)]
                if self.mark["type"] in COMPOSITE_MARKS:
                    prefixes += [f"{prefix}_" for prefix in COMPOSITE_PREFIXES]
                yield from (prefix + name for prefix in prefixes)
                if self.mark["type"] in ("bar", "area", "arc") or definition.get("stack"):
                    for prefix in ("", *prefixes):
                        yield from (f"{prefix}{name}_{end}" for end in ("start", "end"))

    def list_selections(self, definitions: list[dict[str, Any]]) -> list[str]:
        """Return the parameters that may take their values from this layer's rows."""
        return [
            *self.parameter_names,
            *(
                d["name"]
                for d in definitions
                if any(name in str(d.get("views", "")) for name in self.view_names)
            ),
        ]


def _sanitize_name(name: str) -> str:
    return re.sub(r"\W", "_", name, flags=re.ASCII)
