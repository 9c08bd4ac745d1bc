"""The fields that each Vega-Lite transform reads and writes. `lookup` is in `dataflow`."""

from typing import Any

from regbook.execute.vega_lite.expressions import as_list, parse_field
from regbook.execute.vega_lite.schema import Schema

# By the key that identifies a transform: the keys whose values are the names of input fields.
INPUT_KEYS = {
    "calculate": (),
    "filter": (),
    "sample": (),
    "aggregate": (),
    "joinaggregate": (),
    "window": (),
    "bin": ("field",),
    "timeUnit": ("field",),
    "density": ("density",),
    "quantile": ("quantile",),
    "regression": ("regression", "on"),
    "loess": ("loess", "on"),
    "flatten": ("flatten",),
    "fold": ("fold",),
    "impute": ("impute", "key"),
    "pivot": ("pivot", "value"),
    "stack": ("stack",),
    "extent": ("extent",),  # last, since it is also an option of other transforms
}
AGGREGATES = ("aggregate", "joinaggregate", "window")


def get_transform_type(transform: dict[str, Any]) -> str | None:
    return next((key for key in INPUT_KEYS if key in transform), None)


def list_input_fields(transform: dict[str, Any]) -> list[str]:
    """Return the fields that `transform` names outside its expressions and predicates."""
    keys = INPUT_KEYS.get(get_transform_type(transform) or "", ())
    definitions = [*transform.get(key, []) for key in (*AGGREGATES, "sort")]
    return [
        *[*as_list(transform.get(key)) for key in (*keys, "groupby")],
        *(d["field"] for d in definitions if d.get("field") and d.get("op") != "count"),
    ]


def apply_transform(transform: dict[str, Any], schema: Schema, facet_fields: list[str]) -> Schema:
    """Return the schema of the output rows. Vega-Lite adds `facet_fields` to every `groupby`."""
    names = as_list(transform.get("as"))
    group_names = [*transform.get("groupby", []), *facet_fields]
    groups = Schema(
        dict.fromkeys(".".join(parse_field(name)) for name in group_names)
        | {name: origin for name, origin in schema.fields.items() if name in group_names}
    )

    def fill_names(*defaults: str) -> list[str]:
        return [*names, *(".".join(parse_field(name)) for name in defaults[len(names) :])]

    match transform_type := get_transform_type(transform):
        case "aggregate" | "joinaggregate" | "window":
            output = groups if transform_type == "aggregate" else schema
            for definition in transform[transform_type]:
                operation = definition["op"]
                if operation == "values":
                    schema.read_path(())
                name = definition.get("as") or f"{operation}_{definition.get('field')}"
                is_row = operation in ("argmin", "argmax")
                output = output.merge_fields({name: schema if is_row else None})
            return output
        case "bin" | "timeUnit" | "stack":
            return schema.add_fields(*names, *(f"{name}_end" for name in names[:1]))
        case "density":
            return groups.add_fields(*fill_names("value", "density"))
        case "quantile":
            return groups.add_fields(*fill_names("prob", "value"))
        case "regression" if transform.get("params"):
            return groups.add_fields("coef", "rSquared", "keys")
        case "regression" | "loess":
            return groups.add_fields(*fill_names(transform["on"], transform[transform_type]))
        case "flatten":
            return schema.add_fields(*fill_names(*transform["flatten"]))
        case "fold":
            return schema.add_fields(*fill_names("key", "value"))
        case "impute":
            return schema.add_fields(transform["impute"], transform["key"])
        case "pivot":
            return Schema(groups.fields, is_open=True)
        case None:
            schema.read_path(())
            return Schema(schema.fields, is_open=True)
    return schema.add_fields(*names)
