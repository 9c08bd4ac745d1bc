"""The regression model: the conditional distribution of the response along the line."""

import altair as alt
import numpy as np
import pandas as pd
from scipy import stats

from regbook.charts.layers import BLUE, DASHED, GREY, INK, readout, slider

GROWTH_DOMAIN, VOTE_DOMAIN = (-1, 5.5), (26, 78)
REFERENCE_GROWTHS = (-0.5, 4.0)
DENSITY_SCALE = 6.5  # units of the growth axis per unit of density


def _tabulate_densities() -> pd.DataFrame:
    """Three densities with mean 0 and variance 1."""
    z = np.linspace(-3.5, 3.5, 71)
    mode, component_sd = 0.87, np.sqrt(1 - 0.87**2)
    densities = {
        "bell": stats.norm.pdf(z),
        "skewed": stats.gamma.pdf(z, 3, loc=-np.sqrt(3), scale=1 / np.sqrt(3)),
        "two humps": (
            stats.norm.pdf(z, -mode, component_sd) + stats.norm.pdf(z, mode, component_sd)
        )
        / 2,
    }
    return pd.DataFrame({"z": z, **densities}).melt("z", var_name="shape").round(3)


def along_the_line(beta0: float, beta1: float, sigma: float) -> alt.LayerChart:
    """The vote's density, drawn sideways at two fixed growths and at one that readers choose."""
    shapes = _tabulate_densities()
    radio_buttons = alt.binding_radio(options=shapes["shape"].unique().tolist(), name="Errors")
    controls = [
        slider("at", "Growth", *REFERENCE_GROWTHS, 0.1, 2),
        slider("sigma", "Standard deviation", 3, 5, 0.1, sigma),
        alt.param(name="errors", value="bell", bind=radio_buttons),
    ]
    x = alt.X("growth:Q", title="Income growth (%)").scale(domain=GROWTH_DOMAIN, nice=False)
    y = alt.Y("vote:Q", title="Incumbent party's vote (%)").scale(domain=VOTE_DOMAIN, nice=False)

    def plot_density(growth: str, colour: str) -> alt.LayerChart:
        curve = (
            alt.Chart(shapes)
            .transform_filter("datum.shape == errors")
            .transform_calculate(
                base=growth,
                growth=f"datum.base + {DENSITY_SCALE} * datum.value / sigma",
                vote=f"{beta0} + {beta1} * datum.base + sigma * datum.z",
            )
        )
        area = curve.mark_area(orient="horizontal", color=colour, opacity=0.25)
        outline = curve.mark_line(color=colour, strokeWidth=1.5)
        return alt.LayerChart(
            layer=[area.encode(x.stack(None), y, x2="base:Q"), outline.encode(x, y, order="z:Q")]
        )

    def plot_means(growths: tuple[float, float]) -> alt.Chart:
        points = pd.DataFrame({"growth": growths, "vote": beta0 + beta1 * np.array(growths)})
        return alt.Chart(points).encode(x, y)

    mean = alt.Chart(pd.DataFrame({"row": [0]})).transform_calculate(
        growth="at", vote=f"{beta0} + {beta1} * at"
    )
    summary = (
        "'At ' + format(at, '.1f') + '% growth: mean ' + format(datum.vote, '.1f')"
        " + ', standard deviation ' + format(sigma, '.1f')"
    )
    layers = [
        *(plot_density(str(growth), GREY) for growth in REFERENCE_GROWTHS),
        plot_density("at", BLUE),
        plot_means(GROWTH_DOMAIN).mark_line(color=INK, strokeDash=DASHED, strokeWidth=1.5),
        plot_means(REFERENCE_GROWTHS).mark_point(color=GREY, opacity=1),
        mean.mark_point(color=INK, size=70, opacity=1).encode(x, y),
        readout(mean, summary),
    ]
    return alt.LayerChart(layer=layers, height=300).add_params(*controls)
