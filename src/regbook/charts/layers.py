"""Colours, and small layers that many figures share."""

from typing import Any

import altair as alt
import numpy as np
import numpy.typing as npt
import pandas as pd

# Each colour is legible in both themes. INK inherits the page's text colour.
BLUE = "#2f7fc1"  # data
ORANGE = "#d9661f"  # fitted values
GREEN = "#2f9670"
PURPLE = "#8d6fc4"
GREY = "#858585"
INK = "currentColor"  # true values in a simulation
DASHED = [6, 4]

_ONE_ROW = alt.InlineData(values=[{}])


def slider(
    name: str, title: str, low: float, high: float, step: float, value: float
) -> alt.Parameter:
    """A slider from `low` to `high`, whose value Vega expressions refer to as `name`.

    >>> from regbook import charts
    >>> charts.slider("b1", "Slope", 0, 6, step=0.1, value=3).name
    'b1'
    """
    control = alt.binding_range(min=low, max=high, step=step, name=title)
    return alt.param(name=name, value=value, bind=control)


def rule(*, x: float | None = None, y: float | None = None, **style: Any) -> alt.Chart:
    """A dashed reference line: vertical at `x`, or horizontal at `y`.

    >>> from regbook import charts
    >>> charts.rule(y=0).to_dict()["encoding"]
    {'y': {'datum': 0.0}}
    """
    encoding: dict[str, Any] = {
        axis: alt.datum(float(coordinate))
        for axis, coordinate in (("x", x), ("y", y))
        if coordinate is not None
    }
    if len(encoding) != 1:
        raise ValueError(f"rule requires exactly one of x and y, got x={x!r} and y={y!r}")
    properties: dict[str, Any] = {"strokeDash": DASHED, "color": INK, "strokeWidth": 1.2, **style}
    return alt.Chart(_ONE_ROW, mark=alt.MarkDef("rule", **properties)).encode(**encoding)


def label(x: float, y: float, text: str, **style: Any) -> alt.Chart:
    """A text label that starts at (`x`, `y`), in data coordinates.

    >>> from regbook import charts
    >>> charts.label(3, 50, "1968", dx=6).to_dict()["mark"]["text"]
    '1968'
    """
    properties: dict[str, Any] = {"text": text, "align": "left", **style}
    mark = alt.MarkDef("text", **properties)
    return alt.Chart(_ONE_ROW, mark=mark).encode(x=alt.datum(float(x)), y=alt.datum(float(y)))


def readout(chart: alt.Chart, expression: str, **style: Any) -> alt.Chart:
    """A line of text above the plot, computed by a Vega `expression` from a one-row `chart`.

    >>> import altair as alt
    >>> import regbook as rb
    >>> from regbook import charts
    >>> total = alt.Chart(rb.load("cars")).transform_aggregate(feet="sum(dist)")
    >>> charts.readout(total, "'In all: ' + format(datum.feet, 'd')").to_dict()["mark"]["type"]
    'text'
    """
    properties: dict[str, Any] = {"align": "left", "baseline": "bottom", "fontSize": 15}
    properties |= {"fontWeight": "bold", **style}
    text = chart.transform_calculate(readout=expression)
    text.mark = alt.MarkDef("text", **properties)
    return text.encode(x=alt.value(0), y=alt.value(-8), text="readout:N")


def histogram(
    values: npt.ArrayLike,
    title: str,
    bins: int | npt.ArrayLike = 30,
    density: bool = False,
    **style: Any,
) -> alt.Chart:
    """A histogram binned in Python, so that the chart stores the bins and not all the `values`.

    >>> from regbook import charts
    >>> charts.histogram([1, 1, 2, 5], "Goals", bins=[0, 3, 6]).data["height"].tolist()
    [3, 1]
    """
    sample = np.asarray(values)
    heights, edges = (
        np.histogram(sample, bins, density=True) if density else np.histogram(sample, bins)
    )
    bars = pd.DataFrame({"low": edges[:-1], "high": edges[1:], "height": heights})
    return alt.Chart(bars, mark=alt.MarkDef("bar", **style)).encode(
        alt.X("low:Q", bin="binned", title=title).axis(tickCount=6),
        alt.X2("high:Q"),
        alt.Y("height:Q", title="Density" if density else "Count"),
    )
