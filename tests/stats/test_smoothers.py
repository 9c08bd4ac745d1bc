import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import interpolate, optimize

import regbook as rb


def test_loess_agrees_with_r(r_results):
    air, inside = rb.load("airquality"), {"Temp": [57, 70.5, 97]}
    curve = rb.loess("Ozone ~ Temp", air, span=0.5)
    assert curve.df == pytest.approx(r_results["loess"]["df"], rel=1e-9)
    assert_allclose(curve.predict(inside), r_results["loess"]["inside"], rtol=1e-9)
    assert_allclose(curve.predict({"Temp": [50, 100]}), r_results["loess"]["outside"], rtol=1e-9)
    linear = rb.loess("Ozone ~ Temp", air, span=0.5, degree=1)
    assert_allclose(linear.predict(inside), r_results["loess"]["linear"], rtol=1e-9)


@pytest.mark.parametrize(("name", "df"), [("five", 5), ("twelve", 12), ("gcv", None)])
def test_splines_with_ties_agree_with_r(r_results, name, df):
    """R's search stops at about four digits, and its penalty uses 0.333 for a third."""
    curve = rb.smooth_spline("dist ~ speed", rb.load("cars"), df=df)
    predictions = curve.predict({"speed": [0, 4, 9.5, 17, 25, 30]})
    assert curve.df == pytest.approx(r_results["splines"][name]["df"], rel=1e-3)
    assert_allclose(predictions, r_results["splines"][name]["heights"], rtol=1e-3, atol=0.01)


@pytest.mark.parametrize("df", [2.5, 6, 18])
def test_splines_agree_with_scipy(df):
    groups = rb.load("cars").groupby("speed")["dist"]
    x, means, counts = groups.mean().index.to_numpy(float), groups.mean(), groups.size()

    def fit_reference_spline(y, log_penalty):
        return interpolate.make_smoothing_spline(x, y, counts, np.exp(log_penalty))(x)

    log_penalty = optimize.brentq(
        lambda value: np.trace(fit_reference_spline(np.eye(19), value)) - df, -10, 12
    )
    curve = rb.smooth_spline("dist ~ speed", rb.load("cars"), df=df)
    assert_allclose(
        curve.predict({"speed": x}), fit_reference_spline(means, log_penalty), rtol=1e-9
    )


def test_the_extremes_are_the_line_and_the_natural_interpolant():
    cars, grid = rb.load("cars"), {"speed": np.linspace(4, 25, 40)}
    line = rb.smooth_spline("dist ~ speed", cars, df=2)
    assert_allclose(line.predict(grid), rb.lm("dist ~ speed", cars).predict(grid), rtol=1e-9)
    means = cars.groupby("speed")["dist"].mean()
    natural = interpolate.CubicSpline(means.index, means, bc_type="natural")
    interpolant = rb.smooth_spline("dist ~ speed", cars, df=math.inf)
    assert_allclose(interpolant.predict(grid), natural(grid["speed"]), rtol=1e-9)


@pytest.mark.parametrize("method", [rb.loess, rb.smooth_spline])
def test_order_units_and_missing_values(method):
    data = rb.load("caschools").eval("x = students / teachers")
    curve = method("read ~ x", data)
    transformed = method("read ~ I(1000 * x + 1e6)", data.sample(frac=1, random_state=1))
    assert_allclose(transformed.fitted.sort_index(), curve.fitted, rtol=1e-7)
    assert curve.predict({"x": [20, np.nan, 99]}).isna().tolist() == [False, True, False]
    assert curve.predict({"x": [np.nan]}).isna().all()


@pytest.mark.parametrize("seed", range(30))
def test_gcv_recovers_the_true_mean(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 6, 100)
    data = pd.DataFrame({"x": x, "y": np.sin(x) + rng.normal(0, 0.3, 100)})
    assert rb.rmspe(np.sin(x), rb.smooth_spline("y ~ x", data).fitted) < 0.2


def test_cross_validation_on_data_without_noise():
    data = pd.DataFrame({"x": np.linspace(0, 30, 200)})
    assert rb.smooth_spline("0.3 * x ~ x", data).df == 2
    assert rb.smooth_spline("sin(x) ~ x", data).resid.abs().max() < 1e-3


@pytest.mark.parametrize(
    ("method", "formula", "options", "message"),
    [
        (rb.loess, "mpg ~ wt + hp", {}, "one numeric predictor"),
        (rb.loess, "mpg ~ factor(am)", {}, "one numeric predictor"),
        (rb.loess, "mpg ~ wt", {"span": 0.05}, "too few rows"),
        (rb.loess, "mpg ~ cyl", {"span": 0.3}, "too few rows"),
        (rb.loess, "mpg ~ wt", {"span": 2}, r"span must be in \(0, 1\], got 2"),
        (rb.loess, "mpg ~ wt", {"degree": 3}, "degree must be 1 or 2, got 3"),
        (rb.smooth_spline, "mpg ~ cyl", {}, "at least 4 distinct predictor values, got 3"),
        (rb.smooth_spline, "mpg ~ I(0 * wt)", {}, "is constant"),
        (rb.smooth_spline, "mpg ~ wt", {"df": 30}, "from 2 to 29"),
        (rb.smooth_spline, "mpg ~ wt", {"df": 1}, "from 2 to 29"),
        (rb.smooth_spline, "mpg ~ wt", {"df": 9, "knots": 5}, "from 2 to 7"),
        (rb.smooth_spline, "mpg ~ wt", {"knots": 40}, "knots must be"),
    ],
)
def test_smoothers_reject_invalid_arguments(method, formula, options, message):
    with pytest.raises(ValueError, match=message):
        method(formula, rb.load("mtcars"), **options)


@pytest.mark.parametrize(
    ("method", "message"), [(rb.loess, "at most 10,000"), (rb.smooth_spline, "2 to 100 for")]
)
def test_smoothers_reject_data_above_size_limit(method, message):
    with pytest.raises(ValueError, match=message):
        method("y ~ x", pd.DataFrame({"x": np.arange(100_000), "y": 0}))
