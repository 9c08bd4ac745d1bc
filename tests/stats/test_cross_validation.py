import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import regbook as rb


def test_errors_agree_with_r(r_results):
    cars = rb.load("cars")
    assert rb.cv_error("dist ~ speed", cars) == pytest.approx(
        r_results["leave_one_out"]["line"], rel=1e-9
    )
    five_fold_error = rb.cv_error("dist ~ speed", cars, folds=np.arange(50) % 5)
    assert five_fold_error == pytest.approx(r_results["five_folds"], rel=1e-9)
    spline = rb.cv_error("dist ~ speed", cars, rb.smooth_spline, df=math.inf)
    assert spline == pytest.approx(
        r_results["leave_one_out"]["spline"], rel=1e-3
    )  # R's λ stays above 0


def test_loo_resid_equals_refitting():
    air, formula = rb.load("airquality").head(40), "log(Ozone) ~ poly(Wind, 2) + Solar.R"
    errors, loo_resid = rb.cross_validate(formula, air)["error"], rb.lm(formula, air).loo_resid
    assert errors.index.equals(loo_resid.index)
    assert_allclose(errors, loo_resid, rtol=1e-9)


def test_random_folds_are_balanced_and_reproducible():
    def assign_folds(seed):
        return rb.cross_validate("dist ~ speed", rb.load("cars"), rb.loess, folds=4, seed=seed).fold

    assert sorted(assign_folds(1).value_counts()) == [12, 12, 13, 13]
    assert assign_folds(1).equals(assign_folds(1))
    assert not assign_folds(1).equals(assign_folds(2))


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("mpg ~ wt", {"folds": 5}, "requires a seed"),
        ("mpg ~ wt", {"folds": 33, "seed": 1}, "from 2 to 32 .* got 33"),
        ("mpg ~ wt", {"folds": [1, 2]}, "one label per row"),
        ("mpg ~ wt", {"folds": pd.Series(range(32))[::-1]}, "different indexes"),
        ("mpg ~ wt", {"folds": [1, 2, None, 1] * 8}, "missing label in row 2"),
        ("mpg ~ factor(carb)", {}, "with fold 29 held out, .* unknown level '6'"),
        ("scale(mpg) ~ wt", {}, "depends on the training fold"),
    ],
)
def test_cv_error_rejects_invalid_arguments(formula, options, message):
    with pytest.raises(ValueError, match=message):
        rb.cv_error(formula, rb.load("mtcars"), **options)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [([[1], [2]], "shape"), ([1, np.nan], "missing"), (pd.Series([1, 2], [1, 0]), "indexes")],
)
def test_rmspe_rejects_invalid_arguments(predicted, message):
    with pytest.raises(ValueError, match=message):
        rb.rmspe(pd.Series([1, 2]), predicted)


def test_a_dropped_row_needs_no_fold():
    air = rb.load("airquality")
    fold_labels = air["Month"].where(air["Ozone"].notna())
    expected = rb.cv_error("Ozone ~ Temp", air, folds=air["Month"])
    assert rb.cv_error("Ozone ~ Temp", air, folds=fold_labels) == expected


def test_folds_is_keyword_only():
    with pytest.raises(TypeError, match="folds=10"):
        rb.cv_error("dist ~ speed", rb.load("cars"), 10)
