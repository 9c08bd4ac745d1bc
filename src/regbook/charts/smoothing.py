"""Smoothers of the California schools' test scores, and the local fits of loess."""

from collections.abc import Mapping

import altair as alt
import numpy as np
import pandas as pd

from regbook.charts.layers import BLUE, DASHED, GREEN, GREY, INK, ORANGE, PURPLE, readout, slider
from regbook.stats.linear import Fit
from regbook.stats.smoothers import Smooth, loess

AXIS_TITLES = {"STR": "Pupils per teacher", "income": "Average income (thousands of dollars)"}
SCORE = alt.Y("score:Q", title="Test score (points)").scale(domain=[600, 730], nice=False)


def curves(
    schools: pd.DataFrame,
    predictor: str,
    fits: Mapping[str, Fit | Smooth],
    between: tuple[float, float] | None = None,
) -> alt.LayerChart:
    """The districts and up to three fits, drawn over the data's range or `between` two values."""
    predictions = pd.concat(
        _predict_on_grid(fit, predictor, between).assign(fit=n) for n, fit in fits.items()
    )
    names, legend = list(fits), alt.Legend(title=None, symbolSize=700) if len(fits) > 1 else None
    dashes, colours = [[1, 0], DASHED, [2, 3]], [ORANGE, PURPLE, GREEN]
    lines = alt.Chart(predictions).mark_line(clip=True)
    points = _plot_districts(schools, predictor)
    return alt.LayerChart(
        layer=[
            points,
            lines.encode(
                _create_x_channel(predictor),
                SCORE,
                alt.Color("fit:N", legend=legend).scale(domain=names, range=colours),
                alt.StrokeDash("fit:N", legend=legend).scale(domain=names, range=dashes),
            ),
        ]
    )


def local_fit(schools: pd.DataFrame, at: float, span: float) -> alt.LayerChart:
    """The window, the weights and the parabola behind the loess curve at one income."""
    income, x = schools["income"], _create_x_channel("income")
    distance = (income - at).abs()
    bandwidth = distance.nsmallest(int(span * len(schools))).max()
    weight = (1 - (distance / bandwidth) ** 3).clip(lower=0) ** 3
    parabola = np.poly1d(np.polyfit(income, schools["score"], 2, w=weight**0.5))
    grid = np.linspace(at - bandwidth, at + bandwidth, 31)
    local = pd.DataFrame({"income": grid, "score": parabola(grid)}).round(2)

    window = alt.Chart(pd.DataFrame({"income": [at - bandwidth], "end": [at + bandwidth]}).round(2))
    points = alt.Chart(schools[["income", "score"]].assign(weight=weight).round(2))
    loess_curve = alt.Chart(_predict_on_grid(loess("score ~ income", schools, span), "income"))
    centre = alt.Chart(local.iloc[[len(grid) // 2]])
    size = alt.Size("weight:Q", legend=None).scale(range=[14, 80])
    return alt.LayerChart(
        layer=[
            window.mark_rect(color=GREY, opacity=0.15).encode(x, x2="end:Q"),
            points.mark_point(opacity=0.5).encode(x, SCORE, size),
            loess_curve.mark_line(color=PURPLE, strokeDash=DASHED).encode(x, SCORE),
            alt.Chart(local).mark_line(color=ORANGE, strokeWidth=3).encode(x, SCORE),
            centre.mark_point(shape="diamond", size=170, color=INK, opacity=1).encode(x, SCORE),
        ]
    )


def span_explorer(schools: pd.DataFrame, span: float) -> alt.LayerChart:
    """Loess on income with a slider for the span, beside the curve for a span of 1."""
    fits = {step / 10: loess("score ~ income", schools, step / 10) for step in range(1, 11)}
    predictions = pd.concat(
        _predict_on_grid(fit, "income").assign(span=s) for s, fit in fits.items()
    )
    df_table = pd.DataFrame({"span": list(fits), "df": [fit.df for fit in fits.values()]}).round(1)
    span_filter, x = "abs(datum.span - span) < 0.01", _create_x_channel("income")
    full_span_curve = alt.Chart(_predict_on_grid(fits[1], "income"))
    curve = alt.Chart(predictions).transform_filter(span_filter)
    readout_expression = (
        "'Span ' + format(span, '.1f') + ': ' + format(datum.df, '.1f') + ' degrees of freedom'"
    )
    return alt.LayerChart(
        layer=[
            _plot_districts(schools, "income"),
            full_span_curve.mark_line(color=PURPLE, strokeDash=DASHED).encode(x, SCORE),
            curve.mark_line(color=ORANGE, clip=True).encode(x, SCORE),
            readout(alt.Chart(df_table).transform_filter(span_filter), readout_expression),
        ]
    ).add_params(slider("span", "Span", 0.1, 1, 0.1, span))


def _create_x_channel(predictor: str) -> alt.X:
    return alt.X(f"{predictor}:Q", title=AXIS_TITLES[predictor]).scale(nice=False, padding=8)


def _plot_districts(schools: pd.DataFrame, predictor: str) -> alt.Chart:
    mark = alt.MarkDef("point", color=BLUE, size=18, opacity=0.5)
    points = alt.Chart(schools[[predictor, "score"]].round(2), mark=mark)
    return points.encode(_create_x_channel(predictor), SCORE)


def _predict_on_grid(
    fit: Fit | Smooth, predictor: str, between: tuple[float, float] | None = None
) -> pd.DataFrame:
    low, high = between or (fit.data[predictor].min(), fit.data[predictor].max())
    # Both predictors are right-skewed, so the grid is denser at low values.
    grid = pd.DataFrame({predictor: np.geomspace(low, high, 160)})
    return grid.assign(score=fit.predict(grid)).round(2)
