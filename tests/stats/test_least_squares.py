"""Compare `lm` with the normal equations solved in rational arithmetic."""

from fractions import Fraction

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import regbook as rb


def compute_exact_coefficients(X, y):
    augmented = np.vectorize(Fraction, otypes=[object])(np.c_[X, y])
    system = augmented[:, :-1].T @ augmented
    for j in range(len(system)):
        pivot = system[j] / system[j, j]
        system = system - np.outer(system[:, j], pivot)
        system[j] = pivot
    return system[:, -1].astype(float)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 2**32),
    degree=st.integers(1, 6),
    offset=st.sampled_from([0, 1, 5]),
    unit=st.sampled_from([1e-6, 1, 1e6]),
    noise=st.sampled_from([1e-9, 1, 1e6]),
)
def test_ill_conditioned_polynomials_have_fourteen_correct_digits(
    seed, degree, offset, unit, noise
):
    rng = np.random.default_rng(seed)
    u = offset + rng.uniform(0, 2, size=30)
    data = pd.DataFrame({"x": unit * u, "y": np.exp(u) + noise * rng.normal(size=30)})
    fit = rb.lm(f"y ~ poly(x, {degree}, raw=TRUE)", data)
    np.testing.assert_allclose(fit.coef, compute_exact_coefficients(fit.X, fit.y), rtol=1e-14)


def test_large_ill_conditioned_problem_is_refined():
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"year": rng.integers(1990, 2020, 2000), "y": rng.normal(size=2000)})
    fit = rb.lm("y ~ year + I(year^2) + I(year^3)", data)
    np.testing.assert_allclose(fit.coef, compute_exact_coefficients(fit.X, fit.y), rtol=1e-14)
