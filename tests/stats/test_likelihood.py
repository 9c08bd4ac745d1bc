import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import regbook as rb


def test_normal_log_lik():
    y, mean, sd = np.array([[1, 2, 40], [0, 2, 5], [1, 2, 0.5]])
    assert rb.normal_log_lik(y, mean, sd**2) == pytest.approx(stats.norm(mean, sd).logpdf(y).sum())
    assert rb.normal_log_lik(y, 0, -1) == -np.inf
    with pytest.raises(ValueError, match=r"got shapes \(3, 1\)"):
        rb.normal_log_lik(y, mean[:, None], 1)
    with pytest.raises(ValueError, match="missing or infinite at position 1"):
        rb.normal_log_lik([1, np.nan], 0, 1)


@pytest.mark.parametrize("method", ["Nelder-Mead", "BFGS"])
@pytest.mark.parametrize("unit", [1e-3, 1, 1e3])
@pytest.mark.parametrize("positive", [[], ["v"]])
def test_maximise_agrees_with_closed_form(method, unit, positive):
    data = rb.load("hibbs").eval(f"y = {unit} * vote")
    fit, x = rb.lm("y ~ growth", data), data["growth"].to_numpy()
    maximum = rb.maximise(
        lambda b0, b1, v: rb.normal_log_lik(fit.y, b0 + b1 * x, v),
        {"b0": 40 * unit, "b1": 0, "v": 30 * unit**2},
        positive,
        method,
    )
    variance = fit.rss / 16
    assert_allclose(maximum.estimate, [*fit.coef, variance], rtol=1e-9)
    assert maximum.log_lik == pytest.approx(fit.log_lik, rel=1e-12)
    assert_allclose(maximum.hessian.iloc[:2, :2], -fit.X.T @ fit.X / variance, rtol=1e-8)
    assert_allclose(maximum.std_error, [*fit.std_error * (14 / 16) ** 0.5, variance / 8**0.5], 1e-8)


@pytest.mark.parametrize("method", ["Nelder-Mead", "BFGS"])
@pytest.mark.parametrize(
    "log_lik",
    [
        lambda a, b: a - b**2,
        lambda a, b: -((a + b) ** 2),
        lambda a, b: -(a**2),
        lambda a, b: (a - 1) ** 2 - b**2,
        lambda a, b: -abs(a) - b**2,
        lambda a, b: -np.exp(-a) - b**2,
        lambda a, b: rb.normal_log_lik([3, 3], a, b),
    ],
    ids=["linear", "ridge", "unused", "saddle", "nonsmooth", "asymptote", "unbounded"],
)
def test_maximise_raises_without_a_unique_smooth_maximum(log_lik, method):
    with pytest.raises(ValueError, match=f"{method} did not converge"):
        rb.maximise(log_lik, {"a": 1, "b": 1}, method=method)


def test_maximise_rejects_invalid_start():
    with pytest.raises(ValueError, match=r"not finite at start=\{'v': -1\}"):
        rb.maximise(lambda v: rb.normal_log_lik([1, 2], 0, v), {"v": -1})
    with pytest.raises(ValueError, match="positive lists 'w'"):
        rb.maximise(lambda v: -(v**2), {"v": 1}, positive=["w"])


def test_normal_log_lik_rejects_misaligned_series():
    y = rb.load("cars")["dist"]
    with pytest.raises(ValueError, match="y and mean have different indexes"):
        rb.normal_log_lik(y, y.sort_values(), 1)


def test_positive_accepts_a_string_and_start_requires_a_mapping():
    def log_lik(variance):
        return rb.normal_log_lik([1, -3], 0, variance)

    maximum = rb.maximise(log_lik, {"variance": 1}, positive="variance")
    assert maximum.estimate["variance"] == pytest.approx(5)
    with pytest.raises(TypeError, match=r"start must be a dict .* got \[1\]"):
        rb.maximise(log_lik, [1])
