"""Renders a live chart's controls into the page, so that loading Vega causes no layout shift."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from lxml.html import HtmlElement
from lxml.html.builder import E

type Binding = dict[str, Any]


def create_controls(spec: dict[str, Any], id_prefix: str) -> Iterator[HtmlElement]:
    for signal, binding, value in find_bound_signals(spec):
        if create_control := CONTROL_FACTORIES.get(binding["input"]):
            # Browsers restore form values on reload, but the chart restarts at its defaults.
            attributes = {"data-signal": signal, "autocomplete": "off"}
            label = (binding.get("name") or signal).strip().rstrip(":")
            control = create_control(id_prefix + signal, label, attributes, binding, value)
            control.set("class", "control")
            yield control


def find_bound_signals(spec: dict[str, Any]) -> Iterator[tuple[str, Binding, Any]]:
    """Yield Vega's name, the binding and the initial value of each signal bound to an input."""
    for parameter in spec.get("params", []):
        binding, value = parameter.get("bind"), parameter.get("value")
        if not isinstance(binding, dict):
            continue
        if "select" not in parameter:
            if "input" in binding and value is not None:
                yield parameter["name"], binding, value
            continue
        selection = parameter["select"]
        for field in selection.get("fields", []) if isinstance(selection, dict) else []:
            initial = value[0] if isinstance(value, list) and value else value
            field_binding = binding.get(field, binding)
            if "input" in field_binding:
                signal = re.sub(r"\W", "_", f"{parameter['name']}_{field}", flags=re.ASCII)
                yield (
                    signal,
                    field_binding,
                    initial.get(field) if isinstance(initial, dict) else initial,
                )


def create_slider(
    control_id: str, label: str, attributes: Binding, binding: Binding, value: Any
) -> HtmlElement:
    minimum = binding.get("min", min(0, value or 0))
    maximum = binding.get("max", max(100, value or 0))
    step = Decimal(f"{binding.get('step') or (maximum - minimum) / 100:.12g}")
    value = minimum if value is None else value
    decimal_places = max(
        len(f"{Decimal(f'{x:.12g}'):f}".partition(".")[2]) for x in (step, minimum)
    )
    value_text, *limit_texts = (
        f"{x:z.{decimal_places}f}".replace("-", "−") for x in (value, minimum, maximum)
    )
    limits = {"min": str(minimum), "max": str(maximum), "step": f"{step:f}", "value": str(value)}
    return E.div(
        E.label(label, {"for": control_id}),
        E.input(
            attributes | limits,
            {"data-decimal-places": str(decimal_places)},
            type="range",
            id=control_id,
        ),
        E.span(
            value_text, {"class": "reading"}, style=f"min-width: {max(map(len, limit_texts))}ch"
        ),
    )


def create_select(
    control_id: str, label: str, attributes: Binding, binding: Binding, value: Any
) -> HtmlElement:
    items = [E.option(text, state) for text, state in get_options(binding, value, "selected")]
    return E.div(E.label(label, {"for": control_id}), E.select(attributes, *items, id=control_id))


def create_radio_group(
    control_id: str, label: str, attributes: Binding, binding: Binding, value: Any
) -> HtmlElement:
    items = [
        E.label(E.input(attributes | state, type="radio", name=control_id), text)
        for text, state in get_options(binding, value, "checked")
    ]
    group = {"role": "radiogroup", "aria-labelledby": control_id}
    return E.div(group, E.span(label, id=control_id), E.div({"class": "options"}, *items))


def create_checkbox(
    control_id: str, label: str, attributes: Binding, binding: Binding, value: Any
) -> HtmlElement:
    state = {"checked": ""} if value else {}
    return E.div(
        E.label(label, {"for": control_id}),
        E.input(attributes | state, type="checkbox", id=control_id),
    )


def get_options(
    binding: Binding, value: Any, state_attribute: str
) -> Iterator[tuple[str, dict[str, str]]]:
    labels = dict(enumerate(binding.get("labels", [])))
    for index, option in enumerate(binding["options"]):
        state = {state_attribute: ""} if option == value else {}
        yield str(labels.get(index, option)), {"value": json.dumps(option)} | state


CONTROL_FACTORIES = {
    "range": create_slider,
    "select": create_select,
    "radio": create_radio_group,
    "checkbox": create_checkbox,
}
