import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import regbook as rb


def expect_value_error(message):
    return pytest.raises(ValueError, match=re.escape(message))


def create_frame(**columns):
    return pd.DataFrame(columns)


def test_every_table_agrees_with_r(r_results):
    new = create_frame(wt=[1, 3, np.nan, 6], hp=[60, 150, 100, 400], cyl=[4, 6, 8, 8])
    for formula, expected in r_results["inference"].items():
        fit = rb.lm(formula, rb.load("mtcars"))
        actual = {
            "tidy": fit.tidy(level=0.9).drop(columns="term"),
            "glance": fit.glance(),
            "augment": fit.augment().iloc[:, -6:],
            "covariance": fit.covariance(),
            "confidence": fit.predict(new, "confidence", level=0.9),
            "prediction": fit.predict(new, "prediction", level=0.9),
        }
        for name, values in actual.items():
            assert_allclose(values.to_numpy().ravel(), expected[name], 1e-9, err_msg=formula + name)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(15, 200), st.sampled_from(["x", "x * z", "0 + x + g"]))
def test_robust_errors_agree_with_statsmodels(seed, n, terms):
    rng = np.random.default_rng(seed)
    data = create_frame(
        x=rng.normal(size=n), z=rng.exponential(size=n), firm=rng.integers(5, size=n)
    )
    data = data.assign(g=np.resize(["a", "b", "c"], n), y=data.x + data.z * rng.normal(size=n))
    data.loc[3, "x"] = np.nan
    fit, model = rb.lm(f"y ~ {terms}", data), smf.ols(f"y ~ {terms}", data)
    cases = [
        (fit.tidy(covariance_type), model.fit(cov_type=covariance_type, use_t=True))
        for covariance_type in ("HC0", "HC1", "HC2", "HC3")
    ]
    groups = {"groups": data.dropna()["firm"]}
    cases += [
        (fit.tidy(cluster="firm"), model.fit(cov_type="cluster", cov_kwds=groups, use_t=True))
    ]
    for actual, reference in cases:
        expected = np.c_[
            reference.params,
            reference.bse,
            reference.tvalues,
            reference.pvalues,
            reference.conf_int(),
        ]
        expected = pd.DataFrame(expected, reference.params.index).loc[actual["term"]]
        assert_allclose(actual.drop(columns="term"), expected, rtol=1e-9)


def test_f_test_agrees_with_r(r_results):
    data = rb.load("mtcars")
    test = rb.f_test(rb.lm("mpg ~ wt", data), rb.lm("mpg ~ poly(wt, 2) + factor(cyl)", data))
    assert_allclose(test.iloc[0], r_results["f_test"], rtol=1e-9)


@pytest.mark.parametrize(
    ("small", "large", "message"),
    [
        ("Ozone ~ Wind", "Ozone ~ Wind + Solar.R", "different rows (116 and 111)"),
        ("log(Ozone) ~ Wind", "Ozone ~ Wind + Temp", "responses differ"),
        ("Ozone ~ Wind + Temp", "Ozone ~ Wind", "more coefficients than small, got 2 and 3"),
        ("Ozone ~ Day", "Ozone ~ Wind + Temp", "does not span the term 'Day'"),
        ("Ozone ~ I(Day + 1e10)", "Ozone ~ Wind + Temp", "not nested"),
    ],
)
def test_f_test_rejects_incomparable_fits(small, large, message):
    data = rb.load("airquality")
    with expect_value_error(message):
        rb.f_test(rb.lm(small, data), rb.lm(large, data))


def test_dependent_columns_are_named():
    data = create_frame(
        x=[1, 2, 3, 4, 6], again=[1, 2, 3, 4, 6], z=[1, 0, 0, 2, 7], y=[1, 3, 2, 5, 4]
    )
    with expect_value_error("again is a linear combination of x. "):
        rb.lm("y ~ x + z + again", data)
    with expect_value_error("I(1.8 * x + 32) is a linear combination of Intercept, x. "):
        rb.lm("y ~ x + I(1.8 * x + 32)", data)
    with expect_value_error("I(x - again) is zero in every row"):
        rb.lm("y ~ I(x - again)", data)


