"""Diagrams for multiple regression: a fitted plane in perspective, and a matrix product."""

import altair as alt
import numpy as np
import numpy.typing as npt
import pandas as pd

from regbook.charts.layers import BLUE, GREY, ORANGE, label
from regbook.stats.linear import Fit

WT_DOMAIN, HP_DOMAIN, MPG_DOMAIN = (1, 6), (50, 350), (0, 35)
CELL_SIZE = 34


def _project_to_pixels(wt: npt.ArrayLike, hp: npt.ArrayLike, mpg: npt.ArrayLike) -> pd.DataFrame:
    """Project to pixel coordinates, with the origin at the lower left corner."""
    w, h, m = (
        (np.atleast_1d(values) - low) / (high - low)
        for values, (low, high) in ((wt, WT_DOMAIN), (hp, HP_DOMAIN), (mpg, MPG_DOMAIN))
    )
    coordinates = {"x": 55 + 250 * w + 140 * h, "y": 85 - 45 * w + 85 * h + 220 * m}
    return pd.DataFrame(coordinates).round(1)


def _create_canvas(data: pd.DataFrame, width: int, height: int) -> alt.Chart:
    return alt.Chart(data, width=width, height=height).encode(
        alt.X("x:Q", axis=None).scale(domain=(0, width), nice=False),
        alt.Y("y:Q", axis=None).scale(domain=(0, height), nice=False),
    )


def plane(fit: Fit) -> alt.LayerChart:
    """The fit of `mpg ~ wt + hp` as a mesh in perspective, with each car's residual."""

    def create_segments(start: pd.DataFrame, end: pd.DataFrame) -> alt.Chart:
        return _create_canvas(start.join(end, rsuffix="2"), 500, 330).encode(x2="x2:Q", y2="y2:Q")

    def create_label(wt: float, hp: float, mpg: float, text: str, **style: object) -> alt.Chart:
        x, y = _project_to_pixels(wt, hp, mpg).iloc[0]
        return label(x, y, text, **style)

    weights, powers = range(1, 7), range(50, 351, 100)
    starts = pd.DataFrame(
        [(w, HP_DOMAIN[0]) for w in weights] + [(WT_DOMAIN[0], h) for h in powers]
    )
    ends = pd.DataFrame([(w, HP_DOMAIN[1]) for w in weights] + [(WT_DOMAIN[1], h) for h in powers])
    edges = [side.set_axis(["wt", "hp"], axis=1) for side in (starts, ends)]
    base_grid = create_segments(*(_project_to_pixels(e["wt"], e["hp"], 0) for e in edges))
    mesh = create_segments(*(_project_to_pixels(e["wt"], e["hp"], fit.predict(e)) for e in edges))
    vertical_axis = create_segments(
        *(_project_to_pixels(WT_DOMAIN[0], HP_DOMAIN[0], m) for m in MPG_DOMAIN)
    )
    observed_points, fitted_points = (
        _project_to_pixels(fit.data["wt"], fit.data["hp"], m) for m in (fit.y, fit.fitted)
    )
    points = _create_canvas(observed_points.assign(above=fit.resid.to_numpy() > 0), 500, 330)
    layers = [
        base_grid.mark_rule(color=GREY, opacity=0.45),
        vertical_axis.mark_rule(color=GREY),
        mesh.mark_rule(color=ORANGE, strokeWidth=1.2),
        create_segments(observed_points, fitted_points).mark_rule(color=BLUE, strokeWidth=1.2),
        points.transform_filter("datum.above").mark_point(opacity=1, size=40),
        points.transform_filter("!datum.above").mark_point(opacity=1, size=32, filled=False),
        *(
            create_label(w, HP_DOMAIN[0], 0, str(w), align="center", dx=-3, dy=12)
            for w in weights[1:-1]
        ),
        *(create_label(WT_DOMAIN[1], h, 0, str(h), dx=10, dy=6) for h in powers),
        *(
            create_label(WT_DOMAIN[0], HP_DOMAIN[0], m, str(m), align="right", dx=-6)
            for m in (0, 10, 20, 30)
        ),
        create_label(
            3.3, HP_DOMAIN[0], 0, "Weight (1,000 pounds)", align="center", dy=36, angle=10
        ),
        create_label(
            WT_DOMAIN[1], 200, 0, "Power (horsepower)", align="center", dx=14, dy=42, angle=329
        ),
        label(14, 195, "Economy (miles per gallon)", align="center", angle=270),
    ]
    return alt.LayerChart(layer=layers)


def product(left: npt.ArrayLike, right: npt.ArrayLike, row: int, column: int) -> alt.LayerChart:
    """Two matrices and their product, shading the row and column that make one entry."""
    A, B = np.asarray(left), np.asarray(right)
    height = CELL_SIZE * max(len(A), len(B))
    cells, signs, start = [], [], 0
    for M, highlighted, sign in (
        (A, np.s_[row, :], "×"),
        (B, np.s_[:, column], "="),
        (A @ B, np.s_[row, column], ""),
    ):
        shaded = np.zeros(M.shape, dtype=bool)
        shaded[highlighted] = True
        for (i, j), value in np.ndenumerate(M):
            x, y = start + CELL_SIZE * (j + 0.5), height / 2 + CELL_SIZE * ((len(M) - 1) / 2 - i)
            cells.append({"x": x, "y": y, "value": value, "shaded": shaded[i, j]})
        start += CELL_SIZE * (M.shape[1] + 1)
        if sign:
            signs.append(
                label(start - CELL_SIZE / 2, height / 2, sign, align="center", fontSize=20)
            )
    grid = _create_canvas(pd.DataFrame(cells), start - CELL_SIZE, height)
    layers = [
        grid.transform_filter("datum.shaded").mark_square(
            size=CELL_SIZE**2, color=BLUE, opacity=0.3
        ),
        grid.mark_point(shape="square", size=CELL_SIZE**2, filled=False, color=GREY, strokeWidth=1),
        grid.mark_text(fontSize=16).encode(text="value:Q"),
        *signs,
    ]
    return alt.LayerChart(layer=layers)
