"""The book's Altair theme, which this import enables, and the layers that figures share.

Figures too long to print in a chapter are in the modules of this package.
"""

import json
from pathlib import Path

import altair as alt

from regbook.charts.layers import (
    BLUE,
    DASHED,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    histogram,
    label,
    readout,
    rule,
    slider,
)

__all__ = [
    "BLUE",
    "DASHED",
    "GREEN",
    "GREY",
    "INK",
    "ORANGE",
    "PURPLE",
    "histogram",
    "label",
    "readout",
    "rule",
    "slider",
]


@alt.theme.register("regbook", enable=True)
def _load_theme() -> alt.theme.ThemeConfig:
    return {"config": json.loads(Path(__file__).with_name("theme.json").read_bytes())}
