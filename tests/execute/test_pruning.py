"""Which columns of a chart's data are published."""

import altair as alt
import pandas as pd
import pytest

from regbook.execute.vega_lite.dataflow import Dataflow
from regbook.execute.vega_lite.pruning import prune_spec

NAMES = ["x", "y", "z", "name", "a b", "a.b"]
TABLE = pd.DataFrame(dict.fromkeys(NAMES, (1, 2)))
BASE = alt.Chart(TABLE).mark_point().encode(x="x:Q")
OTHER = alt.Chart(TABLE + 1).mark_point().encode(x="y:Q")
COLUMN = alt.param(name="column", value="y", bind=alt.binding_select(options=["y", "z"]))
PICK = alt.selection_point(name="pick", fields=["z"])
BRUSH = alt.selection_interval(name="brush", encodings=["x"])
CASES = {
    "encoding": (BASE, [{"x"}]),
    "tooltip=True": (BASE.mark_point(tooltip=True), [{"x"}]),
    "tooltip list": (BASE.encode(tooltip=["y", "z"]), [{"x", "y", "z"}]),
    "tooltip of the row": (BASE.mark_point(tooltip={"content": "data"}), [{*NAMES}]),
    "configured tooltip": (BASE.configure_mark(tooltip={"content": "data"}), [{*NAMES}]),
    "title": (BASE.encode(alt.X("x", title="name")).properties(title="datum.name"), [{"x"}]),
    "axis expression": (BASE.encode(alt.X("x").axis(labelExpr="datum.name")), [{"x"}]),
    "escaped dot": (BASE.encode(y="a\\.b:Q"), [{"x", "a.b"}]),
    "count": (BASE.encode(x="count()"), [set()]),
    "sort": (BASE.encode(alt.X("x:N").sort(field="z", op="mean")), [{"x", "z"}]),
    "condition": (
        BASE.encode(color=alt.when(alt.datum.y > 1).then("z:N").otherwise(alt.value("red"))),
        [{"x", "y", "z"}],
    ),
    "mark expression": (BASE.mark_point(size=alt.expr("datum.z")), [{"x", "z"}]),
    "subscript": (BASE.transform_filter("datum [ 'a b' ] > datum . y"), [{"x", "y", "a b"}]),
    "string literal": (BASE.transform_filter("datum.y != 'datum.name'"), [{"x", "y"}]),
    "chosen column": (BASE.transform_calculate(x="datum[column]").add_params(COLUMN), [{"y", "z"}]),
    "computed column": (BASE.transform_calculate(x="datum['a' + '.b']"), [{*NAMES}]),
    "overwritten": (BASE.transform_calculate(name="datum.y").encode(text="name:N"), [{"x", "y"}]),
    "predicate": (BASE.transform_filter({"not": {"field": "z", "equal": 1}}), [{"x", "z"}]),
    "aggregate": (BASE.transform_aggregate(x="sum(y)", groupby=["z"]), [{"y", "z"}]),
    "argmax": (BASE.transform_aggregate(m="argmax(y)").encode(x="m.z:Q"), [{"y", "z"}]),
    "window": (BASE.transform_window(x="rank()", sort=[{"field": "z"}]), [{"z"}]),
    "fold": (BASE.transform_fold(["y", "z"]).encode(x="value:Q"), [{"y", "z"}]),
    "regression": (BASE.transform_regression("x", "y", groupby=["z"]), [{"x", "y", "z"}]),
    "pivot": (BASE.transform_pivot("y", "z").encode(x="1:Q"), [{"y", "z"}]),
    "lookup": (
        BASE.transform_lookup("y", alt.LookupData(TABLE + 1, "z", ["x"])),
        [{"y"}, {"x", "z"}],
    ),
    "lookup of a row": (
        BASE.transform_lookup("x", alt.LookupData(TABLE + 1, "z"), as_="row").encode(y="row.y:Q"),
        [{"x"}, {"y", "z"}],
    ),
    "two tables": (BASE | OTHER, [{"x"}, {"y"}]),
    "selection fields": (
        BASE.add_params(PICK) | OTHER.transform_filter(PICK),
        [{"x", "z"}, {"y", "z"}],
    ),
    "selection encodings": (
        BASE.add_params(BRUSH) | OTHER.encode(x=alt.value(0)).transform_filter(BRUSH),
        [{"x"}, {"x"}],
    ),
    "event filter": (
        BASE.add_params(alt.selection_point(on="click[event.item.datum.z > 1]")),
        [{"x", "z"}],
    ),
    "facet": (BASE.facet(row="z:N"), [{"x", "z"}]),
    "repeat": (BASE.encode(alt.X(alt.repeat(), type="nominal")).repeat(["y", "z"]), [{"y", "z"}]),
    "data()": (BASE.transform_calculate(x="data('source_0')[0].z"), [{*NAMES}]),
}


@pytest.mark.parametrize("name", CASES)
def test_only_used_columns_remain(name):
    chart, expected_columns = CASES[name]
    dataflow = Dataflow(chart.to_dict())
    assert [{*rows[0]} for rows in prune_spec(dataflow)["datasets"].values()] == expected_columns
    assert dataflow.missing_fields == {}


def test_nested_and_inline_data_are_pruned_without_changing_the_input():
    row = {"person": {"name": "Ann", "age": 30}, "note": "private"}
    spec = {"data": {"values": [row]}, "mark": "point", "encoding": {"x": {"field": "person.age"}}}
    assert prune_spec(Dataflow(spec))["data"] == {"values": [{"person": {"age": 30}}]}
    assert spec["data"]["values"] == [{"person": {"name": "Ann", "age": 30}, "note": "private"}]
