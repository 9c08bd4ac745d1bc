"""R's formula syntax gives R's results, or an error that names the alternative."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regbook as rb

R_RESULTS = json.loads(Path(__file__).with_name("r_results.json").read_text())["spellings"]


@pytest.mark.parametrize(
    ("name", "formula"), [(name, text) for name in R_RESULTS for text in R_RESULTS[name]]
)
def test_formula_agrees_with_r(name, formula):
    fit, expected = rb.lm(formula, rb.load(name)), R_RESULTS[name][formula]
    assert fit.n_obs == expected["n_obs"]
    np.testing.assert_allclose(fit.coef, expected["coef"], rtol=1e-9)
    np.testing.assert_allclose(fit.std_error, expected["std_error"], rtol=1e-9)
    assert fit.r_squared == pytest.approx(expected["r_squared"], rel=1e-9)
    # Two rows have different means, knots and levels, so predict must reuse the fit's state.
    np.testing.assert_allclose(fit.predict(fit.data.tail(2)), fit.fitted.tail(2), rtol=1e-9)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("mpg ~ wt^2", "I(x^2)"),
        ("mpg ~ wt + wt**2", "I(x^2)"),
        ("mpg ~ log(wt)^2", "I(x^2)"),
        ("mpg ~ (wt)^2", "I(x^2)"),
        ("mpg ~ (wt - 1) * hp", "inside I()"),
        ("mpg ~ wt + hp + -hp", "inside I()"),
        ("mpg ~ 2*wt", "inside I()"),
        ("mpg ~ 1/wt", "inside I()"),
        ("mpg ~ wt/1000", "inside I()"),
        ("mpg ~ wt - 3", "inside I()"),
        ("mpg ~ wt > 3", "inside I()"),
        ("mpg ~ wt | cyl", "inside I()"),
        ("mpg ~ wt %in% cyl", "join terms"),
        ("mpg ~ wt hp", "cannot parse"),
        ("mpg ~ wt +", "cannot parse"),
        ("mpg ~ log(wt", "cannot parse"),
        ("mpg ~ I(1 < wt < 3)", "single comparisons"),
        ("mpg ~ I(hp %% 2)", "cannot parse"),
        ("mpg ~ I(wt[1])", "cannot parse"),
        ("mpg ~ I(cyl == c(4, 6))", "one value at a time"),
        ("mpg ~ I((am > 0) == 'TRUE' | wt > 3)", "TRUE or FALSE, unquoted"),
        ("mpg ~ I(factor(am) == TRUE | wt > 3)", "a quoted level"),
        ("mpg ~ I(factor(am > 0) == 1 | wt > 3)", "TRUE or FALSE, unquoted"),
        ("mpg ~ I(factor(am > 0) & wt > 3)", "expected numeric values, got category"),
        ("mpg ~ factor(cyl + 2^60 + 1024 * am)", "astype(str)"),
        ("mpg ~ I(wt * c(1, 2))", "cannot compute"),
        ("mpg ~ wt + offset(hp)", "no function offset()"),
        ("mpg ~ ns(wt, 3)", "no function ns()"),
        ("cbind(mpg, hp) ~ wt", "no function cbind()"),
        ("mpg ~ poly(wt, hp)", "one variable"),
        ("mpg ~ poly(cyl, 3)", "3 distinct values"),
        ("mpg ~ as.numeric(factor(cyl))", "expected numeric values, got category"),
        ("mpg ~ relevel(factor(cyl), ref = 6)", 'ref="6"'),
        ("mpg ~ relevel(factor(cyl), ref = '5')", "4, 6, 8"),
        ("mpg ~ factor(cyl, levels = c(4, 6))", "undefined in row 4"),
        ("mpg ~ mean(wt)", "one value for each row"),
        ("mpg ~ Wt", "did you mean 'wt'"),
        ("mpg ~ mtcars$wt", "no column 'mtcars'"),
        ("mpg ~ mpg + wt", "both sides"),
        ("mpg ~ 0", "no terms and no intercept"),
        ("mpg = wt", "response ~ predictors"),
        ("~ wt", "requires a response"),
        ("model ~ wt", "response 'model' must be one numeric column"),
        ("factor(am) ~ wt", "must be one numeric column, got dtype category"),
        ("mpg ~ .", "model has a different level in every row"),
        ("mpg ~ log(am)", "log(am) is infinite in row 3 and 18 more"),
        ("mpg ~ sqrt(wt - 2)", "sqrt(wt - 2) is undefined in row 18"),
    ],
)
def test_lm_rejects_invalid_formula(formula, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        rb.lm(formula, rb.load("mtcars"))


def test_names_come_only_from_the_data():
    outside = np.arange(50.0)
    for name in ("outside", "np", "log", "pi", "T"):
        with pytest.raises(ValueError, match=f"no column '{name}'"):
            rb.lm(f"dist ~ {name}", rb.load("cars"))
    fit = rb.lm("dist ~ I(pi * T)", rb.load("cars").assign(pi=outside, T=2))
    assert fit.X.iloc[:, 1].tolist() == (2 * outside).tolist()
    with pytest.raises(ValueError, match="no column 'T'"):
        fit.predict({"pi": [1]})


@pytest.mark.parametrize(
    "name", ["top speed", "class", "log", "β", "a+b", "2019", "a~b", ".", "x(1)"]
)
def test_any_column_name_works_in_backticks(name):
    data = rb.load("cars").rename(columns={"speed": name})
    for formula in (f"dist ~ `{name}`", f"dist ~ I(`{name}`)", "dist ~ ."):
        assert rb.lm(formula, data).coef.iloc[1] == pytest.approx(3.932408759)


def test_term_names():
    fit = rb.lm("hwy ~ displ * drv + factor(year) + poly(cty, 2) + I(cyl > 4)", rb.load("mpg"))
    assert list(fit.coef.index) == [
        *("Intercept", "displ", "drv[f]", "drv[r]", "factor(year)[2008]"),
        *("poly(cty, 2)[1]", "poly(cty, 2)[2]", "I(cyl > 4)[True]", "displ:drv[f]", "displ:drv[r]"),
    ]


def test_variables_are_equal_regardless_of_whitespace():
    fit = rb.lm("mpg ~ wt + I(wt^2) + hp - I(wt ^ 2)", rb.load("mtcars"))
    assert list(fit.coef.index) == ["Intercept", "wt", "hp"]


@pytest.mark.parametrize("dtype", ["int8", "uint8", "Int64", "Float64", "float32", object])
def test_fit_is_independent_of_numeric_dtype(dtype):
    formula = "dist ~ I(-speed^3)"
    fit = rb.lm(formula, rb.load("cars").astype(dtype))
    np.testing.assert_allclose(fit.coef, rb.lm(formula, rb.load("cars")).coef, rtol=1e-12)


def test_categorical_preserves_order_and_drops_unused_levels():
    data = rb.load("mpg")
    data["drv"] = pd.Categorical(data["drv"], ["unused", "r", "f", "4"])
    assert list(rb.lm("hwy ~ drv", data).coef.index) == ["Intercept", "drv[f]", "drv[4]"]


def test_boolean_categorical_compares_with_true():
    data = rb.load("mtcars").assign(manual=lambda cars: (cars["am"] == 1).astype("category"))
    assert rb.lm("mpg ~ I(manual == TRUE)", data).X.iloc[:, 1].tolist() == data["am"].tolist()


def test_lm_rejects_multiindex_columns():
    with pytest.raises(ValueError, match="one level, got a MultiIndex with 2"):
        rb.lm("dist ~ speed", rb.load("cars").groupby("speed").agg(["mean", "max"]))


TOKENS = ["wt", "am", "model", "1", "0", "2", ".", "I(", "log(", "poly(", "factor(", "'a'", " "]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(TOKENS + list("+-*:/^(),=<&!`[]{}")), max_size=8))
def test_any_text_gives_a_fit_or_a_value_error(tokens):
    try:
        fit = rb.lm("mpg ~ " + "".join(tokens), MTCARS)
    except ValueError:
        return
    assert np.isfinite(fit.coef).all()


MTCARS = rb.load("mtcars")
