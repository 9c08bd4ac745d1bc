"""Finds the values that a chart's scales cannot show, after its transforms have run."""

import json
from collections.abc import Iterator
from typing import Any

from regbook.execute.kernel.vega import compile_spec, compute_scenegraph
from regbook.execute.results import ChartError
from regbook.execute.vega_lite.dataflow import Dataflow
from regbook.execute.vega_lite.expressions import as_list, parse_field

PROBE_NAME = "regbook_probe"
DISCRETE_SCALES = ("ordinal", "band", "point")


def validate_scales(dataflow: Dataflow) -> None:
    """Raise `ChartError` for a value outside a discrete domain, or one that has no logarithm."""
    if not _may_drop_values(dataflow):
        return
    vega_spec = compile_spec(json.dumps(dataflow.spec))
    _add_probes(vega_spec, {})
    if findings := list(_read_probes(compute_scenegraph(vega_spec)["scenegraph"])):
        _, channel, scale_type, field = cause = min(finding[:-1] for finding in findings)
        values = list(dict.fromkeys(finding[-1] for finding in findings if finding[:-1] == cause))
        advice = "add them to its `domain`"
        if scale_type == "log":
            advice = "keep zero out of the data and the `domain`, or use `symlog`"
        message = (
            f"the {scale_type} {channel} scale of this chart cannot show these values of "
            f"`{field}`: {', '.join(values[:5])}{', …' * (len(values) > 5)}; {advice}, "
            "or filter out their rows"
        )
        raise ChartError(message, "chart-scale")


def _may_drop_values(dataflow: Dataflow) -> bool:
    """Most charts need no second run: they have no such scale, or their source data fits it."""
    channels = [*layer.list_channels() for layer in dataflow.layers]
    for channel, definition, _ in channels:
        scale = definition.get("scale") or {}
        if scale.get("type") == "log":
            return True
        is_discrete = definition.get("type") in ("nominal", "ordinal")
        if is_discrete and isinstance(domain := scale.get("domain"), list):
            for other_channel, other, column in channels:
                if other_channel == channel and other.keys() & {"field", "datum"}:
                    values = (
                        column.table.get_values(column.name) if column else [other.get("datum")]
                    )
                    if any(value not in domain for value in values):
                        return True
    return False


def _add_probes(group: dict[str, Any], scales: dict[str, Any]) -> None:
    """Beside each mark, add a text mark for each scale, which prints the values that it drops."""
    scales = scales | {scale["name"]: scale for scale in group.get("scales", [])}
    for mark in list(group.get("marks", [])):
        if mark["type"] == "group":
            _add_probes(mark, scales)
            continue
        for channel, rules in mark.get("encode", {}).get("update", {}).items():
            preceding_tests: list[str] = []
            for rule in as_list(rules):
                scale = scales.get(str(rule.get("scale")), {})
                is_discrete = scale.get("type") in DISCRETE_SCALES and isinstance(
                    scale["domain"], list
                )
                if (is_discrete or scale.get("type") == "log") and "from" in mark:
                    tests = [*preceding_tests, *as_list(rule.get("test"))]
                    text = {"signal": _create_probe_expression(channel, rule, scale, tests)}
                    probe = {
                        "type": "text",
                        "from": mark["from"],
                        "encode": {"update": {"text": text}},
                    }
                    group["marks"].append(probe | {"name": f"{PROBE_NAME}_{id(probe)}"})
                preceding_tests += [f"!({test})" for test in as_list(rule.get("test"))]


def _create_probe_expression(
    channel: str, rule: dict[str, Any], scale: dict[str, Any], tests: list[str]
) -> str:
    field, name = rule.get("field"), json.dumps(scale["name"])
    if isinstance(field, str):
        value = "datum" + "".join(f"[{json.dumps(key)}]" for key in parse_field(field))
    else:
        field, value = "datum", rule.get("signal") or json.dumps(rule.get("value"))
    is_dropped, rank = f"!isValid(scale({name}, {value}))", "'0'"
    if scale["type"] == "log":
        is_dropped = f"!isFinite(scale({name}, {value}))"
        # One zero invalidates the scale for the other values too, so it is reported first.
        rank = f"({value} > 0 ? '1' : '0')"
    condition = " && ".join(f"({test})" for test in [*tests, f"isValid({value})", is_dropped])
    channel = {"fill": "color", "stroke": "color"}.get(channel, channel.removesuffix("c"))
    cause = ", ".join(map(json.dumps, [channel, scale["type"], field]))
    return f"{condition} ? [{rank}, {cause}, toString({value})] : ''"


def _read_probes(node: dict[str, Any]) -> Iterator[list[str]]:
    for item in node.get("items", []):
        if node.get("name", "").startswith(PROBE_NAME):
            yield from filter(None, [item.get("text")])
        else:
            yield from _read_probes(item)
