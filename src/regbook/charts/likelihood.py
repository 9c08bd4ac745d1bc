"""A normal density that readers fit to a sample by hand."""

import altair as alt
import numpy as np
import numpy.typing as npt
import pandas as pd

from regbook.charts.layers import BLUE, ORANGE, readout, slider

VALUE_DOMAIN, DENSITY_DOMAIN = (-1, 11), (0, 0.42)


def trial_density(y: npt.ArrayLike, mu: float, sigma: float) -> alt.LayerChart:
    """A normal density with a stem at each value of `y`, and the log-likelihood."""
    x_channel = alt.X("y:Q", title="Measurement").scale(domain=VALUE_DOMAIN, nice=False)
    y_channel = alt.Y("density:Q", title="Density").scale(domain=DENSITY_DOMAIN, nice=False)

    def compute_densities(values: npt.ArrayLike) -> alt.Chart:
        chart = alt.Chart(pd.DataFrame({"y": np.asarray(values)}))
        return chart.transform_calculate(density="densityNormal(datum.y, mu, sigma)")

    curve, sample = (
        compute_densities(np.linspace(*VALUE_DOMAIN, 121).round(2)),
        compute_densities(y),
    )
    log_likelihood = sample.transform_calculate(term="log(datum.density)").transform_aggregate(
        total="sum(term)"
    )
    return alt.LayerChart(
        layer=[
            curve.mark_line(color=ORANGE).encode(x_channel, y_channel),
            sample.mark_rule(color=BLUE, strokeWidth=1.4).encode(
                x_channel, y_channel, y2=alt.datum(0)
            ),
            sample.mark_point(opacity=1).encode(x_channel, y=alt.datum(0)),
            readout(log_likelihood, "'Log-likelihood: ' + format(datum.total, '.2f')"),
        ],
        height=220,
    ).add_params(
        slider("mu", "Mean μ", 1, 9, 0.05, mu),
        slider("sigma", "Standard deviation σ", 1, 4, 0.05, sigma),
    )
