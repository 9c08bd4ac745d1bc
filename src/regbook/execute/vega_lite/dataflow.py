"""Follows a chart's data through its transforms to each layer's encoding."""

import re
from dataclasses import replace
from typing import Any

from regbook.execute.vega_lite.expressions import (
    FieldPath,
    as_list,
    find_datum_paths,
    find_expressions,
    find_values,
    parse_field,
)
from regbook.execute.vega_lite.layers import Layer
from regbook.execute.vega_lite.parameters import Parameters
from regbook.execute.vega_lite.schema import Column, Schema, Table
from regbook.execute.vega_lite.transforms import apply_transform, list_input_fields

GUIDE_KEYS = ("axis", "legend", "header", "title", "bin")  # their `datum` is not a row
GEOJSON_FIELDS = ("type", "geometry", "geometries", "coordinates", "features")
# Vega-Lite's own fields, which an encoding may name.
GENERATED_FIELD = re.compile(r"__count|_vgsid_|bin_.*|.*_sort_index")
DATASET_REFERENCE = re.compile(r"""\b(in)?data\((?!\s*['"]\w+_store['"])""")  # not a selection's


class Dataflow:
    def __init__(self, spec: dict[str, Any]) -> None:
        self.spec = spec
        self.parameters = Parameters(spec)
        self.layers: list[Layer] = []
        self.tables: dict[str | int, Table] = {}  # by dataset name, or by the `id` of inline values
        self.missing_fields: dict[FieldPath, list[str]] = {}  # with the names that do exist
        self._any_table = Table(None)  # reads whose table is known only when the chart runs
        self._visit_view(spec, Layer())
        self._read_dynamic_references()

    def find_table(self, data: dict[str, Any]) -> Table | None:
        if "values" in data:
            return self.tables.setdefault(id(data["values"]), Table(data["values"]))
        if (name := data.get("name", "")) in self.spec.get("datasets", {}):
            return self.tables.setdefault(name, Table(self.spec["datasets"][name]))
        return None

    def _load_schema(self, data: dict[str, Any] | None) -> Schema:
        if data and "sequence" in data:
            return Schema({data["sequence"].get("as", "data"): None})
        if not (table := self.find_table(data or {})):
            return Schema({}, is_open=True)
        table.is_parsed |= "parse" in (data or {}).get("format", {})
        columns = Schema({name: Column(table, name) for name in table.column_names})
        return replace(columns, is_open=not table.rows)

    def _visit_view(self, view: dict[str, Any], parent: Layer) -> None:
        layer = parent.enter_view(view)
        if "data" in view:
            layer = replace(layer, schema=self._load_schema(view["data"]), transforms=())
        for transform in view.get("transform", []):
            schema = self._visit_transform(transform, layer)
            layer = replace(layer, schema=schema, transforms=(*layer.transforms, transform))
        if "facet" in view:
            self._read_definition(view["facet"], layer)
            names = [*layer.resolve_fields(name) for name in find_values(view["facet"], "field")]
            layer = replace(layer, facet_fields=(*layer.facet_fields, *names))
        if "mark" in view:
            self._visit_mark(layer)
        for child, child_layer in layer.list_children():
            self._visit_view(child, child_layer)

    def _visit_transform(self, transform: dict[str, Any], layer: Layer) -> Schema:
        if "lookup" in transform:
            return self._visit_lookup(transform, layer.schema)
        for name in list_input_fields(transform):
            self._read_path(parse_field(name), layer.schema)
        self._read_definition({key: transform.get(key) for key in ("calculate", "filter")}, layer)
        return apply_transform(transform, layer.schema, list(layer.facet_fields))

    def _visit_lookup(self, transform: dict[str, Any], schema: Schema) -> Schema:
        source, names = transform["from"], as_list(transform.get("as"))
        other = Schema({}, is_open=True, open_table=self._any_table)
        if "data" in source:
            other = self._load_schema(source["data"])
        self._read_path(parse_field(transform["lookup"]), schema)
        for name in (source["key"], *source.get("fields", [])):
            self._read_path(parse_field(name), other)
        if "fields" in source:
            defaults = [".".join(parse_field(name)) for name in source["fields"]]
            return schema.add_fields(*(names or defaults))
        return schema.merge_fields(dict.fromkeys(names or [source.get("param", "_lookup")], other))

    def _visit_mark(self, layer: Layer) -> None:
        self.layers.append(layer)
        config = self.spec.get("config", {})
        styles = [config.get("style", {}).get(name) for name in as_list(layer.mark.get("style"))]
        defaults = [config.get("mark"), config.get(layer.mark["type"]), *styles]
        for expression in find_expressions(defaults):
            for path in find_datum_paths(expression, self.parameters.options):
                layer.schema.read_path(path)
        if {"content": "data"} in find_values([layer.mark, *defaults], "tooltip"):
            layer.schema.read_path(())
        if layer.mark["type"] == "geoshape":
            for name in GEOJSON_FIELDS:
                layer.schema.read_path((name,))
        generated = [
            name for name in layer.list_generated_fields() if name not in layer.schema.fields
        ]
        layer = replace(layer, schema=layer.schema.add_fields(*generated))
        self._read_definition([layer.mark, *layer.encoding.values()], layer)

    def _read_definition(self, definition: Any, layer: Layer) -> None:
        """Read the fields of a mark, a channel, a facet or a predicate."""
        definition = _remove_guides(definition)
        for reference in find_values(definition, "field", "argmin", "argmax"):
            for name in layer.resolve_fields(reference):
                self._read_path(parse_field(name), layer.schema)
        for expression in find_expressions(definition):
            for path in find_datum_paths(expression, self.parameters.options):
                self._read_path(path, layer.schema)
        for parameter in find_values(definition, "param"):
            for name in self.parameters.list_selection_fields(parameter):
                layer.schema.read_path(parse_field(name))

    def _read_path(self, path: FieldPath, schema: Schema) -> None:
        if not schema.read_path(path) and not GENERATED_FIELD.fullmatch(path[0]):
            self.missing_fields.setdefault(path, list(schema.fields))

    def _read_dynamic_references(self) -> None:
        """Handle selections, event filters and `data()`, which can read from any layer's rows."""
        for layer in self.layers:
            for name in layer.list_selections(self.parameters.definitions):
                for field_name in self.parameters.list_selection_fields(name):
                    layer.schema.read_path(parse_field(field_name))
        keys = ("expr", "on", "clear", "translate", "zoom", "toggle", "filter", "update", "events")
        for text in [*as_list(found) for found in find_values(self.parameters.definitions, *keys)]:
            if isinstance(text, str):
                self._any_table.used_paths.update(find_datum_paths(text, self.parameters.options))
        expressions = [*find_expressions(self.spec), *find_values(self.spec, "labelExpr")]
        if any(map(DATASET_REFERENCE.search, expressions)):
            self._any_table.used_paths.add(())
            for name in self.spec.get("datasets", {}):
                self.find_table({"name": name})
        for table in self.tables.values():
            table.used_paths |= self._any_table.used_paths

    @property
    def is_data_named_in_expressions(self) -> bool:
        return () in self._any_table.used_paths


def _remove_guides(value: Any) -> Any:
    if isinstance(value, list):
        return [_remove_guides(item) for item in value]
    if not isinstance(value, dict):
        return value
    ignored_keys = {*GUIDE_KEYS, "scale"}
    if "count" in (value.get("aggregate"), value.get("op")):
        ignored_keys.add("field")
    kept = {key: _remove_guides(child) for key, child in value.items() if key not in ignored_keys}
    scale = value.get("scale")
    return kept | ({"range": scale.get("range")} if isinstance(scale, dict) else {})
