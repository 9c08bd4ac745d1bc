"""Fits of increasing flexibility to simulated data, with their errors, bias and variance."""

import altair as alt
import numpy as np
import pandas as pd

from regbook.charts.layers import DASHED, GREEN, GREY, INK, ORANGE, PURPLE, label, readout, slider
from regbook.stats.coercion import Array, FloatSeries
from regbook.stats.linear import Fit, lm
from regbook.stats.smoothers import Smooth

X = alt.X("x:Q", title="x").scale(domain=[0, 20])
Y = alt.Y("y:Q", title="y").scale(domain=[200, 1200], nice=False)
SELECTED_DEGREE = "datum.degree == degree"
WIDTH, HEIGHT = 390, 180


def world(sample: pd.DataFrame, mu: Array, fit: Fit | Smooth | None = None) -> alt.LayerChart:
    """A sample and its true mean, with a fit if one is given."""
    layers = [_plot_sample(sample)]
    if fit is not None:
        curve = alt.Chart(sample.assign(y=fit.fitted).round(1))
        layers.append(curve.mark_line(color=ORANGE, strokeWidth=1.4, strokeJoin="round"))
    return alt.LayerChart(
        layer=[layer.encode(X, Y) for layer in [*layers, _plot_true_mean(sample, mu)]]
    )


def bundle(sample: pd.DataFrame, mu: Array, fitted: pd.DataFrame) -> alt.LayerChart:
    """The true mean among several samples' fitted values, which have a row for each sample."""
    subsampled = fitted.set_axis(sample["x"], axis=1).iloc[:, ::2].rename_axis("sample")
    curves = alt.Chart(subsampled.melt(value_name="y", ignore_index=False).reset_index().round(1))
    lines = curves.mark_line(color=ORANGE, strokeWidth=0.9, opacity=0.6, clip=True)
    y = Y.scale(domain=[300, 1100], nice=False)
    return alt.LayerChart(
        layer=[lines.encode(X, y, detail="sample:N"), _plot_true_mean(sample, mu).encode(X, y)]
    )


def degree_explorer(
    train: pd.DataFrame, mu: Array, errors: pd.DataFrame, degree: int
) -> alt.VConcatChart:
    """One polynomial, above the "Training" and "Test" `errors` of every degree in their index."""
    fits = {d: {"y": lm(f"y ~ poly(x, {d})", train).fitted} for d in errors.index}
    curve = _select_curve(train, fits).mark_line(color=ORANGE)
    upper_layers = [
        layer.encode(X, Y) for layer in (_plot_sample(train), curve, _plot_true_mean(train, mu))
    ]
    readout_expression = (
        "'Degree ' + degree + ': training ' + format(datum.Training, '.1f')"
        " + ', test ' + format(datum.Test, '.1f')"
    )
    return _create_explorer(upper_layers, errors, "RMSPE", readout_expression, degree)


def trade_off_explorer(
    train: pd.DataFrame, mu: Array, sigma: float, parts: pd.DataFrame, degree: int
) -> alt.VConcatChart:
    """The average fit and its spread, above each degree's "Bias²", "Variance" and "Sum"."""
    bands = {}
    for d in parts.index:
        average = lm(f"y ~ poly(x, {d})", train.assign(y=mu))
        bands[d] = {"y": average.fitted, "sd": sigma * average.hat**0.5}
    selected = _select_curve(train, bands)
    band = selected.transform_calculate(top="datum.y + 2 * datum.sd", y="datum.y - 2 * datum.sd")
    upper_layers = [
        band.mark_area(color=ORANGE, opacity=0.25).encode(X, Y, y2="top:Q"),
        selected.mark_line(color=ORANGE).encode(X, Y),
        _plot_true_mean(train, mu).encode(X, Y),
    ]
    readout_expression = (
        "'Degree ' + degree + ': bias² ' + format(datum['Bias²'], ',.0f')"
        " + ', variance ' + format(datum.Variance, ',.0f')"
    )
    return _create_explorer(upper_layers, parts, "Squared units of y", readout_expression, degree)


def _plot_sample(sample: pd.DataFrame) -> alt.Chart:
    return alt.Chart(sample.round(1), mark=alt.MarkDef("point", size=14, opacity=0.55))


def _plot_true_mean(sample: pd.DataFrame, mu: Array) -> alt.Chart:
    dashed = alt.MarkDef("line", color=INK, strokeDash=DASHED, strokeWidth=1.5)
    return alt.Chart(sample.assign(y=mu).iloc[::2].round(1), mark=dashed)


def _select_curve(sample: pd.DataFrame, curves: dict[int, dict[str, FloatSeries]]) -> alt.Chart:
    """Select the slider's curve. One row of lists per degree keeps the specification small."""
    rows = [
        {"degree": int(degree), "x": sample["x"].tolist()}
        | {name: np.round(values, 1).tolist() for name, values in columns.items()}
        for degree, columns in curves.items()
    ]
    selected = alt.Chart(alt.InlineData(values=rows)).transform_filter(SELECTED_DEGREE)
    return selected.transform_flatten([name for name in rows[0] if name != "degree"])


def _create_explorer(
    upper_layers: list[alt.Chart],
    table: pd.DataFrame,
    title: str,
    readout_expression: str,
    degree: int,
) -> alt.VConcatChart:
    """Stack `upper_layers` above a labelled line for each column of `table`."""
    max_degree = int(table.index.max())
    by_degree = alt.Chart(table.round(3).rename_axis("degree").reset_index())
    x = alt.X("degree:Q", title="Degree of the polynomial").scale(
        domain=[0, max_degree], nice=False
    )
    selected = by_degree.transform_filter(SELECTED_DEGREE)
    lower_layers = [selected.mark_rule(color=GREY).encode(x), readout(selected, readout_expression)]
    line_styles = [(ORANGE, [1, 0]), (GREEN, DASHED), (PURPLE, [2, 3])]
    for name, (colour, dash) in zip(table.columns[::-1], line_styles, strict=False):
        y = alt.Y(f"{name}:Q", title=title)
        lower_layers += [
            by_degree.mark_line(color=colour, strokeDash=dash).encode(x, y),
            selected.mark_point(color=colour, opacity=1, size=70).encode(x, y),
        ]
    # Separate the labels of lines whose final values are close.
    final_values = table.iloc[-1].sort_values()
    label_spacing = 0.09 * np.ptp(table.to_numpy())
    label_y = -np.inf
    for column, final_value in final_values.items():
        label_y = max(final_value, label_y + label_spacing)
        lower_layers.append(label(max_degree, label_y, str(column), dx=7))
    panels = [
        alt.LayerChart(layer=p, width=WIDTH, height=HEIGHT) for p in (upper_layers, lower_layers)
    ]
    return alt.VConcatChart(vconcat=panels).add_params(
        slider("degree", "Degree", 1, max_degree, 1, degree)
    )
