"""Figures of distributions: probability as area, degrees of correlation, and density curves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import altair as alt
import numpy as np
import numpy.typing as npt
import pandas as pd

from regbook.charts.layers import BLUE, DASHED, GREY, INK, label, readout, slider

AXIS_LIMIT = 20  # the normal density is plotted from -AXIS_LIMIT to AXIS_LIMIT
POINTS_PER_PANEL = 120


def shaded_normal(mean: float, sd: float, start: float, end: float) -> alt.VConcatChart:
    """A normal density, shaded over a movable interval, above its distribution function."""
    x = alt.X("t:Q", title="Value of y").scale(domain=[-AXIS_LIMIT, AXIS_LIMIT], nice=False)
    density = alt.Y("density:Q", title="Density").scale(domain=[0, 0.2]).axis(tickCount=4)
    cumulative = (
        alt.Y("below:Q", title="Probability to the left").scale(domain=[0, 1]).axis(tickCount=4)
    )

    def sample_interval(low: str, high: str, steps: int) -> alt.Chart:
        return alt.Chart(alt.sequence(0, steps + 1, as_="step")).transform_calculate(
            t=f"{low} + ({high} - {low}) * datum.step / {steps}",
            density="densityNormal(datum.t, mu, sigma)",
            below="cumulativeNormal(datum.t, mu, sigma)",
        )

    curve = sample_interval(f"(-{AXIS_LIMIT})", f"{AXIS_LIMIT}", 200)
    endpoints = sample_interval("one_end", "other_end", 1)
    area = "abs(cumulativeNormal(other_end, mu, sigma) - cumulativeNormal(one_end, mu, sigma))"
    readout_expression = (
        "'Probability between ' + format(min(one_end, other_end), '~g') + ' and ' "
        f"+ format(max(one_end, other_end), '~g') + ': ' + format({area}, '.3f')"
    )
    upper = alt.layer(
        sample_interval("one_end", "other_end", 100).mark_area().encode(x.title(None), density),
        curve.mark_line().encode(x.title(None), density),
        readout(endpoints.transform_filter("datum.step == 0"), readout_expression),
    )
    guide = endpoints.mark_rule(color=GREY, strokeDash=DASHED).encode(x, cumulative)
    lower = alt.layer(
        guide.encode(x2=alt.datum(-AXIS_LIMIT)),
        guide.encode(y2=alt.datum(0)),
        curve.mark_line().encode(x, cumulative),
        endpoints.mark_point(color=INK, opacity=1).encode(x, cumulative),
    )
    return alt.vconcat(upper.properties(height=170), lower.properties(height=150)).add_params(
        slider("one_end", "From", -AXIS_LIMIT, AXIS_LIMIT, 0.1, start),
        slider("other_end", "To", -AXIS_LIMIT, AXIS_LIMIT, 0.1, end),
        slider("mu", "Mean", -8, 8, 0.5, mean),
        slider("sigma", "Standard deviation", 2, 8, 0.5, sd),
    )


def correlation_gallery(correlations: Sequence[float], seed: int) -> alt.ConcatChart:
    """Simulated scatterplots with exactly these `correlations`, and an uncorrelated parabola."""
    rng = np.random.default_rng(seed)
    panels = []
    for r in correlations:
        x, noise = (
            _compute_z_scores(rng.normal(size=POINTS_PER_PANEL)),
            rng.normal(size=POINTS_PER_PANEL),
        )
        panels.append(
            _create_scatterplot(
                x, r * x + np.sqrt(1 - r**2) * _remove_linear_trend(noise, predictor=x)
            )
        )
    x = _compute_z_scores(np.linspace(-1, 1, POINTS_PER_PANEL)) * 1.4
    panels.append(
        _create_scatterplot(
            x, _remove_linear_trend(x**2 + rng.normal(0, 0.35, POINTS_PER_PANEL), predictor=x)
        )
    )
    return alt.concat(*panels, columns=3)


class Curve(NamedTuple):
    """A SciPy distribution `law`, labelled with `name` at the x-coordinate `named_at`."""

    name: str
    law: Any
    named_at: float


def densities(
    title: str, span: tuple[float, float], top: float, solid: Curve, dashed: Curve
) -> alt.LayerChart:
    """Two densities over `span`, with a y-axis from 0 to `top`."""
    grid = np.linspace(*span, 161)
    x = alt.X("t:Q", title="Value").axis(tickCount=5)
    y = alt.Y("density:Q", title="Density").scale(domain=[0, top], nice=False).axis(tickCount=4)
    layers = []
    for (name, distribution, label_x), dash in ((solid, [1, 0]), (dashed, DASHED)):
        curve = alt.Chart(pd.DataFrame({"t": grid, "density": distribution.pdf(grid)}).round(4))
        layers.append(curve.mark_line(color=BLUE, strokeDash=dash, strokeWidth=1.8).encode(x, y))
        layers.append(label(label_x, round(distribution.pdf(label_x), 4), name, dx=7, dy=-8))
    return alt.LayerChart(layer=layers, title=title, width=195, height=140)


def _compute_z_scores(values: npt.NDArray[np.float64]) -> npt.NDArray[np.float64]:
    return np.asarray((values - values.mean()) / values.std())


def _remove_linear_trend(
    values: npt.NDArray[np.float64], predictor: npt.NDArray[np.float64]
) -> npt.NDArray[np.float64]:
    """Return the standardised residuals of `values` regressed on `predictor`."""
    return _compute_z_scores(values - np.polyval(np.polyfit(predictor, values, 1), predictor))


def _create_scatterplot(x: npt.NDArray[np.float64], y: npt.NDArray[np.float64]) -> alt.Chart:
    r = round(float(np.corrcoef(x, y)[0, 1]), 2) + 0.0  # adding zero turns -0.0 into 0.0
    scale = alt.Scale(domain=[-3.9, 3.9], nice=False)
    unlabelled_axis = alt.Axis(labels=False, ticks=False, grid=False, titlePadding=4)
    points = pd.DataFrame({"x": x, "y": y}).round(3)
    chart = alt.Chart(points, title=f"r = {r:g}".replace("-", "−"), width=125, height=115)
    scatterplot: alt.Chart = chart.mark_point(size=14, opacity=0.7).encode(
        alt.X("x:Q", scale=scale, axis=unlabelled_axis),
        alt.Y("y:Q", scale=scale, axis=unlabelled_axis),
    )
    return scatterplot
