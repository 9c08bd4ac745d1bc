"""Test a comparison at one point, distinguishing true differences from rounding error."""

import decimal
from decimal import Decimal
from functools import cached_property
from itertools import count

import numpy as np

from regbook.derive.numerics.evaluate import create_point
from regbook.derive.numerics.linear_algebra import ONE, ZERO, ZERO_TOLERANCE
from regbook.derive.numerics.moments import uses_quadrature
from regbook.derive.numerics.point import COMPARATORS, IndexBindings, Point
from regbook.derive.numerics.sampling import Numeric, flatten_entries, round_to_decimal
from regbook.derive.semantics.sizes import collect_size_names
from regbook.derive.semantics.terms import Term, collect_subterms

RECHECK_THRESHOLD = Decimal("1e-15")
QUADRATURE_TOLERANCE = Decimal("1e-16")
ROUNDING_DIGITS = 20


class Trial:
    def __init__(self, point: Point, is_exact: bool) -> None:
        self.point = point
        self.is_exact = is_exact  # a higher precision makes every value more accurate

    def find_counterexample(self, comparison: Term) -> str | None:
        for bindings in self.point.iterate_bindings(comparison):
            if _is_matrix_inequality(comparison) and self._is_asymmetric(comparison, bindings):
                return f"{self._describe_case(comparison, bindings)}a side is not symmetric"
            for entry, sides in enumerate(_evaluate_sides(self.point, comparison, bindings)):
                is_significant = self._is_significant(sides, comparison, bindings, entry)
                difference = sides[0] - sides[1] if is_significant else ZERO
                if not COMPARATORS[comparison.name](difference, ZERO):
                    prefix = self._describe_case(comparison, bindings)
                    return prefix + self._describe_sides(comparison, entry, *sides)
        return None

    def _is_asymmetric(self, comparison: Term, bindings: IndexBindings) -> bool:
        sides = (self.point.evaluate_term(side, bindings) for side in comparison.args[:2])
        return any(abs(m - m.T).max() > RECHECK_THRESHOLD * max(abs(m).max(), ONE) for m in sides)

    def _is_significant(
        self, sides: tuple[Decimal, Decimal], comparison: Term, bindings: IndexBindings, entry: int
    ) -> bool:
        difference, magnitude = sides[0] - sides[1], max(map(abs, sides))
        precision, instance = decimal.getcontext().prec, self.point.instance
        tolerance = ONE.scaleb(ROUNDING_DIGITS - precision) if self.is_exact else ZERO_TOLERANCE
        if uses_quadrature(comparison):
            tolerance = QUADRATURE_TOLERANCE
        if abs(difference) <= tolerance * magnitude:
            return False
        if (
            abs(difference) > RECHECK_THRESHOLD * max(magnitude, ONE)
            and not instance.is_supplementary
        ):
            return True
        # Any other difference is significant if it is stable under perturbed inputs and precision.
        is_raised = self.is_exact and instance.is_range_checked
        self._perturbed_point.context.operation_count = 0
        with decimal.localcontext(prec=3 * precision if is_raised else precision - 10):
            left, right = _evaluate_sides(self._perturbed_point, comparison, bindings)[entry]
            return abs(left - right - difference) < abs(difference) / 1000

    @cached_property
    def _perturbed_point(self) -> Point:
        """Only solved values are perturbed: sampled ones are exact."""
        offsets = (ZERO_TOLERANCE * Decimal(k).sqrt() for k in count(2))

        def perturb_entry(entry: Decimal) -> Decimal:
            return entry * (1 + next(offsets)) + next(offsets)

        symbols = sorted(self.point.overridden_symbols, key=lambda symbol: symbol.name)
        perturb = np.frompyfunc(perturb_entry, 1, 1)
        values = {symbol: perturb(self.point.evaluate_term(symbol, {})) for symbol in symbols}
        return create_point(self.point.instance._replace(is_perturbed=True), values)

    def describe_sizes(self, comparison: Term) -> list[str]:
        names = collect_size_names(collect_subterms(comparison))
        return [f"{name} = {self.point.instance.sizes[name]}" for name in names]

    def _describe_case(self, comparison: Term, bindings: IndexBindings) -> str:
        """Return the sizes and indices, or else the scalar variables, as "with n = 4 "."""
        assignments = self.describe_sizes(comparison)
        assignments += [f"{name} = {position + 1}" for name, position in bindings.items()]
        if not assignments:
            scalars = sorted((s for s in comparison.symbols if s.is_scalar), key=lambda s: s.name)
            values = (_format_number(self.point.evaluate_term(s, {})) for s in scalars)
            assignments = [f"{s.name} = {value}" for s, value in zip(scalars, values, strict=True)]
        return f"with {', '.join(assignments)} " if assignments else ""

    def _describe_sides(self, comparison: Term, entry: int, left: Decimal, right: Decimal) -> str:
        first, second = comparison.args[:2]
        if first.op == "remainder":
            return "the remainder is of a larger order than stated"
        digits = next((d for d in (6, 32) if f"{left:.{d}g}" != f"{right:.{d}g}"), 0)
        if not digits and left != right:
            return f"the sides differ by {left - right:.3g}"
        left_text, right_text = (_format_number(side, digits or 6) for side in (left, right))
        if second.op == "resample":
            names = ", ".join(variable.name for variable in second.args[1:])
            return f"the ratio of the sides changes from {left_text} to {right_text} with {names}"
        prefix = ""
        if _is_matrix_inequality(comparison):
            prefix = "in a quadratic form, "
        elif not first.is_scalar and first.shape[1] != "?":
            row, column = divmod(entry, self.point.instance.resolve_size(first.shape[1]))
            prefix = f"in row {row + 1}, column {column + 1}, "
        return f"{prefix}the left side is {left_text} and the right side is {right_text}"


def _is_matrix_inequality(comparison: Term) -> bool:
    return comparison.name != "=" and not comparison.args[0].is_scalar


def _evaluate_sides(
    point: Point, comparison: Term, bindings: IndexBindings
) -> list[tuple[Decimal, Decimal]]:
    left, right = (point.evaluate_term(side, bindings) for side in comparison.args[:2])
    if _is_matrix_inequality(comparison):
        direction = _find_lowest_eigenvector(
            left - right if ">" in comparison.name else right - left
        )
        left, right = direction @ left @ direction, direction @ right @ direction
    return list(zip(flatten_entries(left), flatten_entries(right), strict=True))


def _find_lowest_eigenvector(matrix: Numeric) -> Numeric:
    normalized = (matrix / (abs(matrix).max() or ONE)).astype(float)
    return np.array(list(map(round_to_decimal, np.linalg.eigh(normalized).eigenvectors[:, 0])))


def _format_number(value: Decimal, digits: int = 6) -> str:
    if not value:
        return "0"
    fits_float = digits == 6 and abs(value.adjusted()) < 300
    return f"{float(value):.6g}" if fits_float else f"{value:.{digits}g}"
