"""Describes a Matplotlib figure by its data and text, which do not depend on how it is rasterised.

Matplotlib is optional, so this module is imported only once a page has created a figure.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib import collections, colors, image, legend, lines, patches, quiver, table, text
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from regbook.execute.results import FigureElement

STYLE_PROPERTIES = {
    lines.Line2D: (
        *("color", "linestyle", "linewidth", "drawstyle"),
        *("marker", "markersize", "markerfacecolor", "markevery"),
    ),
    patches.Patch: ("facecolor", "edgecolor", "linestyle", "linewidth", "hatch"),
    collections.Collection: ("linestyle", "hatch"),
    text.Text: ("text", "color", "fontweight", "fontstyle"),
}
ZERO_THRESHOLD = 1e-11  # relative to an axis


def describe_figure(figure: Figure) -> tuple[FigureElement, ...]:
    """Call this after `figure` has been drawn, which sets its ticks and limits."""
    width, height = figure.get_size_inches()
    heading = FigureElement(f"Matplotlib figure, {width:.3g} × {height:.3g} inches")
    elements = [heading]
    # A histogram has a patch for each bar, so consecutive elements of one style are merged.
    for _, group in groupby(_describe_children(figure), lambda e: (e.description, *e.columns)):
        first, *others = members = list(group)
        columns = {name: [*e.columns[name] for e in members] for name in first.columns}
        description = first.description + f" ({len(members)} times)" * bool(others)
        elements.append(replace(first, description=description, columns=columns))
    return tuple(elements)


def _describe_children(parent: Artist) -> Iterator[FigureElement]:
    background = getattr(parent, "patch", None)
    for artist in sorted(parent.get_children(), key=lambda child: child.get_zorder()):
        if artist.get_visible() and artist is not background and type(artist).__name__ != "Spine":
            yield from _describe_artist(artist)


def _describe_artist(artist: Any) -> Iterator[FigureElement]:
    match artist:
        case Axes():
            subplot = artist.get_subplotspec()
            position = (
                subplot.get_geometry()
                if subplot
                else np.round(artist.get_position().bounds, 1).tolist()
            )
            yield FigureElement(
                f"{artist.name} axes at {position}{'' if artist.axison else ', hidden'}"
            )
            yield from _describe_children(artist)
        case Axis():
            yield _describe_axis(artist)
        case legend.Legend():
            labels = [item.get_text() for item in (artist.get_title(), *artist.get_texts())]
            yield FigureElement(f"legend: {_format_json(labels)}")
            yield from (FigureElement(f"  {_format_style(h)}") for h in artist.legend_handles if h)
        case table.Table():
            for (row, column), cell in sorted(artist.get_celld().items()):
                styles = ", ".join(map(_format_style, (cell.get_text(), cell)))
                yield FigureElement(f"table cell {row}, {column}: {styles}")
        case text.Text() if artist.get_text() or isinstance(artist, text.Annotation):
            # The positions of titles depend on font metrics.
            title_offset = getattr(artist.axes, "titleOffsetTrans", None)
            is_placed = title_offset and not artist.get_transform().contains_branch(title_offset)
            points: Any = [artist.get_position(), getattr(artist, "xy", artist.get_position())]
            yield _create_element(artist, _convert_points(artist, points) if is_placed else [])
        case lines.Line2D():
            points = artist.get_xydata()
            if isinstance(artist, lines.AxLine) and artist.axes:
                points = artist.axes.transData.inverted().transform(
                    artist.get_transform().transform(points)
                )
            yield _create_element(artist, points)
        case patches.Patch():
            yield _create_element(
                artist, artist.get_patch_transform().transform(artist.get_path().vertices)
            )
        case collections.Collection():
            yield _describe_collection(artist)
        case image.AxesImage() | image.FigureImage() | image.BboxImage():
            pixels: Any = artist.get_array()
            extent: Any = getattr(artist, "get_extent", list)()
            element = _create_element(
                artist, np.reshape(extent, (2, -1)).T, **_get_color_values(artist)
            )
            yield replace(element, description=f"{element.description}, shape {pixels.shape}")
        case _:
            yield from _describe_children(artist)


def _describe_axis(axis: Any) -> FigureElement:
    limits = axis.get_view_interval()
    margin = 1e-9 * abs(limits[1] - limits[0]) * (axis.get_scale() == "linear")
    ticks = [
        (location, label.get_text())
        for is_minor in (False, True)
        for location, label in zip(
            axis.get_ticklocs(minor=is_minor), axis.get_ticklabels(minor=is_minor), strict=False
        )
        if min(limits) - margin <= location <= max(limits) + margin and label.get_text()
    ]
    labels = [label for _, label in ticks]
    return FigureElement(
        f"{axis.axis_name} axis: {axis.get_scale()}, label {_format_json(axis.get_label_text())}, "
        f"ticks {_format_json(labels)} {axis.get_offset_text().get_text()}".rstrip(),
        {"limits and ticks": _convert_values([*limits, *(location for location, _ in ticks)])},
    )


def _describe_collection(artist: Any) -> FigureElement:
    columns = _get_color_values(artist) | {"line widths": artist.get_linewidth()}
    if artist.get_array() is None:
        columns |= {"face colors": artist.get_facecolor(), "edge colors": artist.get_edgecolor()}
    if isinstance(artist, collections.QuadMesh):
        return _create_element(artist, artist.get_coordinates(), **columns)
    if isinstance(artist, quiver.Quiver):
        return _create_element(artist, artist.get_offsets(), u=artist.U, v=artist.V, **columns)
    vertices = np.concatenate([np.empty((0, 2)), *(path.vertices for path in artist.get_paths())])
    if artist.axes and artist.get_transform().contains_branch(artist.axes.transData):
        if np.any(artist.get_offsets()):
            columns["offsets"] = artist.get_offsets()
        return _create_element(artist, vertices, **columns)
    sizes: Any = getattr(artist, "get_sizes", list)()
    return _create_element(artist, artist.get_offsets(), marker=vertices, sizes=sizes, **columns)


def _get_color_values(artist: Any) -> dict[str, Any]:
    if artist.get_array() is None:
        return {}
    name = f"values ({artist.get_cmap().name}, {type(artist.norm).__name__})"
    return {name: artist.get_array(), "color limits": artist.get_clim()}


def _create_element(artist: Artist, points: Any, **values: Any) -> FigureElement:
    coordinates = np.ma.filled(np.ma.asarray(points, dtype=float), np.nan).reshape(-1, 2)
    columns, logarithmic_columns = {}, {name for name in values if "LogNorm" in name}
    for name, column in zip("xy", coordinates.T, strict=True):
        if axis := getattr(artist.axes, f"{name}axis", None):
            threshold = ZERO_THRESHOLD * max(abs(axis.get_view_interval()))
            if axis.get_scale() == "linear":
                column = np.where(abs(column) < threshold, 0, column)
            else:
                logarithmic_columns.add(name)
        columns[name] = column
    converted = {name: _convert_values(column) for name, column in (columns | values).items()}
    return FigureElement(
        _format_style(artist),
        {name: column for name, column in converted.items() if column},
        frozenset(logarithmic_columns),
    )


def _convert_points(artist: Any, points: list[Any]) -> list[Any]:
    """An annotation's position can be a date or a category."""
    return [(artist.convert_xunits(x), artist.convert_yunits(y)) for x, y in points]


def _convert_values(values: Any) -> list[float]:
    floats: list[float] = np.ma.filled(np.ma.asarray(values, dtype=float), np.nan).ravel().tolist()
    return floats


def _format_style(artist: Artist) -> str:
    names = [*names for cls, names in STYLE_PROPERTIES.items() if isinstance(artist, cls)]
    properties = []
    for name in (*names, "alpha"):
        value = getattr(artist, f"get_{name}")()
        if name.endswith("color"):
            value = colors.to_hex(value, keep_alpha=True).removesuffix("ff")
        if value is not None and not (
            isinstance(value, str) and value in ("None", "normal", "default")
        ):
            properties.append(f"{name} {_format_json(value)}")
    return f"{type(artist).__name__}: {', '.join(properties)}"


def _format_json(value: Any) -> str:
    def convert_value(item: Any) -> Any:
        return item.tolist() if hasattr(item, "tolist") else type(item).__name__

    return json.dumps(value, ensure_ascii=False, default=convert_value)
