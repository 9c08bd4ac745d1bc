"""Diagnostic figures: residual plots, Q-Q plots, and a movable outlier."""

import altair as alt
import numpy as np
import numpy.typing as npt
import pandas as pd
from scipy import stats

from regbook.charts.layers import GREY, ORANGE, readout, rule, slider
from regbook.charts.refit import add_regression_fields
from regbook.stats.linear import Fit
from regbook.stats.smoothers import loess

WIDTH, HEIGHT = 195, 150
SMALL_MARK_THRESHOLD = 300  # more points than this are drawn smaller
X = alt.X("x:Q", title="Predictor, x").scale(domain=[0, 12], nice=False)
Y = alt.Y("y:Q", title="Response, y").scale(domain=[0, 16], nice=False)


def residual_plot(
    fit: Fit, title: str, unit: str = "", smooth: bool = True, reach: float | None = None
) -> alt.LayerChart:
    """A half-width plot of residuals against fitted values, from -`reach` to `reach` if given."""
    table = pd.DataFrame({"fitted": fit.fitted, "resid": fit.resid})
    if smooth:
        table["trend"] = loess("resid ~ fitted", table, span=0.9).fitted
    suffix = f" ({unit})" if unit else ""
    scale = alt.Scale(domain=[-reach, reach], nice=False) if reach else alt.Scale()
    points = alt.Chart(table.round(3)).encode(
        alt.X("fitted:Q", title=f"Fitted value{suffix}")
        .scale(nice=False, padding=8)
        .axis(tickCount=4),
        alt.Y("resid:Q", title=f"Residual{suffix}", scale=scale).axis(tickCount=4),
    )
    layers = [
        rule(y=0, color=GREY),
        points.mark_point(size=10 if fit.n_obs > SMALL_MARK_THRESHOLD else 22),
    ]
    if smooth:
        layers.append(points.mark_line(color=ORANGE).encode(y="trend:Q"))
    return alt.LayerChart(layer=layers, title=title, width=WIDTH, height=HEIGHT)


def qq_plot(fit: Fit, title: str) -> alt.LayerChart:
    """A half-width normal Q-Q plot of the standardised residuals, with the line of equality."""
    normal = stats.norm.ppf((np.arange(fit.n_obs) + 0.5) / fit.n_obs)
    table = pd.DataFrame({"normal": normal, "sorted": np.sort(fit.std_resid)})
    diagonal = pd.DataFrame({"normal": [-3, 3], "sorted": [-3, 3]})
    axes = (
        alt.X("normal:Q", title="Normal quantile").axis(tickCount=4),
        alt.Y("sorted:Q", title="Standardised residual").axis(tickCount=4),
    )
    layers = [
        alt.Chart(diagonal).mark_line(color=GREY, strokeWidth=1.2).encode(*axes),
        alt.Chart(table.round(3)).mark_point(size=18).encode(*axes),
    ]
    return alt.LayerChart(layer=layers, title=title, width=WIDTH, height=HEIGHT)


def _append_outlier(
    x: npt.ArrayLike, y: npt.ArrayLike, x_expression: str, y_expression: str
) -> alt.Chart:
    """Append a point positioned by two Vega expressions, and compute each row's diagnostics."""
    table = pd.DataFrame({"x": np.append(x, 0), "y": np.append(y, 0)}).round(3)
    n = len(table)
    table["extra"] = np.arange(n) == n - 1
    positioned = alt.Chart(table).transform_calculate(
        x=f"datum.extra ? {x_expression} : datum.x", y=f"datum.extra ? {y_expression} : datum.y"
    )
    return (
        add_regression_fields(positioned, "x", "y")
        .transform_calculate(
            e="datum.dy - datum.slope * datum.dx",
            ee="datum.e * datum.e",
        )
        .transform_joinaggregate(RSS="sum(ee)")
        .transform_calculate(
            h=f"1 / {n} + datum.xx / datum.Sxx",
            r=f"datum.e / sqrt(datum.RSS / {n - 2} * (1 - datum.h))",
            cook="datum.r * datum.r / 2 * datum.h / (1 - datum.h)",
        )
    )


def _create_outlier_layers(all_points: alt.Chart) -> list[alt.Chart]:
    """Return layers for the points and the fitted lines with and without the outlier."""
    outlier = all_points.transform_filter("datum.extra")
    others = all_points.transform_filter("!datum.extra")
    lines = [chart.transform_regression("x", "y", extent=[0, 12]) for chart in (others, all_points)]
    return [
        lines[0].mark_line(color=GREY, strokeWidth=1.5, strokeDash=[2, 3], clip=True).encode(X, Y),
        lines[1].mark_line(color=ORANGE, clip=True).encode(X, Y),
        others.mark_point(size=30).encode(X, Y),
        outlier.mark_point(shape="square", size=110, opacity=1).encode(X, Y),
    ]


def fixed_outlier(
    x: npt.ArrayLike, y: npt.ArrayLike, at: tuple[float, float], title: str
) -> alt.LayerChart:
    """A half-width panel showing the effect on the fit of an outlier at coordinates `at`."""
    all_points = _append_outlier(x, y, str(at[0]), str(at[1]))
    return alt.LayerChart(
        layer=_create_outlier_layers(all_points), title=title, width=WIDTH, height=180
    )


def movable_outlier(x: npt.ArrayLike, y: npt.ArrayLike, at: tuple[float, float]) -> alt.LayerChart:
    """An outlier positioned by sliders, with its leverage, residual and Cook's distance."""
    all_points = _append_outlier(x, y, "outlier_x", "outlier_y")
    outlier = all_points.transform_filter("datum.extra")
    leverage_text = (
        "'Leverage ' + format(datum.h, '.2f') + ', standardised residual ' + format(datum.r, '.2f')"
    )
    influence_text = (
        "'Cook’s distance ' + format(datum.cook, '.2f') + ', slope ' + format(datum.slope, '.2f')"
    )
    layers = [
        *_create_outlier_layers(all_points),
        readout(outlier, leverage_text, dy=-20),
        readout(outlier, influence_text),
    ]
    return alt.LayerChart(layer=layers, height=280).add_params(
        slider("outlier_x", "x of the square", 0.5, 11.5, 0.25, at[0]),
        slider("outlier_y", "y of the square", 0.5, 15.5, 0.25, at[1]),
    )
