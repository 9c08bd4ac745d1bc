import numpy as np
import pytest

import regbook as rb


@pytest.mark.parametrize("seed", [0, 1, -5, 2**31 - 1])
def test_a_mixed_stream_agrees_with_r(r_results, seed):
    rng, population_sizes = rb.RRandom(seed), [1, 10, 32768, 32769, 65536, 65537, 10**6]
    actual = {
        "runif": rng.runif(3, -1, 2),
        "rnorm": rng.rnorm(4, [1, 2, 3, 4], [2, 0, 1, 3]),
        "shuffle": rng.sample(12),
        "some": rng.sample([2.5, 4, 8], 2),
        "replace": np.concatenate([rng.sample(n, 3, replace=True) for n in population_sizes]),
        "huge": rng.sample(2 * 10**7, 3),
        "last": rng.runif(1),
    }
    for name, draws in actual.items():
        np.testing.assert_allclose(
            draws, r_results["streams"][str(seed)][name], rtol=1e-14, err_msg=name
        )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rng: rng.rnorm(2, sd=-1), "sd must not be negative, got .* sd = -1"),
        (lambda rng: rng.runif(2, 1, 0), "max - min"),
        (lambda rng: rng.rnorm((2, 2)), "number of draws must be a scalar"),
        (lambda rng: rng.rnorm(4, [0, 10]), "np.resize"),
        (lambda rng: rng.sample(3, 2, [0.1, 0.1, 0.8]), "no probabilities"),
        (lambda rng: rng.sample(3, 4), "cannot draw 4 of 3"),
        (lambda rng: rng.mvrnorm(2, [0, 0], [[1, 2], [2, 1]]), "negative eigenvalue"),
        (lambda rng: rng.mvrnorm(2, [0, 0], [[1, 0.5], [0, 1]]), "symmetric"),
        (lambda _: rb.RRandom(2**31), "seed must be between .* got 2147483648"),
    ],
)
def test_rejects_invalid_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call(rb.RRandom(1))


def test_fractional_count_is_truncated_as_in_r():
    assert rb.RRandom(1).sample(10, 0.45 * 10).tolist() == [9, 4, 7, 1]
    assert rb.RRandom(1).rnorm(1e2).shape == (100,)
