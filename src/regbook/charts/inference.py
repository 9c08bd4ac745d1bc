"""Figures for intervals and tests: a hundred intervals, and the tail area that is a p-value."""

from collections.abc import Callable

import altair as alt
import numpy as np
import numpy.typing as npt
import pandas as pd
from scipy import stats

from regbook.charts.layers import GREY, ORANGE, PURPLE, readout, rule, slider

BATCH_SIZE = 100
MIN_LEVEL, MAX_LEVEL = 50, 99  # confidence levels, in per cent
AXIS_HALF_RANGE = 4.5  # centred on the true slope


def hundred_intervals(
    slopes: npt.ArrayLike, std_errors: npt.ArrayLike, df: int, truth: float
) -> alt.LayerChart:
    """Confidence intervals for a slope, a hundred at a time, at a level that readers choose."""
    table = pd.DataFrame({"slope": slopes, "se": std_errors}).round(4)
    table["k"] = np.arange(len(table))
    # Vega has no t quantile function, so the chart embeds one value for each level.
    levels = np.arange(MIN_LEVEL, MAX_LEVEL + 1) / 100
    t_quantiles = stats.t(df).ppf((1 + levels) / 2).round(4).tolist()
    intervals = (
        alt.Chart(table)
        .transform_filter(f"floor(datum.k / {BATCH_SIZE}) + 1 == batch")
        .transform_calculate(
            place=f"datum.k % {BATCH_SIZE} + 1",
            margin=f"{t_quantiles}[level - {MIN_LEVEL}] * datum.se",
            low="datum.slope - datum.margin",
            high="datum.slope + datum.margin",
            covers=f"abs(datum.slope - {truth}) <= datum.margin ? 1 : 0",
        )
    )
    x = alt.X("place:Q", title="Sample").scale(domain=[0, BATCH_SIZE + 1], nice=False)
    scale = alt.Scale(domain=[truth - AXIS_HALF_RANGE, truth + AXIS_HALF_RANGE], nice=False)
    title = "Slope (points per point)"
    span = (x, alt.Y("low:Q", title=title, scale=scale), alt.Y2("high:Q"))
    centre = (x, alt.Y("slope:Q", title=title, scale=scale))
    covering, non_covering = (
        intervals.transform_filter("datum.covers"),
        intervals.transform_filter("!datum.covers"),
    )
    coverage_count = intervals.transform_aggregate(hits="sum(covers)")
    summary = (
        f"'At the ' + level + '% level, ' + datum.hits + ' of {BATCH_SIZE} cover the true slope'"
    )
    return alt.LayerChart(
        layer=[
            covering.mark_rule(color=ORANGE, strokeWidth=1.2, opacity=0.6, clip=True).encode(*span),
            covering.mark_point(color=ORANGE, size=10, opacity=1).encode(*centre),
            non_covering.mark_rule(color=PURPLE, strokeWidth=2.8, clip=True).encode(*span),
            non_covering.mark_point(color=PURPLE, shape="diamond", size=70, opacity=1).encode(
                *centre
            ),
            rule(y=truth),
            readout(coverage_count, summary),
        ],
        height=280,
    ).add_params(
        slider("level", "Level (%)", MIN_LEVEL, MAX_LEVEL, 1, 95),
        slider("batch", "Batch", 1, len(table) // BATCH_SIZE, 1, 1),
    )


def tails(
    density: Callable[[npt.NDArray[np.float64]], npt.ArrayLike],
    title: str,
    span: tuple[float, float],
    shaded: list[tuple[float, float]],
) -> alt.LayerChart:
    """A density over `span`, with the area above each of the `shaded` ranges filled in."""

    def plot_density(low: float, high: float, point_count: int) -> alt.Chart:
        grid = np.linspace(low, high, point_count)
        return alt.Chart(pd.DataFrame({"at": grid, "density": density(grid)}).round(5)).encode(
            alt.X("at:Q", title=title).scale(domain=span, nice=False),
            alt.Y("density:Q", title="Density").stack(None),
        )

    areas = [plot_density(*bounds, 41).mark_area(color=PURPLE, opacity=0.55) for bounds in shaded]
    return alt.LayerChart(
        layer=[*areas, plot_density(*span, 161).mark_line(color=GREY)], height=200
    )
