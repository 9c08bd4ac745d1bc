"""Renders a chart, and rejects it if a layer draws nothing or a scale drops values."""

import itertools
import json
import math
import re
from typing import Any

from lxml import etree

from regbook.execute.kernel.scale_checks import validate_scales
from regbook.execute.kernel.vega import render_svg
from regbook.execute.results import ChartError
from regbook.execute.vega_lite.dataflow import Dataflow
from regbook.execute.vega_lite.layers import Layer

MAX_STATE_COUNT = 128  # each one takes a render
PLACEMENT_CHANNELS = ("x", "y", "x2", "y2", "text")
TRANSLATION = re.compile(r"translate\(([-+\d.e]+),([-+\d.e]+)\)")
MARK_GROUP = re.compile(r"mark-(\w+) role-(?:mark|scope) (\w*?(?:marks|pathgroup))")


def render_checked_svg(spec_json: str) -> str:
    svg, dataflow = render_svg(spec_json), Dataflow(json.loads(spec_json))
    validate_scales(dataflow)
    groups = _find_mark_groups(svg)
    for layer in dataflow.layers:
        # One function can draw several variants of a figure, by switching layers off.
        predicates = [transform.get("filter") for transform in layer.transforms]
        if any(map(dataflow.parameters.is_constant_switch, predicates)) and any(groups.values()):
            continue
        if not _is_drawn(layer, groups) and not _may_draw_in_another_state(layer, dataflow):
            subject = f"{', '.join(layer.location)} of this chart".removeprefix(" of ")
            message = (
                f"{subject} (a `{layer.mark['type']}` mark) draws nothing in any state; "
                "its data is empty, filtered out, missing or clipped"
            )
            if layer.mark["type"] in ("line", "area"):
                message += ", or has only one point for each line"
            raise ChartError(message, "empty-chart")
    return svg


def _find_mark_groups(svg: str) -> dict[str, bool]:
    """Return whether each of Vega's marks draws anything, in any facet, by its name."""
    root = etree.fromstring(svg.encode(), etree.XMLParser(recover=True, huge_tree=True))
    clip_sizes = {
        f"url(#{clip.get('id')})": [float(rectangle.get(key, "inf")) for key in ("width", "height")]
        for clip in root.iter("{*}clipPath")
        for rectangle in clip
    }
    groups: dict[str, bool] = {}
    for group in root.iter("{*}g"):
        if match := MARK_GROUP.fullmatch(group.get("class", "")):
            mark_type, name = match.groups()
            items = list(group) if mark_type != "group" else []
            if size := clip_sizes.get(group.get("clip-path", "")):
                items = [item for item in items if not _is_clipped(item, *size)]
            groups[name] = groups.get(name, False) or any(_is_visible(i, mark_type) for i in items)
    return groups


def _is_clipped(item: etree._Element, width: float, height: float) -> bool:
    """Return whether a point or a label lies outside the plot."""
    if not (position := TRANSLATION.match(item.get("transform", ""))):
        return False
    is_point = etree.QName(item).localname != "line"
    x, y = map(float, position.groups())
    return is_point and not (-1 <= x <= width + 1 and -1 <= y <= height + 1)


def _is_visible(item: etree._Element, mark_type: str) -> bool:
    if etree.QName(item).localname == "a":
        return any(_is_visible(child, mark_type) for child in item)
    if mark_type == "text":
        return bool("".join(item.itertext()).strip())
    if mark_type in ("line", "area") and item.get("stroke-linecap", "butt") == "butt":
        # An area with one point has one segment, between its two edges.
        minimum_count = 1 if mark_type == "line" else 2
        subpaths = item.get("d", "").split("M")
        return any(len(re.findall("[LC]", path)) >= minimum_count for path in subpaths)
    return True


def _is_drawn(layer: Layer, groups: dict[str, bool]) -> bool:
    """A layer has several marks if it is composite, such as a box plot, and one is enough."""
    matches = [is_drawn for name, is_drawn in groups.items() if re.match(layer.name_pattern, name)]
    # A facet without rows has no marks at all.
    return any(matches or groups.values())


def _may_draw_in_another_state(layer: Layer, dataflow: Dataflow) -> bool:
    parameters = dataflow.parameters
    filters = [t for t in layer.transforms if "filter" in t and parameters.find_inputs(t)]
    other_inputs = parameters.find_inputs(
        [
            *(transform for transform in layer.transforms if "filter" not in transform),
            *(layer.encoding.get(channel) for channel in PLACEMENT_CHANNELS),
            {"text": layer.mark.get("text")},
        ]
    )
    if any(definition.get("bind") == "scales" for definition in parameters.definitions):
        unclipped_svg = render_svg(json.dumps(dataflow.spec)).replace(" clip-path=", " data-clip=")
        if _is_drawn(layer, _find_mark_groups(unclipped_svg)):  # a reader can pan to it
            return True
    if not (names := sorted(other_inputs | parameters.find_inputs(filters))):
        return False
    options = [parameters.options.get(name, []) for name in names]
    if 0 < math.prod(map(len, options)) <= MAX_STATE_COUNT:
        states = (dict(zip(names, values, strict=True)) for values in itertools.product(*options))
        return any(_is_drawn_in(layer, _create_variant(dataflow.spec, s, [])) for s in states)
    # There are too many states to render, but none has more rows than the unfiltered layer.
    return bool(other_inputs) or _is_drawn_in(layer, _create_variant(dataflow.spec, {}, filters))


def _is_drawn_in(layer: Layer, spec: dict[str, Any]) -> bool:
    return _is_drawn(layer, _find_mark_groups(render_svg(json.dumps(spec))))


def _create_variant(value: Any, state: dict[str, Any], removed_filters: list[Any]) -> Any:
    """Copy a spec, with other initial values for its parameters and without some filters."""
    if isinstance(value, list):
        items = (item for item in value if item not in removed_filters)
        return [_create_variant(item, state, removed_filters) for item in items]
    if not isinstance(value, dict):
        return value
    if "bind" in value and value.get("name") in state:
        return value | {"value": state[value["name"]]}
    return {
        key: child
        if key in ("data", "datasets")
        else _create_variant(child, state, removed_filters)
        for key, child in value.items()
    }
