"""Find a point at which a system of equations holds, by Newton's method from a random start."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from math import prod

import numpy as np

from regbook.derive.errors import UncheckableError
from regbook.derive.numerics.calculus import DIFFERENCE_STEP
from regbook.derive.numerics.joint_distribution import sample_joint_distribution
from regbook.derive.numerics.linear_algebra import ONE, invert_matrix
from regbook.derive.numerics.outcomes import expand_joint_symbols
from regbook.derive.numerics.point import OperationLimitError, Point
from regbook.derive.numerics.sampling import (
    INSTANCES_PER_ROUND,
    Numeric,
    flatten_entries,
    round_to_decimal,
    sample_symbol,
)
from regbook.derive.semantics.degrees import bound_degree
from regbook.derive.semantics.terms import MOMENTS, POSITIVE_KINDS, Term

TOLERANCE = 1e-50
MAX_STARTS = 4
MAX_ITERATIONS = 40
MAX_STALLED_ITERATIONS = 6  # iterations allowed without halving the residual norm
MAX_MAGNITUDE = Decimal("1e15")
MIN_POSITIVE = Decimal("1e-9")
MAX_POLYNOMIAL_DEGREE = 8


class RepeatedRootError(UncheckableError):
    """Convergence to a repeated root is too slow; skipping it would hide a lost solution."""


class EquationSystem:
    def __init__(self, equations: tuple[Term, ...], unknowns: tuple[Term, ...]) -> None:
        self.equations = equations
        self.unknowns = unknowns
        self.degree = max((bound_degree(e, frozenset(unknowns)) for e in equations), default=0)
        self.is_linear = self.degree <= 1
        self.unknown_names = ", ".join(unknown.name for unknown in unknowns)
        # Likelihood equations have the variance in a denominator, so Newton's method diverges.
        # Scaling by a power of the positive unknowns cancels it and preserves the roots.
        has_positive = any(unknown.kind == "positive" for unknown in unknowns)
        self.scaling_powers = [2, 1, 0, 3] if has_positive and not self.is_linear else [0]

    def find_solution(self, base: Point) -> Point | None:
        """For an underdetermined system, the random start selects a generic solution."""
        for attempt in range(1 if self.is_linear else MAX_STARTS):
            try:
                if solution := self._run_newton(base, self._choose_start(base, attempt)):
                    return solution
            except RepeatedRootError, OperationLimitError:
                raise
            except UncheckableError, ArithmeticError, np.linalg.LinAlgError:
                if self.is_linear:
                    raise
            self.scaling_powers.append(self.scaling_powers.pop(0))
        return None

    def _choose_start(self, base: Point, attempt: int) -> dict[Term, Numeric]:
        start = {
            unknown: base.evaluate_term(unknown, {})
            if unknown.kind == "outcomes"
            else sample_symbol(unknown, base.instance, str(attempt))
            for unknown in self.unknowns
        }
        if attempt == 0 and (roots := self._estimate_polynomial_roots(base)):
            # Successive instances start near each root in turn, however far away it is.
            root = roots[sum(divmod(base.instance.seed, INSTANCES_PER_ROUND)) % len(roots)]
            return {self.unknowns[0]: round_to_decimal(root + 1e-4 * (abs(root) or 1))}
        return start

    def _estimate_polynomial_roots(self, base: Point) -> list[float]:
        """Return the real roots of the first equation, if it is a polynomial in one number."""
        unknown, *others = self.unknowns
        if others or not unknown.is_scalar or not 1 < self.degree <= MAX_POLYNOMIAL_DEGREE:
            return []
        nodes = [Decimal(k + 1) for k in range(int(self.degree) + 1)]
        values = [self._compute_residuals(base.with_values({unknown: x}))[:1] for x in nodes]
        if not values[0]:
            return []
        vandermonde = np.array([[x**k for k in reversed(range(len(nodes)))] for x in nodes])
        coefficients = (invert_matrix(vandermonde, "a Vandermonde matrix") @ values)[:, 0]
        coefficients[abs(coefficients) < abs(coefficients).max() * Decimal("1e-50")] = 0
        roots = np.roots(coefficients.astype(float))
        real_roots = [root.real for root in roots if abs(root.imag) <= 1e-2 * abs(root)]
        minimum = 0 if unknown.kind in POSITIVE_KINDS else -np.inf
        maximum = 1 if unknown.kind == "probability" else np.inf
        return [root for root in real_roots if minimum < root < maximum]

    def _run_newton(self, base: Point, start: dict[Term, Numeric]) -> Point | None:
        x = [*flatten_entries(value) for value in start.values()]
        kinds = [unknown.kind for unknown, value in start.items() for _ in flatten_entries(value)]

        def compute_scaled_residuals(x: list[Decimal]) -> Numeric:
            positives = (v for v, kind in zip(x, kinds, strict=True) if kind == "positive")
            residuals = self._compute_residuals(base.with_values(_unflatten_values(x, start)))
            return np.array(residuals) * prod(positives, start=ONE) ** self.scaling_powers[0]

        inverse, previous_norm, best_norm, stalled_count = None, np.inf, np.inf, 0
        for _ in range(MAX_ITERATIONS):
            residuals = compute_scaled_residuals(x)
            norm = float(abs(residuals).max(initial=0))
            if norm < TOLERANCE:
                return base.with_values(_unflatten_values(x, start))
            stalled_count = 0 if norm < best_norm / 2 else stalled_count + 1
            best_norm = best_norm if stalled_count else norm
            if stalled_count > MAX_STALLED_ITERATIONS or not x:
                return None
            if inverse is None or not (self.is_linear or norm < previous_norm * 1e-4):
                shifted = ([*x[:k], x[k] + DIFFERENCE_STEP, *x[k + 1 :]] for k in range(len(x)))
                columns = [compute_scaled_residuals(point) - residuals for point in shifted]
                jacobian = np.array(columns, dtype=float).T / float(DIFFERENCE_STEP)
                if not np.isfinite(jacobian).all() or not np.isfinite(norm):
                    return None
                inverse = np.linalg.pinv(jacobian, rcond=1e-13)
            is_slow, previous_norm = norm > previous_norm / 5, norm
            steps = inverse @ residuals.astype(float)
            x = list(map(_take_step, x, steps, kinds, strict=True))
            for value, kind in zip(x, kinds, strict=True):
                if abs(value) > MAX_MAGNITUDE or (kind in POSITIVE_KINDS and value < MIN_POSITIVE):
                    return None
        # Newton's method converges linearly only at a repeated root.
        units = [
            float(value) if kind in POSITIVE_KINDS else 1
            for value, kind in zip(x, kinds, strict=True)
        ]
        if is_slow and abs(steps / units).max() < 1e-3:
            raise RepeatedRootError(f"the equations for {self.unknown_names} have a repeated root")
        return None

    def _compute_residuals(self, point: Point) -> list[Decimal]:
        return [
            *flatten_entries(
                case.evaluate_term(equation.args[0], bindings)
                - case.evaluate_term(equation.args[1], bindings)
            )
            for equation in self.equations
            for case in _iterate_conditions(point, equation)
            for bindings in case.iterate_bindings(equation)
        ]


def _iterate_conditions(point: Point, equation: Term) -> Iterator[Point]:
    """An equation such as E(u | x) = 0 must hold at every value of x."""
    symbols = point.instance.conditioned_symbols
    if equation.ops & MOMENTS and not equation.symbols.isdisjoint(symbols):
        cell_size = sample_joint_distribution(point.instance).cell_size
        yield from (outcome for _, outcome in expand_joint_symbols(point, symbols)[::cell_size])
    else:
        yield point


def _take_step(value: Decimal, step: float, kind: str) -> Decimal:
    """Shorten a step that would leave the domain of the unknown."""
    result = value - Decimal(step)
    if kind == "probability":
        result = min(result, 1 - (1 - value) / 10)
    return max(result, value / 10) if kind in POSITIVE_KINDS else result


def _unflatten_values(x: list[Decimal], template: dict[Term, Numeric]) -> dict[Term, Numeric]:
    entries = iter(x)
    return {
        symbol: next(entries)
        if symbol.is_scalar
        else np.array(list(islice(entries, value.size))).reshape(value.shape)
        for symbol, value in template.items()
    }
