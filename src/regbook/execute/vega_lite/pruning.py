"""Removes the data that a chart does not use."""

import re
from typing import Any

from regbook.execute.results import INFINITE_COLUMNS_KEY
from regbook.execute.vega_lite.dataflow import Dataflow

HASHED_NAME = re.compile(r"data-[0-9a-f]{32}")


def prune_spec(dataflow: Dataflow) -> dict[str, Any]:
    """Return a copy of the spec with only the used datasets, and only their used columns."""
    datasets = {name: table for name, table in dataflow.tables.items() if isinstance(name, str)}
    # Altair names a dataset by a hash of all its columns.
    is_renamable = not dataflow.is_data_named_in_expressions
    new_names = {
        name: f"table-{index}" if is_renamable and HASHED_NAME.fullmatch(name) else name
        for index, name in enumerate(datasets, 1)
    }

    def copy_value(value: Any, key: str = "") -> Any:
        if isinstance(value, list):
            return [copy_value(item) for item in value]
        if not isinstance(value, dict):
            return value
        if key == "data" and (table := dataflow.tables.get(id(value.get("values")))):
            return value | {"values": table.prune_values()}
        if key == "data" and value.get("name") in new_names:
            return value | {"name": new_names[value["name"]]}
        return {name: copy_value(child, name) for name, child in value.items()}

    spec: dict[str, Any] = copy_value(
        {k: v for k, v in dataflow.spec.items() if k not in ("datasets", INFINITE_COLUMNS_KEY)}
    )
    if datasets:
        spec["datasets"] = {new_names[n]: table.prune_values() for n, table in datasets.items()}
    return spec
