"""Figures of residuals for the elections: distances from a line, and a point that can be moved."""

import altair as alt
import numpy.typing as npt
import pandas as pd

from regbook.charts.layers import GREY, ORANGE, PURPLE, readout, slider
from regbook.charts.refit import add_regression_fields

GROWTH_DOMAIN, VOTE_DOMAIN = (-1, 5), (38, 66)
X = alt.X("growth:Q", title="Income growth (%)").scale(domain=GROWTH_DOMAIN, nice=False)
Y = alt.Y("vote:Q", title="Incumbent party's vote (%)").scale(domain=VOTE_DOMAIN, nice=False)


def distances(
    elections: pd.DataFrame, heights: npt.ArrayLike, title: str, line: alt.MarkDef | None = None
) -> alt.LayerChart:
    """A half-width panel that joins each election to a line with the given `heights`."""
    table = elections[["growth", "vote"]].copy()
    table["height"] = pd.Series(heights, index=table.index)
    points = alt.Chart(table.round(3)).encode(X, Y)
    line_layer = points.transform_calculate(vote="datum.height")
    line_layer.mark = line or alt.MarkDef("line", color=ORANGE)
    return alt.LayerChart(
        layer=[
            points.mark_rule(color=PURPLE, strokeWidth=1.5).encode(y2="height:Q"),
            line_layer,
            points.mark_point(size=30, opacity=1),
        ],
        title=title,
        width=195,
        height=220,
    )


def movable_point(hibbs: pd.DataFrame, year: int, growth: float, vote: float) -> alt.LayerChart:
    """The least-squares line, refitted as sliders move the election of `year`."""
    original = alt.Chart(hibbs).encode(X, Y)
    is_moved = f"datum.year == {year}"
    positioned = alt.Chart(hibbs).transform_calculate(
        growth=f"{is_moved} ? moved_growth : datum.growth",
        vote=f"{is_moved} ? moved_vote : datum.vote",
    )
    refitted = add_regression_fields(positioned, "growth", "vote").transform_calculate(
        fitted="datum.ybar + datum.slope * datum.dx",
        up="max(datum.vote - datum.fitted, 0)",
        down="min(datum.vote - datum.fitted, 0)",
    )
    points, moved = refitted.encode(X, Y), refitted.transform_filter(is_moved)
    line = (
        moved.transform_calculate(end=str(list(GROWTH_DOMAIN)))
        .transform_flatten(["end"])
        .transform_calculate(
            growth="datum.end", vote="datum.ybar + datum.slope * (datum.end - datum.xbar)"
        )
    )
    means = moved.transform_calculate(growth="datum.xbar", vote="datum.ybar")
    totals = refitted.transform_aggregate(slope="mean(slope)", up="sum(up)", down="sum(down)")
    summary = (
        "'Slope ' + format(datum.slope, '.2f') + '. Residuals total ' + format(datum.up, '+.1f')"
        " + ' above, ' + format(datum.down, '.1f') + ' below'"
    )
    original_line = original.transform_regression("growth", "vote", extent=list(GROWTH_DOMAIN))
    return alt.LayerChart(
        layer=[
            original_line.mark_line(color=GREY, strokeWidth=1.2, strokeDash=[2, 3]),
            original.transform_filter(is_moved).mark_point(filled=False, color=GREY, size=60),
            points.mark_rule(color=PURPLE, strokeWidth=1.3).encode(y2="fitted:Q"),
            line.mark_line(color=ORANGE, clip=True).encode(X, Y),
            points.mark_point(opacity=1),
            moved.mark_point(shape="square", size=130, opacity=1).encode(X, Y),
            means.mark_point(shape="cross", size=170, color=ORANGE, opacity=1).encode(X, Y),
            readout(totals, summary),
        ],
        height=290,
    ).add_params(
        slider("moved_growth", "Growth", -0.8, 4.8, 0.1, growth),
        slider("moved_vote", "Vote", 39, 65, 0.5, vote),
    )
