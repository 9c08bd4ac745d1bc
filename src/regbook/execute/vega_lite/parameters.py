"""A chart's parameters: the values that a reader can give them, and the fields that they test."""

import math
from typing import Any

from regbook.execute.vega_lite.expressions import (
    as_list,
    find_expressions,
    find_identifiers,
    find_values,
)

MAX_SLIDER_STEPS = 128


class Parameters:
    def __init__(self, spec: dict[str, Any]) -> None:
        self.definitions = [
            *found for found in find_values(spec, "params") if isinstance(found, list)
        ]
        self._by_name = {definition["name"]: definition for definition in self.definitions}
        self._encodings = [e for e in find_values(spec, "encoding") if isinstance(e, dict)]
        self._repeated = [*_list_repeated(repeat) for repeat in find_values(spec, "repeat")]
        # Only the parameters whose values can be enumerated.
        self.options = {
            name: options
            for name, definition in self._by_name.items()
            if (options := _list_options(definition))
        }

    def list_selection_fields(self, name: str) -> list[str]:
        """Return the fields that a row needs, to be tested against the selection `name`."""
        definition = self._by_name.get(name, {})
        if not (select := definition.get("select")):
            return []
        select = select if isinstance(select, dict) else {"type": select}
        keys = [*value for value in as_list(definition.get("value")) if isinstance(value, dict)]
        channels = [*select.get("encodings", []), *keys]
        if select["type"] == "interval" and "encodings" not in select:
            channels += ["x", "y", "longitude", "latitude"]
        definitions = [
            encoding.get(channel) for encoding in self._encodings for channel in channels
        ]
        fields = [*select.get("fields", []), *keys]
        for field in find_values(definitions, "field"):
            fields += [field] if isinstance(field, str) else self._repeated
        return fields

    def is_constant_switch(self, predicate: Any) -> bool:
        """Return whether `predicate` tests no row, but only parameters that never change."""
        names = find_identifiers(predicate) if isinstance(predicate, str) else set()
        is_row_independent = "datum" not in names and bool(names & self._by_name.keys())
        return is_row_independent and not self.find_inputs({"filter": predicate})

    def find_inputs(self, value: Any) -> set[str]:
        """Return the parameters that a reader controls and that part of a spec depends on."""
        inputs, visited, pending = set[str](), set[str](), [value]
        while pending:
            current = pending.pop()
            names = {*find_identifiers(e) for e in find_expressions(current)}
            names |= {*find_values(current, "param")}
            for name, definition in self._by_name.items():
                is_selection = "select" in definition  # which also defines signals such as NAME_x
                is_named = name in names or (
                    is_selection and any(n.startswith(f"{name}_") for n in names)
                )
                if is_named and name not in visited:
                    visited.add(name)
                    pending.append(definition)
                    if definition.keys() & {"select", "bind", "on"}:
                        inputs.add(name)
        return inputs


def _list_repeated(repeat: Any) -> list[str]:
    lists = repeat.values() if isinstance(repeat, dict) else [repeat]
    return [*as_list(names) for names in lists]


def _list_options(definition: dict[str, Any]) -> list[Any]:
    if definition.keys() & {"select", "expr", "on"}:
        return []
    initial = [definition["value"]] if definition.get("value") is not None else []
    match definition.get("bind"):
        case None:
            return initial
        case {"options": options}:
            return [*(option for option in options if option is not None), *initial]
        case {"input": "checkbox"}:
            return [True, False]
        case {"input": "range", "min": minimum, "max": maximum, "step": step} if step > 0:
            step_count = math.floor((maximum - minimum) / step + 1e-9)
            if step_count < MAX_SLIDER_STEPS:
                indices = dict.fromkeys([step_count, *range(step_count)])  # both ends first
                return [round(minimum + index * step, 12) for index in indices]
    return []
