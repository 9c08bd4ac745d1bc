"""Least squares as Vega transforms, so that a line is refitted when a slider changes."""

import altair as alt


def add_regression_fields(points: alt.Chart, x: str, y: str) -> alt.Chart:
    """Add the fields `xbar`, `ybar`, the deviations `dx` and `dy`, `xx`, `Sxx` and `slope`."""
    return (
        points.transform_joinaggregate(xbar=f"mean({x})", ybar=f"mean({y})")
        .transform_calculate(
            dx=f"datum.{x} - datum.xbar",
            dy=f"datum.{y} - datum.ybar",
            xx="datum.dx * datum.dx",
            xy="datum.dx * datum.dy",
        )
        .transform_joinaggregate(Sxx="sum(xx)", Sxy="sum(xy)")
        .transform_calculate(slope="datum.Sxy / datum.Sxx")
    )
