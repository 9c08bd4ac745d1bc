"""Infer the sign of a sum by writing it as one fraction, as in 1/(n - 1) - 1/n."""

from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import NamedTuple

from regbook.derive.checking.polynomials import (
    ONE,
    ExpansionLimitError,
    Polynomial,
    RationalFunction,
)
from regbook.derive.semantics.sizes import COLUMN_SIZES, ROW_SIZES
from regbook.derive.semantics.terms import Term

MAX_SUBSTITUTIONS = 2


class Sign(NamedTuple):
    """For a matrix, the direction is that of the positive semidefinite order."""

    direction: int  # 1 for at least zero, -1 for at most zero, 0 for unknown
    is_strict: bool = False

    def multiply_by(self, other: Sign) -> Sign:
        return Sign(self.direction * other.direction, self.is_strict and other.is_strict)

    def divide_by(self, other: Sign) -> Sign:
        """A divisor is not zero wherever the step is defined."""
        return self.multiply_by(Sign(other.direction, other.direction != 0))


UNKNOWN, NONNEGATIVE, POSITIVE, NEGATIVE = Sign(0), Sign(1), Sign(1, True), Sign(-1, True)


class Auxiliary(NamedTuple):
    """An atom that stands for a quantity of known sign, such as the slack of n > p."""

    key: Hashable
    sign: Sign


def add_signs(signs: Sequence[Sign]) -> Sign:
    if len({sign.direction for sign in signs}) != 1 or not signs[0].direction:
        return UNKNOWN
    return Sign(signs[0].direction, any(sign.is_strict for sign in signs))


def select_strongest(*signs: Sign) -> Sign:
    return max(signs, key=lambda sign: (abs(sign.direction), sign.is_strict, sign.direction))


class AlgebraicSigns:
    def __init__(
        self,
        infer_atom_sign: Callable[[Term], Sign],
        opaque_terms: Container[Term],
        size_facts: Sequence[tuple[Term, Sign]],
    ) -> None:
        self.infer_atom_sign = infer_atom_sign
        self.opaque_terms = opaque_terms  # have an assumed sign, which expansion would lose
        self.size_facts = size_facts

    def infer_sum_sign(self, term: Term) -> Sign:
        try:
            fraction = reduce(add, map(self._expand_term, term.args))
            numerator, denominator = (
                select_strongest(*self._generate_signs(part, self._collect_size_bounds(part)))
                for part in (fraction.numerator, fraction.denominator)
            )
        except ExpansionLimitError:
            return UNKNOWN
        return numerator.divide_by(denominator)

    def _expand_term(self, term: Term) -> RationalFunction:
        args = term.args
        match "" if term in self.opaque_terms else term.op:
            case "number":
                return RationalFunction(Polynomial.from_constant(Fraction(term.name)))
            case "neg":
                return -self._expand_term(args[0])
            case "add" | "mul" if all(arg.is_scalar for arg in args):
                return reduce(add if term.op == "add" else mul, map(self._expand_term, args))
            case "div":
                return self._expand_term(args[0]) * self._expand_term(args[1]) ** -1
            case "pow" if args[1].integer_value in range(-4, 5):
                return self._expand_term(args[0]) ** (args[1].integer_value or 0)
            # With other indices than its own, the body of a definition is another value.
            case "use" if args[0].kind != "indexed" or args[1:] == args[0].args[1:]:
                return self._expand_term(args[0].args[0])
        if term.op == "Phi" or (args[0] if term.op == "entry" else term).kind == "probability":
            odds = Polynomial.from_atom(Auxiliary(term, POSITIVE))
            return RationalFunction(odds, odds + ONE)
        return RationalFunction(Polynomial.from_atom(term))

    def _collect_size_bounds(self, polynomial: Polynomial) -> list[Polynomial]:
        """Return polynomials in the sizes that are at least 0."""
        bounds = []
        for term, sign in self.size_facts:
            fraction = self._expand_term(term)
            if fraction.denominator == ONE:
                is_integral = all(c.is_integer() for c in fraction.numerator.coefficients.values())
                margin = Polynomial.from_constant(-(sign.is_strict and is_integral))
                bounds.append(fraction.numerator + margin)
        sizes = _get_sizes(polynomial)
        return bounds + [
            Polynomial.from_atom(row) + -(Polynomial.from_atom(column) + ONE)
            for row in sizes
            for column in sizes
            if row.name in ROW_SIZES and column.name in COLUMN_SIZES
        ]

    def _generate_signs(
        self, polynomial: Polynomial, bounds: list[Polynomial], depth: int = 0
    ) -> Iterator[Sign]:
        """Replace sizes by a lower bound plus a slack, in each way that `bounds` allow."""
        shifted = polynomial
        for size in _get_sizes(polynomial):
            slack = Polynomial.from_atom(Auxiliary(size, NONNEGATIVE))
            shifted = shifted.substitute_atom(size, slack + ONE)
        yield self._infer_polynomial_sign(shifted)
        for bound in bounds if depth < MAX_SUBSTITUTIONS else ():
            for size in _get_sizes(polynomial):
                remainder = bound + -Polynomial.from_atom(size)
                if size not in remainder.atoms:
                    value = Polynomial.from_atom(Auxiliary(bound, NONNEGATIVE)) + -remainder
                    others = [b.substitute_atom(size, value) for b in bounds if b is not bound]
                    substituted = polynomial.substitute_atom(size, value)
                    yield from self._generate_signs(substituted, others, depth + 1)

    def _infer_polynomial_sign(self, polynomial: Polynomial) -> Sign:
        signs = []
        for monomial, coefficient in polynomial.coefficients.items():
            sign = POSITIVE if coefficient > 0 else NEGATIVE
            for atom, power in monomial:
                assert isinstance(atom, Term | Auxiliary)
                factor = self.infer_atom_sign(atom) if isinstance(atom, Term) else atom.sign
                sign = sign.multiply_by(factor if power % 2 else Sign(1, factor.is_strict))
            signs.append(sign)
        return add_signs(signs) if signs else NONNEGATIVE


def _get_sizes(polynomial: Polynomial) -> list[Term]:
    sizes = (atom for atom in polynomial.atoms if isinstance(atom, Term) and atom.op == "size")
    return sorted(sizes, key=lambda size: size.name)
