"""Figures of sampling distributions: one built up sample by sample, and several compared."""

from collections.abc import Mapping

import altair as alt
import numpy as np
import numpy.typing as npt
import pandas as pd

from regbook.charts.layers import DASHED, GREY, INK, ORANGE, histogram, readout, rule, slider

GROWTH_DOMAIN, SLOPE_DOMAIN = (-1, 5), (0, 6)
BIN_WIDTH = 0.25
PREVIOUS_LINE_COUNT = 25


def compared(
    estimates: Mapping[str, npt.ArrayLike], title: str, bins: npt.ArrayLike, truth: float
) -> alt.VConcatChart:
    """A histogram of each estimator's values, over the same `bins`, with a rule at `truth`."""
    panels = [
        alt.layer(histogram(values, title, bins, color=ORANGE), rule(x=truth)).properties(
            title=name, height=105
        )
        for name, values in estimates.items()
    ]
    return alt.VConcatChart(vconcat=panels, resolve={"scale": {"x": "shared"}})


def repeated_samples(
    growth: npt.ArrayLike, votes: npt.NDArray[np.float64], beta0: float, beta1: float
) -> alt.HConcatChart:
    """One row of `votes` with its line, beside a histogram of the slopes up to that row."""
    slope, intercept = np.polyfit(np.asarray(growth), votes.T, 1)
    sample_numbers = np.arange(1, len(votes) + 1)
    bin_starts = np.floor(slope / BIN_WIDTH) * BIN_WIDTH
    fits = alt.Chart(
        pd.DataFrame({"k": sample_numbers, "b0": intercept, "b1": slope, "low": bin_starts}).round(
            4
        )
    ).transform_filter("datum.k <= sample")
    latest = fits.transform_filter("datum.k == sample")

    x = alt.X("growth:Q", title="Income growth (%)").scale(domain=GROWTH_DOMAIN, nice=False)
    y = alt.Y("vote:Q", title="Incumbent party's vote (%)").scale(domain=[38, votes.max()])
    points = (
        alt.Chart(pd.DataFrame({"k": sample_numbers, "vote": votes.round(1).tolist()}))
        .transform_filter("datum.k == sample")
        .transform_calculate(growth=str(np.asarray(growth).tolist()))
        .transform_flatten(["growth", "vote"])
    )

    def plot_lines(chart: alt.Chart) -> alt.Chart:
        endpoints = chart.transform_calculate(growth=str(list(GROWTH_DOMAIN))).transform_flatten(
            ["growth"]
        )
        predictions = endpoints.transform_calculate(vote="datum.b0 + datum.b1 * datum.growth")
        return predictions.encode(x, y, detail="k:N")

    previous = fits.transform_filter(f"datum.k >= sample - {PREVIOUS_LINE_COUNT}")
    true_line = alt.Chart(pd.DataFrame({"k": [0], "b0": [beta0], "b1": [beta1]}))
    left = alt.layer(
        plot_lines(previous).mark_line(color=GREY, strokeWidth=0.8, opacity=0.6, clip=True),
        plot_lines(true_line).mark_line(color=INK, strokeDash=DASHED, strokeWidth=1.6),
        plot_lines(latest).mark_line(color=ORANGE, clip=True),
        points.mark_point(size=30, opacity=1).encode(x, y),
        readout(latest, "'Sample ' + datum.k + ': slope ' + format(datum.b1, '.2f')"),
    )

    span = [
        min(SLOPE_DOMAIN[0], bin_starts.min()),
        max(SLOPE_DOMAIN[1], bin_starts.max() + BIN_WIDTH),
    ]
    max_count = int(np.unique(bin_starts, return_counts=True)[1].max())
    bars = (
        fits.transform_aggregate(count="count()", groupby=["low"])
        .transform_calculate(high=f"datum.low + {BIN_WIDTH}", zero="0")
        .mark_rect(color=ORANGE, opacity=0.85)
        .encode(
            alt.X("low:Q", title="Slope (points per point)").scale(domain=span, nice=False),
            alt.Y("count:Q", title="Samples so far").scale(domain=[0, max_count + 1]),
            x2="high:Q",
            y2="zero:Q",
        )
    )
    average = fits.transform_aggregate(mean="mean(b1)")
    right = alt.layer(
        bars, rule(x=beta1), readout(average, "'Average slope ' + format(datum.mean, '.2f')")
    )
    return alt.hconcat(
        left.properties(width=200, height=240), right.properties(width=190, height=240)
    ).add_params(slider("sample", "Sample", 1, len(votes), 1, len(votes)))
