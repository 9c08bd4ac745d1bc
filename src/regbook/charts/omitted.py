"""Figures about causes: arrow diagrams, and a confounder whose links readers can change."""

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd

from regbook.charts.layers import DASHED, INK, ORANGE, readout, slider

EFFECT = 0.5
LABEL_PADDING = 20  # pixels between a label's centre and a vertical arrow


def arrows(
    places: Mapping[str, tuple[float, float]], links: Sequence[tuple[str, str]], width: int = 230
) -> alt.LayerChart:
    """Labels at `places` in the unit square, with an arrow for each (cause, effect) in `links`."""
    size = np.array([width, 100])
    positions = {name: size * position for name, position in places.items()}
    segments = []
    for cause, effect in links:
        displacement = positions[effect] - positions[cause]
        # An arrow stops at an ellipse drawn around each name.
        start, end = (
            1 / np.hypot(displacement[0] / (14 + 3.3 * len(name)), displacement[1] / LABEL_PADDING)
            for name in (cause, effect)
        )
        angle = np.degrees(np.arctan2(*displacement)) % 360
        segments.append(
            [
                *(positions[effect] - end * displacement),
                *(positions[cause] + start * displacement),
                angle,
            ]
        )
    channels = (
        alt.X("x:Q", axis=None).scale(domain=(0, width), nice=False),
        alt.Y("y:Q", axis=None).scale(domain=(0, 100), nice=False),
    )
    arrow_chart = alt.Chart(
        pd.DataFrame(segments, columns=["x", "y", "x2", "y2", "heading"]).round(1)
    )
    names = alt.Chart(pd.DataFrame(positions, index=["x", "y"]).T.reset_index(names="name"))
    layers = [
        arrow_chart.mark_rule(strokeWidth=1.4).encode(*channels, x2="x2:Q", y2="y2:Q"),
        arrow_chart.mark_point(shape="triangle", size=90, color=INK, opacity=1).encode(
            *channels, alt.Angle("heading:Q", scale=None)
        ),
        names.mark_text(fontSize=15).encode(*channels, text="name:N"),
    ]
    return alt.LayerChart(layer=layers, width=width, height=100)


def confounding(to_x: float, to_y: float, seed: int) -> alt.LayerChart:
    """Two groups, z = ±1, with the true effect of x within each and the line that ignores z.

    The noise is made exactly uncorrelated with z and x has variance 1, so that the slope of
    z on x is `to_x`, and the fitted slope is exactly what the bias formula says.
    """
    z = np.repeat([-1.0, 1.0], 40)
    raw = np.column_stack([np.ones(len(z)), z, np.random.default_rng(seed).normal(size=(80, 2))])
    u, noise = np.linalg.qr(raw).Q[:, 2:].T * np.sqrt(len(z))
    x = alt.X("x:Q", title="Predictor x").scale(domain=(-3.5, 3.5), nice=False)
    y = alt.Y("y:Q", title="Response y").scale(domain=(-4, 4), nice=False)
    observations = alt.Chart(
        pd.DataFrame({"z": z, "u": u, "noise": noise}).round(5)
    ).transform_calculate(
        x="toX * datum.z + sqrt(1 - toX * toX) * datum.u",
        y=f"{EFFECT} * datum.x + toY * datum.z + 0.35 * datum.noise",
        group="datum.z > 0 ? 'z = +1' : 'z = −1'",
    )
    # Both variables have mean zero, so the slope is a ratio of two plain sums.
    fitted = (
        observations.transform_calculate(xy="datum.x * datum.y", xx="datum.x * datum.x")
        .transform_aggregate(Sxy="sum(xy)", Sxx="sum(xx)")
        .transform_calculate(slope="datum.Sxy / datum.Sxx")
    )
    short_regression = (
        fitted.transform_calculate(x="[-3.5, 3.5]")
        .transform_flatten(["x"])
        .transform_calculate(y="datum.slope * datum.x")
    )
    true_lines = alt.Chart(pd.DataFrame({"z": [-1, -1, 1, 1], "x": [-3.5, 3.5] * 2}))
    return alt.LayerChart(
        layer=[
            true_lines.transform_calculate(y=f"{EFFECT} * datum.x + toY * datum.z")
            .mark_line(color=INK, strokeDash=DASHED, strokeWidth=1.2, clip=True)
            .encode(x, y, detail="z:N"),
            observations.mark_point(size=36, clip=True).encode(
                x, y, alt.Shape("group:N", title=None).legend(orient="bottom")
            ),
            short_regression.mark_line(color=ORANGE, clip=True).encode(x, y),
            readout(
                fitted, f"'Effect of x: {EFFECT:.2f}. Short slope: ' + format(datum.slope, '.2f')"
            ),
        ],
        height=280,
    ).add_params(
        slider("toX", "Link from z to x (δ)", -0.9, 0.9, 0.1, to_x),
        slider("toY", "Effect of z on y (β₂)", -1.5, 1.5, 0.1, to_y),
    )