def test_collinearity_is_detected_despite_cancellation():
    rng = np.random.default_rng(1)
    data = create_frame(
        start=1e7 + rng.normal(size=30), length=rng.uniform(size=30), y=rng.normal(size=30)
    )
    with expect_value_error("length is a linear combination"):
        rb.lm("y ~ start + end + length", data.assign(end=data.start + data.length))


def test_collinear_raw_powers_suggest_poly():
    data = create_frame(x=np.arange(201) / 10, y=np.sin(np.arange(201)))
    with expect_value_error("poly(x, degree)"):
        rb.lm("y ~ poly(x, 18, raw=TRUE)", data)


def test_r_squared_without_an_intercept_is_labelled():
    data = create_frame(x=[1, 2, 3, 4], y=[11, 9, 12, 10])
    assert " R-squared 0.000" in repr(rb.lm("y ~ x", data))
    origin = rb.lm("y ~ 0 + x", data)
    for output in (repr(origin), origin._repr_html_()):
        assert "Uncentred R-squared (no intercept) 0.824" in output


def test_incomplete_rows_are_dropped_and_counted():
    data = create_frame(x=[1, 2, 3, 4, 5], y=[1, np.nan, 2, 5, 4], unused=np.nan).set_axis(
        list("abcaa")
    )
    fit = rb.lm("y ~ x", data)
    assert list(fit.augment().index) == list("acaa")
    assert fit.glance()["n_dropped"].item() == 1
    for output in (repr(fit), fit._repr_html_()):
        assert "4 rows (1 more dropped for missing values)" in output


def test_predict_gives_one_row_for_each_row():
    fit = rb.lm("y ~ x + g", create_frame(x=[1, 2, 3, 4, 5], g=list("ababa"), y=[2, 5, 6, 9, 10]))
    new = create_frame(x=[1, np.nan, 3, 4], g=["a", "a", "b", None]).set_axis([9, 7, 7, 1])
    expected = pd.Series([2, np.nan, 7, np.nan], index=new.index, name="fit")
    pd.testing.assert_series_equal(fit.predict(new), expected)
    assert fit.predict(new, "prediction").isna().sum(axis=1).tolist() == [0, 3, 0, 3]
    assert fit.predict({"x": [1], "g": [None]}).isna().all()
    assert fit.predict(new.head(0)).empty
    with expect_value_error("g has the unknown level 'z'; the fitted levels are a, b"):
        fit.predict({"x": 1, "g": "z"})
    with expect_value_error("x is numeric in the fitted data"):
        fit.predict({"x": "1", "g": "a"})
    with expect_value_error("x is infinite in row 0"):
        fit.predict({"x": np.inf, "g": "a"})
    with expect_value_error("no column 'g'"):
        fit.predict({"x": 1})


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, 2, 3, 4], [1, np.inf, 2, 5], "y is infinite in row 1"),
        ([1, 2, -np.inf, 4], [1, 3, 2, 5], "x is infinite in row 2"),
        (
            ["1", "2", "2", "?"],
            [1, 3, 2, 5],
            "column 'x' contains numbers stored as text, such as '?'",
        ),
        (["1", "1", "?", "?"] * 2 + ["0"], range(9), "stored as text"),
        (["1,5", "2,5", "2,5", "1,5"], [1, 3, 2, 5], "stored as text, such as '1,5'"),
        (["$1", "$2", "$2", "$1"], [1, 3, 2, 5], "stored as text"),
        ([1, "2", 3, 3], [1, 3, 2, 5], "column 'x' has unsupported type 'mixed"),
        (pd.date_range("2020", periods=4), [1, 3, 2, 5], "days since"),
        (list("aaaa"), [1, 3, 2, 5], "x has the single level 'a'"),
        ([2, 2, 2, 2], [1, 3, 2, 5], "x is a linear combination of Intercept"),
        ([1, 2], [1, 3], "too few rows"),
        ([1, 2, np.nan], [np.nan, np.nan, 1], "all 3 rows of data have missing values"),
        ([1e200, 2e200, 4e200], [1, 3, 2], "column 'x' has magnitude 4.58e"),
        ([1, 2, 4], [1e200, 3e200, 2e200], "column 'y' has magnitude 3e+200"),
        ([1e-200, 2e-200, 4e-200], [1, 3, 2], "column 'x' has magnitude 4.58e"),
    ],
)
def test_lm_rejects_invalid_data(x, y, message):
    with expect_value_error(message):
        rb.lm("y ~ x", create_frame(x=x, y=y))


