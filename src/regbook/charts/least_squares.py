"""Figures of the least-squares criterion for the elections: squares, springs and contours."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from regbook.charts.layers import GREY, ORANGE, PURPLE, label, readout, slider
from regbook.stats.linear import lm

WIDTH, HEIGHT = 440, 290
GROWTH_DOMAIN, VOTE_DOMAIN = (-1, 5), (40, 66)
COIL_COUNT = 12


def trial_line(
    hibbs: pd.DataFrame, b0: float, b1: float, show: str | None = None
) -> alt.LayerChart:
    """A line with residuals drawn as "squares" or "springs". Without `show`, it has controls."""
    if show:
        controls = [alt.param(name=n, value=v) for n, v in (("b0", b0), ("b1", b1), ("show", show))]
    else:
        radio_buttons = alt.binding_radio(options=["squares", "springs"], name="Draw")
        controls = [
            slider("b0", "Intercept", 40, 56, 0.05, b0),
            slider("b1", "Slope", -1, 6, 0.02, b1),
            alt.param(name="show", value="squares", bind=radio_buttons),
        ]
    x = alt.X("growth:Q", title="Income growth (%)").scale(domain=GROWTH_DOMAIN, nice=False)
    y = alt.Y("vote:Q", title="Incumbent party's vote (%)").scale(domain=VOTE_DOMAIN, nice=False)
    points = alt.Chart(hibbs[["growth", "vote"]]).encode(x, y)
    residuals = points.transform_calculate(
        height="b0 + b1 * datum.growth", miss="datum.vote - datum.height"
    )

    # The axes have different units, so a square on the page needs its width converted.
    aspect = (np.ptp(GROWTH_DOMAIN) / WIDTH) / (np.ptp(VOTE_DOMAIN) / HEIGHT)
    squares = (
        residuals.transform_filter("show == 'squares'")
        .transform_calculate(edge=f"datum.growth - {aspect:.6f} * datum.miss")
        .mark_rect(color=PURPLE, fillOpacity=0.16, stroke=PURPLE, strokeWidth=0.8, clip=True)
        .encode(x2="edge:Q", y2="height:Q")
    )
    springs = (
        residuals.transform_filter("show == 'springs'")
        .transform_window(spring="row_number()")
        .transform_calculate(turn=f"sequence(0, {COIL_COUNT + 1})")
        .transform_flatten(["turn"])
        .transform_calculate(
            growth=f"datum.growth + (datum.turn % {COIL_COUNT} ? (datum.turn % 2 - 0.5) / 11 : 0)",
            vote=f"datum.height + datum.miss * datum.turn / {COIL_COUNT}",
        )
        .mark_line(color=PURPLE, strokeWidth=1.2, strokeJoin="round", clip=True)
        .encode(detail="spring:N", order="turn:Q")
    )
    line = (
        alt.Chart(pd.DataFrame({"growth": GROWTH_DOMAIN}))
        .transform_calculate(vote="b0 + b1 * datum.growth")
        .mark_line(color=ORANGE, clip=True)
        .encode(x, y)
    )
    total = residuals.transform_calculate(square="datum.miss * datum.miss").transform_aggregate(
        q="sum(square)"
    )
    rss_readout = readout(total, "'Sum of squares: ' + format(datum.q, '.1f')")
    layers = [squares, springs, line, points.mark_point(opacity=1), rss_readout]
    return alt.LayerChart(layer=layers, width=WIDTH, height=HEIGHT).add_params(*controls)


def contours(hibbs: pd.DataFrame, levels: Sequence[float]) -> alt.LayerChart:
    """Contours of the residual sum of squares at `levels`, over intercept and slope."""
    fit = lm("vote ~ growth", hibbs)
    X, estimates = fit.X.to_numpy(), fit.coef.to_numpy()
    # The sum of squares is quadratic in the coefficients, so each contour is an ellipse.
    inverse_cholesky = np.linalg.inv(np.linalg.cholesky(X.T @ X))
    angle = np.linspace(0, 2 * np.pi, 73)
    ellipse = np.column_stack([np.cos(angle), np.sin(angle)]) @ inverse_cholesky

    contour_tables, labels = [], []
    for level in levels:
        contour = estimates + np.sqrt(level - fit.rss) * ellipse
        contour_tables.append(
            pd.DataFrame(contour, columns=["b0", "b1"]).assign(level=level, angle=angle)
        )
        b0, b1 = contour[contour[:, 1].argmin()]
        labels.append(label(b0, b1, f"{level:g}", align="center", dy=9))
    x = alt.X("b0:Q", title="Trial intercept (% of the vote)")
    y = alt.Y("b1:Q", title="Trial slope (points per point)")
    contour_lines = alt.Chart(pd.concat(contour_tables).round(4)).mark_line(
        color=GREY, strokeWidth=1.2
    )
    minimum = alt.Chart(pd.DataFrame([estimates], columns=["b0", "b1"]))
    return alt.LayerChart(
        layer=[
            contour_lines.encode(x, y, detail="level:N", order="angle:Q"),
            minimum.mark_point(shape="cross", size=130, color=ORANGE, opacity=1).encode(x, y),
            *labels,
        ],
        height=HEIGHT,
    )
