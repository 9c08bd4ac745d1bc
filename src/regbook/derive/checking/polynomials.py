"""Exact polynomials and rational functions in opaque atoms."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import mul

MAX_MONOMIALS = 400

# Pairs of an atom and its power.
type Monomial = frozenset[tuple[Hashable, int]]


class ExpansionLimitError(Exception):
    """A polynomial has more than MAX_MONOMIALS monomials."""


@dataclass(frozen=True)
class Polynomial:
    coefficients: frozendict[Monomial, Fraction]

    @staticmethod
    def from_constant(value: Fraction | int) -> Polynomial:
        return _sum_monomials([(frozenset(), Fraction(value))])

    @staticmethod
    def from_atom(atom: Hashable) -> Polynomial:
        return _sum_monomials([(frozenset([(atom, 1)]), Fraction(1))])

    @property
    def atoms(self) -> set[Hashable]:
        return {atom for monomial in self.coefficients for atom, _ in monomial}

    def __add__(self, other: Polynomial) -> Polynomial:
        return _sum_monomials([*self.coefficients.items(), *other.coefficients.items()])

    def __neg__(self) -> Polynomial:
        return self * Polynomial.from_constant(-1)

    def __mul__(self, other: Polynomial) -> Polynomial:
        return _sum_monomials(
            [
                (frozenset((Counter(dict(left)) + Counter(dict(right))).items()), a * b)
                for left, a in self.coefficients.items()
                for right, b in other.coefficients.items()
            ]
        )

    def __pow__(self, exponent: int) -> Polynomial:
        return reduce(mul, [self] * exponent, ONE)

    def substitute_atom(self, atom: Hashable, value: Polynomial) -> Polynomial:
        total = Polynomial.from_constant(0)
        for monomial, coefficient in self.coefficients.items():
            power = dict(monomial).get(atom, 0)
            total += _sum_monomials([(monomial - {(atom, power)}, coefficient)]) * value**power
        return total


def _sum_monomials(items: list[tuple[Monomial, Fraction]]) -> Polynomial:
    sums: dict[Monomial, Fraction] = defaultdict(Fraction)
    for monomial, coefficient in items:
        sums[monomial] += coefficient
    if len(sums) > MAX_MONOMIALS:
        raise ExpansionLimitError
    return Polynomial(frozendict({monomial: value for monomial, value in sums.items() if value}))


ONE = Polynomial.from_constant(1)


@dataclass(frozen=True)
class RationalFunction:
    numerator: Polynomial
    denominator: Polynomial = ONE

    def __add__(self, other: RationalFunction) -> RationalFunction:
        if self.denominator == other.denominator:
            return RationalFunction(self.numerator + other.numerator, self.denominator)
        numerator = self.numerator * other.denominator + other.numerator * self.denominator
        return RationalFunction(numerator, self.denominator * other.denominator)

    def __neg__(self) -> RationalFunction:
        return RationalFunction(-self.numerator, self.denominator)

    def __mul__(self, other: RationalFunction) -> RationalFunction:
        denominator = self.denominator * other.denominator
        return RationalFunction(self.numerator * other.numerator, denominator)

    def __pow__(self, exponent: int) -> RationalFunction:
        parts = (self.numerator ** abs(exponent), self.denominator ** abs(exponent))
        return RationalFunction(*(parts[::-1] if exponent < 0 else parts))
