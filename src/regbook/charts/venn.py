"""Venn diagrams of shared variation, in which every region has its true area."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import altair as alt
import numpy as np
import pandas as pd
from scipy.optimize import approx_fprime, brentq
from scipy.spatial import KDTree

from regbook.charts.layers import BLUE, GREEN, PURPLE, label
from regbook.stats.coercion import Array
from regbook.stats.linear import lm

# Shapes are polygons, so their overlaps can be measured exactly.
VERTEX_COUNT = 120
RADIUS = float(np.sqrt(2 / (VERTEX_COUNT * np.sin(2 * np.pi / VERTEX_COUNT))))  # for an area of 1
PIXELS_PER_UNIT = 170  # on both axes
MARGIN = 0.16
DAMPING_FACTORS = [0.3] * 16 + [1] * 4  # as fractions of a full Newton step
# Keyed by the shapes that cover the region: the response is 0 and the predictors 1 and 2.
REGION_LETTERS = {
    (0,): "A",
    (1,): "B",
    (2,): "C",
    (0, 1): "D",
    (0, 2): "E",
    (1, 2): "F",
    (0, 1, 2): "G",
}
# Each shape's colour, dash pattern, and label angle in degrees.
SHAPE_STYLES = [(BLUE, [1, 0], 120), (GREEN, [7, 3], 60), (PURPLE, [2, 3], 303)]


def _create_ellipse(x: float = 0, y: float = 0, log_stretch: float = 0, shear: float = 0) -> Array:
    """The vertices of an ellipse of area 1, as a closed anticlockwise polygon."""
    angle, stretch = np.linspace(0, 2 * np.pi, VERTEX_COUNT + 1), np.exp(log_stretch)
    x_offset = RADIUS * stretch * np.cos(angle)
    return np.column_stack([x + x_offset, y + RADIUS / stretch * np.sin(angle) + shear * x_offset])


def _compute_cross_product(u: Array, v: Array) -> Array:
    return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]


def _compute_edge_offsets(points: Array, shape: Array) -> Array:
    """A row for each point and a column for each edge of `shape`: positive on the inner side."""
    return _compute_cross_product(np.diff(shape, axis=0), points[:, None] - shape[:-1])


def _compute_intersection_area(*shapes: Array) -> float:
    """The shoelace formula, over the part of each side that lies within all the other shapes."""
    area = 0.0
    for shape in shapes:
        offsets = np.hstack(
            [_compute_edge_offsets(shape, other) for other in shapes if other is not shape]
        )
        start, end = offsets[:-1], offsets[1:]
        crosses = (start < 0) != (end < 0)
        crossing = np.divide(start, start - end, out=np.zeros_like(start), where=crosses)
        inside = np.where(end < 0, crossing, 1).min(axis=1) - np.where(start < 0, crossing, 0).max(
            axis=1
        )
        area += float(_compute_cross_product(shape[:-1], shape[1:]) @ inside.clip(min=0)) / 2
    return area


def _compute_layout(data: pd.DataFrame) -> list[Array]:
    r2 = data.corr().to_numpy() ** 2
    separation = brentq(
        lambda x: _compute_intersection_area(_create_ellipse(), _create_ellipse(x)) - r2[0, 1],
        1e-9,
        2.1 * RADIUS,
    )
    circles = [_create_ellipse(), _create_ellipse(separation)]
    if len(r2) == 2:
        return circles

    # Three circles cannot match four overlaps in general, so the last shape is an ellipse.
    joint = lm("y ~ x + z", data.set_axis(["y", "x", "z"], axis=1)).r_squared
    g = r2[0, 1] + r2[0, 2] - joint
    target_areas = np.array([r2[0, 2] - g, r2[1, 2] - g, g])
    ellipse = (
        _fit_ellipse(circles, target_areas, separation / 2) if target_areas.min() >= 0 else None
    )
    if ellipse is None:
        raise ValueError(f"found no diagram with the true areas for {', '.join(data.columns)}")
    return [*circles, ellipse]


def _fit_ellipse(circles: Sequence[Array], target_areas: Array, x: float) -> Array | None:
    """Return an ellipse whose regions E, F and G have `target_areas`, or None.

    The solution is not unique, and an adaptive search is not reproducible across processors, so
    this takes a fixed sequence of damped Newton steps. Square roots weight small regions more.
    """

    def compute_residuals(parameters: Array) -> Array:
        ellipse = _create_ellipse(*parameters)
        g = _compute_intersection_area(ellipse, *circles)
        areas = np.array(
            [*(_compute_intersection_area(ellipse, circle) - g for circle in circles), g]
        )
        return np.asarray(np.sqrt(areas.clip(min=0)) - np.sqrt(target_areas))

    parameters = np.array([x, -0.3, 0, -0.3])
    for damping in DAMPING_FACTORS:
        step = np.linalg.lstsq(
            approx_fprime(parameters, compute_residuals, 1e-5), compute_residuals(parameters)
        )[0]
        parameters -= damping * step / max(1, np.linalg.norm(step))
    return (
        _create_ellipse(*parameters) if np.abs(compute_residuals(parameters)).max() < 1e-6 else None
    )


def _label_regions(shapes: Sequence[Array]) -> list[alt.Chart]:
    """Label each sufficiently large region at the point furthest from any boundary."""
    vertices = np.concatenate(shapes)
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    candidates = np.dstack(np.meshgrid(*np.linspace(low, high, 101).T)).reshape(-1, 2)
    clearance = PIXELS_PER_UNIT * np.asarray(KDTree(vertices).query(candidates)[0])
    # Symmetric candidates tie. A small linear term breaks the tie deterministically.
    scores = clearance + candidates @ [0.01, 0.03]
    inside = np.column_stack(
        [(_compute_edge_offsets(candidates, shape) > 0).all(axis=1) for shape in shapes]
    )
    letters = []
    for size in range(1, len(shapes) + 1):
        for group in combinations(range(len(shapes)), size):
            is_eligible = (inside == np.isin(range(len(shapes)), group)).all(axis=1) & (
                clearance > 5
            )
            if is_eligible.any():
                x, y = candidates[is_eligible][scores[is_eligible].argmax()].round(3)
                letters.append(label(x, y, REGION_LETTERS[group], align="center", fontSize=14))
    return letters


def venn(data: pd.DataFrame, names: Mapping[str, str]) -> alt.LayerChart:
    """Shapes of area 1 for a response and one or two predictors, given as {column: label}.

    Each pair overlaps by its squared correlation, and the predictors together cover R² of the
    response. Data for which no such diagram is found raise a ValueError.
    """
    if len(names) not in (2, 3):
        raise ValueError(f"names must list a response and one or two predictors, got {list(names)}")
    shapes = _compute_layout(data[list(names)])
    vertices = np.concatenate(shapes).round(4)
    low, high = vertices.min(axis=0) - MARGIN, vertices.max(axis=0) + MARGIN
    x_channel = alt.X("x:Q", axis=None).scale(domain=[low[0], high[0]], nice=False)
    y_channel = alt.Y("y:Q", axis=None).scale(domain=[low[1], high[1]], nice=False)
    outlines, titles = [], []
    for shape, name, (colour, dash, angle) in zip(
        shapes, names.values(), SHAPE_STYLES, strict=False
    ):
        vertex_table = pd.DataFrame(shape.round(4), columns=["x", "y"]).reset_index()
        outline = alt.Chart(vertex_table).mark_line(
            stroke=colour, fill=colour, fillOpacity=0.16, strokeDash=dash, strokeWidth=1.6
        )
        outlines.append(outline.encode(x_channel, y_channel, order="index:Q"))
        direction = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        x, y = (shape[VERTEX_COUNT * angle // 360] + 0.12 * direction).round(3)
        titles.append(label(x, y, name, align="center", fontSize=16, fontWeight="bold"))
    width, height = PIXELS_PER_UNIT * (high - low)
    return alt.LayerChart(
        layer=[*outlines, *titles, *_label_regions(shapes)], width=width, height=height
    )
