"""A chart that does not show its data fails, and one that does publishes only what it uses."""

import re
import zipfile

import pytest

SETUP = """
import altair as alt, numpy as np, pandas as pd
from regbook import charts
d = pd.DataFrame({"x": [0, 1, 2, 3], "y": [1.0, 5, 20, 90], "g": list("abab"), "a.b": 1})
base = alt.Chart(d).mark_point().encode(x="x:Q", y="y:Q")
cut = charts.slider("cut", "Cut", 0, 5, 1, 5)
fine = charts.slider("fine", "Fine", 0, 5, 0.001, 5)
pick = alt.selection_point(fields=["g"], empty=False)
show = alt.param(name="show", value="a", bind=alt.binding_radio(options=["a", "b"]))
"""
EMPTY = "draws nothing in any state"
INVALID_CHARTS = {
    'base.encode(y="yy:Q")': "field `yy`, which its data does not have; did you mean `y`?",
    'base.encode(color="G:N")': "did you mean `g`?",
    'base.encode(tooltip=["x", "label:N"])': "field `label`",
    'base.encode(y="a.b:Q")': "escape each dot",
    'base.encode(alt.X("g").sort(field="size"))': "field `size`",
    'base.transform_calculate(y="datum.height + 1")': "field `height`",
    'base.transform_aggregate(y="sum(y)", groupby=["g"])': "field `x`",
    'base.transform_lookup("g", alt.LookupData(d, "g", ["area"]))': "field `area`",
    'base.facet(row="site:N")': "field `site`",
    'base.encode(alt.X(alt.repeat(), type="nominal")).repeat(["x", "w"])': "field `w`",
    "base.properties(data=d[d.x > 9])": f"this chart (a `point` mark) {EMPTY}",
    "base.properties(data=d[d.x > 9]).facet(row='g')": EMPTY,
    "base.properties(data=d.assign(y=np.nan))": EMPTY,
    'base + base.mark_line().transform_filter("datum.x > 9")': "layer 2 of this chart (a `line`",
    'base | (base + base.mark_text(text=""))': "hconcat 2, layer 2 of",
    'base.mark_point(clip=True).encode(alt.Y("y").scale(domain=[100, 200]))': EMPTY,
    'base.mark_line().encode(color="x:N")': "only one point for each line",
    'base + base.transform_filter("datum.x > cut + 3").add_params(cut)': EMPTY,
    "base + base.transform_filter(\"show == 'c'\").add_params(show)": EMPTY,
    'base.add_params(pick) + base.transform_filter(pick).transform_filter("datum.x > 9")': EMPTY,
    'base.encode(alt.X("x").scale(type="log"))': "log x scale of this chart cannot show these "
    "values of `x`: 0;",
    'base.encode(alt.Y("y").scale(type="log")) + base.transform_calculate(y="datum.y - 9")': "-8",
    'base.encode(alt.Color("g").scale(domain=["a", "B"]))': "values of `g`: b;",
    'base.encode(alt.X("g").scale(domain=["a"]))': "values of `g`: b;",
    'base.properties(data=d.assign(y=["1", "2", "1,200", "4"]))': "the value '1,200' of `y`",
    'base.encode(x="g:T")': "temporal x scale",
    "base + base.properties(data=d.assign(y=[1, 2, 3, -np.inf]))": "infinite values of `y`",
}
VALID_CHARTS = [
    "base.properties(data=d.assign(y=[1, np.nan, 3, 4]))",
    'base.mark_boxplot().encode(x="g")',  # it has no outliers
    "base.mark_line(point=True).interactive() + charts.rule(y=3)",
    'base + base.transform_filter("datum.x == cut").add_params(cut)',
    'base + base.transform_filter("datum.x > fine").add_params(fine)',
    "base.add_params(pick) + base.transform_filter(pick)",
    'base.encode(alt.Y("y").scale(domain=[100, 200])).interactive()',
    "base + base.transform_filter('on').add_params(alt.param(name='on', value=False))",
    "(base + base.transform_filter(\"datum.g == 'a'\")).facet(row='g')",
    'base.encode(alt.X("x").scale(type="log")).transform_filter("datum.x > 0")',
    'base.encode(alt.X("mean(x)").scale(type="log"), y="g")',
    'base.mark_point(clip=True).encode(alt.Y("y").scale(domain=[0, 10]))',
    'base.encode(alt.Color("g").scale(domain=["a"])).transform_filter("datum.x == 0")',
    'base.mark_bar().encode(x="g", y="sum(y)", opacity=alt.value(alt.expr("datum.sum_y / 99")))',
    'base.transform_density("y").mark_area().encode(x="value:Q", y="density:Q")',
]


def format_page(sources):
    cells = [f"```{{code-cell}}\n:alt: A chart.\n{source}\n```\n" for source in sources]
    return f"# Page\n\n```{{code-cell}}{SETUP}```\n\n" + "\n".join(cells)


@pytest.fixture(scope="module")
def messages(make_book):
    """The diagnostics of each chart, by its source."""
    book = make_book({"page.md": format_page([*INVALID_CHARTS, *VALID_CHARTS])})
    result = book.run("accept")
    assert result.returncode == 0, result.stdout
    result = book.run("check")
    assert result.returncode == 1
    lines = book.read("page.md").split("\n")
    diagnostics = re.findall(r"(?m)^page\.md:(\d+): (.*)", result.stdout)
    return {lines[int(line) + 1]: message for line, message in diagnostics}


@pytest.mark.parametrize("source", INVALID_CHARTS)
def test_an_invalid_chart_is_reported_with_its_cause(messages, source):
    assert INVALID_CHARTS[source] in messages[source]


def test_no_valid_chart_is_reported(messages):
    assert {source: messages[source] for source in messages.keys() - INVALID_CHARTS.keys()} == {}


def test_an_unused_column_is_in_no_output(make_book):
    source = (
        'table = d.assign(name="PRIVATE".lower(), g="drawn".upper())\n'
        'alt.Chart(table).mark_point(tooltip=True).encode(x="x", y="g").configure(aria=True)'
    )
    book = make_book({"page.md": format_page([source])})
    output_directory = book.publish()
    with zipfile.ZipFile(output_directory / "regbook.epub") as epub:
        chapters = [epub.read(name) for name in epub.namelist() if name.endswith(("html", "svg"))]
    texts = [book.read("_build/html/page.html"), book.read("expected/page.txt")]
    for text in (*texts, b"".join(chapters).decode()):
        assert "DRAWN" in text and "private" not in text
    assert 'aria-label="x: 0; g: DRAWN"' in texts[0]
