"""The normal log-likelihood, and maximum likelihood by numerical search."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
lazy from scipy import optimize

from regbook.stats.coercion import Array, FloatSeries, validate_alignment

Objective = Callable[[Array], float]
Method = Literal["Nelder-Mead", "BFGS"]


def normal_log_lik(y: ArrayLike, mean: ArrayLike, variance: ArrayLike) -> float:
    """The log-likelihood of independent normal observations.

    Each of `mean` and `variance` is one number, or one for each observation. Note that the
    third argument is a variance, not a standard deviation. If it is not positive the result is
    minus infinity, so an optimiser rejects that value.

    >>> import regbook as rb
    >>> hibbs = rb.load("hibbs")
    >>> round(rb.normal_log_lik(hibbs["vote"], 46.25 + 3.06 * hibbs["growth"], 12.39), 2)
    -42.84
    """
    validate_alignment(y=y, mean=mean, variance=variance)
    y, mean, variance = (np.asarray(values, dtype=float) for values in (y, mean, variance))
    if mean.shape not in ((), y.shape) or variance.shape not in ((), y.shape):
        raise ValueError(
            f"mean and variance must be scalars or have the shape of y, {y.shape}, got shapes "
            f"{mean.shape} and {variance.shape}"
        )
    if not np.isfinite(y).all():
        raise ValueError(f"y is missing or infinite at position {np.argmin(np.isfinite(y))}")
    if np.any(variance <= 0):
        return -np.inf
    return float(np.sum(-np.log(2 * np.pi * variance) / 2 - (y - mean) ** 2 / (2 * variance)))


@dataclass(frozen=True, repr=False, eq=False)
class Maximum:
    """The result of `maximise`: the `estimate`, and the `log_lik` and `hessian` at that point.

    The Hessian holds the log-likelihood's second derivatives. Minus its inverse estimates the
    covariance of the estimates, and gives their `std_error`.

    >>> import regbook as rb
    >>> best = rb.maximise(lambda mean: rb.normal_log_lik([1, 2, 3, 6], mean, 1), {"mean": 0})
    >>> print(best.hessian.loc["mean", "mean"].round(3), best.std_error["mean"].round(3))
    -4.0 0.5
    """

    estimate: FloatSeries
    std_error: FloatSeries
    log_lik: float
    hessian: pd.DataFrame

    def __repr__(self) -> str:
        # An estimate of zero is rounding error, so round relative to its standard error.
        lines = [f"Maximum log-likelihood {self.log_lik:z.3f}"]
        for (name, estimate), se in zip(self.estimate.items(), self.std_error, strict=True):
            decimal_places = max(2 - int(np.floor(np.log10(se) + 1e-6)), 0)
            lines.append(
                f"{name} = {estimate:z.{decimal_places}f} (standard error {se:.{decimal_places}f})"
            )
        return "\n".join(lines)


def maximise(
    log_lik: Callable[..., float],
    start: Mapping[str, float],
    positive: Collection[str] = (),
    method: Method = "Nelder-Mead",
) -> Maximum:
    """Find the parameter values that maximise the function `log_lik`.

    `start` gives an initial value for each of the function's arguments, by name. Those listed in
    `positive` are constrained to be positive. SciPy's optimiser `method` does the search, and
    Newton's method refines its result. If that is not a smooth maximum, this raises `ValueError`.

    >>> import regbook as rb
    >>> y = rb.RRandom(2019).rnorm(100)
    >>> def log_lik(mean, variance):
    ...     return rb.normal_log_lik(y, mean, variance)
    >>> rb.maximise(log_lik, {"mean": 1, "variance": 2}, positive=["variance"])
    Maximum log-likelihood -131.459
    mean = -0.0733 (standard error 0.0901)
    variance = 0.812 (standard error 0.115)
    """
    if not isinstance(start, Mapping):
        raise TypeError(
            f"start must be a dict from parameter names to initial values, got {start!r}"
        )
    names = list(start)
    positive = [positive] if isinstance(positive, str) else positive
    for name in positive:
        if not start.get(name, 0) > 0:
            raise ValueError(
                f"positive lists {name!r}, so start[{name!r}] must be greater than 0, got "
                f"{start.get(name)}"
            )
    is_log_scale = np.isin(names, list(positive))

    def objective(point: Array) -> float:
        if np.any(point[is_log_scale] <= 0):
            return -np.inf
        value = float(log_lik(**dict(zip(names, point, strict=True))))
        return -np.inf if np.isnan(value) else value

    def to_natural_scale(unconstrained: Array) -> Array:
        return np.where(is_log_scale, np.exp(unconstrained), unconstrained)

    with np.errstate(all="ignore"):
        point = np.array(list(start.values()), dtype=float)
        if not np.isfinite(objective(point)):
            raise ValueError(f"log_lik is not finite at start={dict(start)}")
        for _ in range(5):  # A restart often advances a stalled search.
            unconstrained = np.where(is_log_scale, np.log(point), point)
            point = to_natural_scale(
                _run_optimizer(lambda z: objective(to_natural_scale(z)), unconstrained, method)
            )
            if maximum := _refine_by_newton(objective, point):
                point, H = maximum
                return Maximum(
                    estimate=pd.Series(point, index=names, name="estimate"),
                    std_error=pd.Series(np.diag(np.linalg.inv(-H)) ** 0.5, names, name="std_error"),
                    log_lik=objective(point),
                    hessian=pd.DataFrame(H, index=names, columns=names),
                )
    last_point = ", ".join(
        f"{name} = {value:.4g}" for name, value in zip(names, point, strict=True)
    )
    raise ValueError(
        f"{method} did not converge: it stopped at {last_point}, which is not an isolated smooth "
        "maximum. Try another start, and check that every parameter is identifiable"
    )


def _run_optimizer(objective: Objective, start: Array, method: Method) -> Array:
    """Maximise `objective`, scaling the parameters to have similar curvature."""
    scales = 100 * _choose_step_sizes(objective, start)
    result = optimize.minimize(lambda z: -objective(z * scales), start / scales, method=method)
    return np.asarray(result.x * scales)


def _refine_by_newton(objective: Objective, point: Array) -> tuple[Array, Array] | None:
    """Return the point and Hessian at convergence, or None if not at a smooth maximum."""
    for _ in range(10):
        steps = _choose_step_sizes(objective, point)
        (g1, H1), (g2, H2) = (
            _compute_derivatives(objective, point, steps * size) for size in (0.5, 1)
        )
        g, H = (4 * g1 - g2) / 3, (4 * H1 - H2) / 3  # Richardson extrapolation
        curvature = -H / np.sqrt(np.outer(np.diag(H), np.diag(H)))
        if not np.isfinite(curvature).all() or np.linalg.eigvalsh(curvature)[0] < 1e-8:
            return None
        if not np.allclose(np.diag(H1), np.diag(H2), rtol=0.05, atol=0):  # not differentiable
            return None
        update = np.linalg.solve(-H, g)
        point = point + update
        if g @ update < 1e-15 * max(1, abs(objective(point)) / 1e3):
            return point, H
    return None


def _choose_step_sizes(objective: Objective, point: Array) -> Array:
    return np.array([_choose_step_size(objective, point, axis) for axis in np.eye(len(point))])


def _choose_step_size(objective: Objective, point: Array, axis: Array) -> float:
    """Return a step along `axis` with a small second difference, at any parameter scale."""
    center_value, step = objective(point), 1.0
    target = max(1e-4, 1e-9 * abs(center_value))

    def compute_second_difference(distance: float) -> float:
        return abs(
            2 * center_value
            - objective(point + distance * axis)
            - objective(point - distance * axis)
        )

    while compute_second_difference(step) < target and step < 1e100:
        step *= 2
    while not compute_second_difference(step) < 4 * target and step > 1e-100:
        step /= 2
    return step


def _compute_derivatives(objective: Objective, point: Array, steps: Array) -> tuple[Array, Array]:
    """The gradient and Hessian by central differences."""

    def compute_gradient(center: Array) -> Array:
        differences = [objective(center + h) - objective(center - h) for h in np.diag(steps)]
        return np.asarray(differences / (2 * steps))

    H = np.array(
        [compute_gradient(point + h) - compute_gradient(point - h) for h in np.diag(steps)]
    ).T / (2 * steps)
    return compute_gradient(point), (H + H.T) / 2
