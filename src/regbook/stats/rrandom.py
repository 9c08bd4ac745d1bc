"""R's default random number generator, for reproducing results that were seeded in R."""

import operator
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg

from regbook.stats.coercion import Array


class RRandom:
    """The numbers that R (3.6 or later) draws after `set.seed(seed)`.

    Use it to reproduce work done in R, and `numpy.random.default_rng` otherwise.

    >>> import regbook as rb
    >>> rb.RRandom(1).rnorm(3).round(4)
    array([-0.6265,  0.1836, -0.8356])
    """

    def __init__(self, seed: int) -> None:
        state = operator.index(seed)
        if abs(state) >= 2**31:
            raise ValueError(f"seed must be between -2147483647 and 2147483647, got {seed}")
        # R and NumPy share the Mersenne Twister, and differ only in how they seed its state.
        state_words = [state := (69069 * state + 1) % 2**32 for _ in range(51 + 624)]
        self._bit_generator = np.random.MT19937()
        self._bit_generator.state = {
            "bit_generator": "MT19937",
            "state": {"key": np.array(state_words[51:], dtype=np.uint32), "pos": 624},
        }

    def runif(self, n: float, min: ArrayLike = 0.0, max: ArrayLike = 1.0) -> Array:
        """Draw `n` numbers uniformly between `min` and `max`.

        >>> import regbook as rb
        >>> rb.RRandom(1).runif(3).round(4)
        array([0.2655, 0.3721, 0.5729])
        """
        span = np.asarray(max, dtype=float) - np.asarray(min, dtype=float)
        low, width = _broadcast_parameters(n, min, span, "max - min")
        low[width > 0] += width[width > 0] * self._draw_uniform(int(np.sum(width > 0)))
        return low

    def rnorm(self, n: float, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Array:
        """Draw `n` normal numbers with the given mean and standard deviation.

        >>> import regbook as rb
        >>> print(rb.RRandom(2019).rnorm(100).mean().round(6))
        -0.073334
        """
        location, scale = _broadcast_parameters(n, mean, sd, "sd")
        high_bits, low_bits = self._draw_uniform(2 * int(np.sum(scale > 0))).reshape(-1, 2).T
        p = (np.floor(2**27 * high_bits) + low_bits) / 2**27
        # The standard library's quantile function matches R's to the last bit. SciPy's does not.
        location[scale > 0] += scale[scale > 0] * list(map(NormalDist().inv_cdf, p.tolist()))
        return location

    def sample(
        self, x: ArrayLike, size: float | None = None, replace: bool = False
    ) -> NDArray[Any]:
        """Draw `size` of the values in `x`, or shuffle them all. An integer `x` means 1 to `x`.

        Unlike in R, a list of one number is only that number, and a matrix is sampled by row.

        >>> import regbook as rb
        >>> rb.RRandom(1).sample(10, 4).tolist()
        [9, 4, 7, 1]
        """
        values = np.asarray(x)
        if np.ndim(replace):
            raise ValueError(
                f"replace must be True or False, got {replace!r}; sample takes no probabilities"
            )
        n = len(values) if values.ndim else operator.index(values)
        size = n if size is None else _to_count(size)
        if not 0 < n < 2**31 or size < 0 or (size > n and not replace):
            raise ValueError(f"cannot draw {size} of {n} values with replace={replace}")
        indices = self._draw_indices(n, size) if replace else self._draw_distinct_indices(n, size)
        return values[indices] if values.ndim else indices + 1

    def mvrnorm(
        self, n: float, mean: ArrayLike, covariance: ArrayLike, signs: Sequence[int] | None = None
    ) -> Array:
        """Draw `n` rows of correlated normal numbers, as `MASS::mvrnorm` does.

        The draws depend on the signs of the covariance matrix's eigenvectors, which can differ
        between linear algebra libraries, under R too. To fix them, give as `signs` the result of
        R's `sign(eigen(covariance)$vectors[1, ])`.

        >>> import regbook as rb
        >>> rb.RRandom(1).mvrnorm(2, [0, 10], [[4, 1], [1, 1]], signs=[-1, 1]).round(2)
        array([[ 1.04, 11.04],
               [ 0.02,  8.61]])
        """
        location, V = np.asarray(mean, dtype=float), np.asarray(covariance, dtype=float)
        if V.shape != (location.size, location.size) or not np.allclose(V, V.T, rtol=1e-8, atol=0):
            raise ValueError(
                f"covariance must be symmetric with shape {(location.size, location.size)}, got "
                f"{V.tolist()}"
            )
        values, vectors = (part[..., ::-1] for part in linalg.eigh(V, driver="evr"))
        if values[-1] < -1e-6 * abs(values[0]):
            raise ValueError(
                "covariance must be positive semidefinite, but has the negative eigenvalue "
                f"{values[-1]:.3g}"
            )
        if signs is not None:
            vectors = vectors * np.where(vectors[0] * signs < 0, -1, 1)
        Z = self.rnorm(_to_count(n) * location.size).reshape(location.size, -1).T
        return np.asarray(location + Z @ (vectors * np.sqrt(np.maximum(values, 0))).T)

    def _draw_uniform(self, n: int) -> Array:
        return np.maximum(self._bit_generator.random_raw(n) / 2**32, 0.5 / (2**32 - 1))  # never 0

    def _draw_indices(self, n: int, size: int) -> NDArray[np.int64]:
        """Draw `size` integers in [0, n) by rejection sampling."""
        bit_count = (n - 1).bit_length()
        chunk_count = bit_count // 16 + 1
        indices = np.empty(0, dtype=np.int64)
        while remaining := size - len(indices):
            chunks = (self._bit_generator.random_raw((remaining, chunk_count)) >> 16).astype(
                np.int64
            )
            candidates = chunks @ 65536 ** np.arange(chunk_count)[::-1] % 2**bit_count
            indices = np.append(indices, candidates[candidates < n])
        return indices

    def _draw_distinct_indices(self, n: int, size: int) -> NDArray[np.int64]:
        if n > 10**7 and size <= n / 2:  # For large n, R rejects duplicates and redraws.
            seen: dict[int, None] = {}
            while len(seen) < size:
                seen |= dict.fromkeys(self._draw_indices(n, size - len(seen)).tolist())
            return np.array(list(seen), dtype=np.int64)
        population, indices = np.arange(n), np.empty(size, dtype=np.int64)
        for i in range(size):
            j = self._draw_indices(n - i, 1)[0]
            indices[i], population[j] = population[j], population[n - i - 1]
        return indices


def _to_count(n: float) -> int:
    """Truncate `n` to an integer, as R does with a count such as 1e4 or 0.8 * 32."""
    if np.ndim(n):
        raise ValueError(
            f"the number of draws must be a scalar, got {n!r}; to fill a matrix as R does, use "
            'reshape(order="F")'
        )
    return int(n)


def _broadcast_parameters(
    n: float, location: ArrayLike, scale: ArrayLike, scale_name: str
) -> tuple[Array, Array]:
    """Broadcast both parameters to length `n`. A zero scale consumes no random number in R."""
    n = _to_count(n)
    if not {np.shape(location), np.shape(scale)} <= {(), (1,), (n,)}:
        raise ValueError(
            f"parameters must have length 1 or n={n}, got shapes {np.shape(location)} and "
            f"{np.shape(scale)}; np.resize recycles as R does"
        )
    location, scale = np.full(n, location, dtype=float), np.full(n, scale, dtype=float)
    is_valid = np.isfinite(location) & np.isfinite(scale) & (scale >= 0)
    if not is_valid.all():
        index = is_valid.argmin()
        raise ValueError(
            f"parameters must be finite and {scale_name} must not be negative, got location "
            f"{location[index]} and {scale_name} = {scale[index]}"
        )
    return location, scale
