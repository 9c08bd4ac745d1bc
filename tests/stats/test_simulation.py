import numpy as np
import pytest
from numpy.testing import assert_allclose

import regbook as rb


def test_lm_many_agrees_with_lm_on_each_sample():
    air, terms = rb.load("airquality"), "~ poly(Solar.R, 2) + factor(Month)"
    Y = np.random.default_rng(1).normal(size=(3, len(air)))
    fits = rb.lm_many(terms, air, Y)
    assert repr(fits).endswith("146 rows (7 more dropped for missing values)")
    for i, y in enumerate(Y):
        fit = rb.lm("y" + terms, air.assign(y=y))
        for name in ("coef", "std_error", "fitted", "resid", "rss", "sigma"):
            assert_allclose(getattr(fits, name).loc[i], getattr(fit, name), rtol=1e-9)
        assert_allclose(fits.predict(air).loc[i], fit.predict(air), rtol=1e-9)
        for errors in ("classical", "HC1", "HC3"):
            actual = fits.tidy(errors, level=0.8).set_index(["sample", "term"]).loc[i]
            assert_allclose(actual, fit.tidy(errors, level=0.8).set_index("term"), rtol=1e-9)


@pytest.mark.parametrize(
    ("formula", "responses", "message"),
    [
        ("dist ~ speed", np.ones((2, 50)), "no response, got 'dist'"),
        ("~ speed", np.ones((50, 2)), r"shape \(samples, 50\)"),
        ("~ speed", np.full((2, 50), np.nan), "sample 0 is nan in row 0"),
    ],
)
def test_lm_many_rejects_invalid_arguments(formula, responses, message):
    with pytest.raises(ValueError, match=message):
        rb.lm_many(formula, rb.load("cars"), responses)


def test_exact_fit_has_zero_sigma_and_no_p_value():
    cars = rb.load("cars")
    fits = rb.lm_many("~ speed", cars, [np.full(50, 0.3), cars["dist"]])
    assert fits.sigma.tolist() == [0, pytest.approx(15.37959)]
    assert fits.coef["speed"].tolist() == [0, pytest.approx(3.932409)]
    assert np.isnan(fits.tidy()["p_value"][1])


def test_responses_frame_must_align_with_data():
    cars = rb.load("cars").convert_dtypes()
    assert rb.lm_many("~ speed", cars, cars[["dist"]].T).coef["speed"][0] == pytest.approx(3.932409)
    with pytest.raises(ValueError, match="different indexes"):
        rb.lm_many("~ speed", cars, cars[["dist"]].sort_values("dist").T)