def test_fit_methods_reject_invalid_options():
    fit = rb.lm("Temp ~ Wind", rb.load("airquality").assign(hat=1))
    for call, message in [
        (lambda: fit.tidy(level=95), "between 0 and 1"),
        (lambda: fit.tidy("robust"), "'HC3', got 'robust'"),
        (lambda: fit.tidy("HC3", cluster="Month"), "when cluster is set, got 'HC3'"),
        (lambda: fit.tidy(cluster="month"), "name of one column of the data, got 'month'"),
        (lambda: fit.tidy(cluster="Ozone"), "'Ozone' is missing in row 4"),
        (lambda: fit.tidy(cluster="hat"), "at least 2 distinct values, got 1"),
        (lambda: fit.predict(interval="conf"), "'confidence' or 'prediction'"),
        (fit.augment, "overwrite the columns ['hat']"),
    ]:
        with expect_value_error(message):
            call()


def test_a_row_with_leverage_one_has_no_diagnostics():
    fit = rb.lm("y4 ~ x4", rb.load("anscombe"))
    row = fit.augment().loc[7]
    assert row["hat"] == 1
    assert np.isnan([row["cooks_d"], row["std_resid"], fit.loo_resid[7]]).all()
    with expect_value_error("leverage 1"):
        fit.tidy("HC3")


def test_mutating_the_data_does_not_change_the_fit():
    data = rb.load("hibbs")
    fit = rb.lm("vote ~ growth", data)
    snapshot = fit.augment(), fit.X
    data.loc[0, ["growth", "vote"]] = 99.0
    pd.testing.assert_frame_equal(fit.augment(), snapshot[0])
    pd.testing.assert_frame_equal(fit.X, snapshot[1])


def test_peak_memory_is_linear_in_row_count():
    n = 20_000
    rng = np.random.default_rng(1)
    data = create_frame(x=rng.normal(size=n), y=rng.normal(size=n), firm=np.arange(n) // 2)
    tracemalloc.start()
    fit = rb.lm("y ~ x", data)
    fit.augment(), fit.tidy("HC3"), fit.tidy(cluster="firm"), fit.predict(interval="prediction")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n * 100


@pytest.mark.parametrize("errors", ["classical", "HC3"])
@pytest.mark.parametrize("sign", [1, -1])
def test_t_statistics_are_scale_invariant_within_supported_range(errors, sign):
    cars = rb.load("cars")

    def compute_t_statistics(unit):
        return rb.lm("dist ~ speed", cars * [unit, 1 / unit]).tidy(errors)["statistic"].tolist()

    assert compute_t_statistics(1e65**sign) == pytest.approx(compute_t_statistics(1), rel=1e-9)
    with pytest.raises(ValueError, match="outside the supported range"):
        compute_t_statistics(1e100**sign)


def test_f_test_rejects_a_smoother():
    cars = rb.load("cars")
    with pytest.raises(TypeError, match="made by lm"):
        rb.f_test(rb.lm("dist ~ speed", cars), rb.loess("dist ~ speed", cars))
