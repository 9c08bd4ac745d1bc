"""Structural sign inference, which establishes inequalities where sampling cannot."""

from collections.abc import Sequence
from functools import reduce

from regbook.derive.checking.algebraic_signs import (
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    UNKNOWN,
    AlgebraicSigns,
    Sign,
    add_signs,
    select_strongest,
)
from regbook.derive.semantics.sizes import is_size_constraint
from regbook.derive.semantics.term_constructors import (
    build_difference,
    build_negation,
    build_transpose,
)
from regbook.derive.semantics.terms import Term

ENTRY_SIGNS = {"positive": POSITIVE, "probability": POSITIVE}
ENTRY_SIGNS |= dict.fromkeys(("indicator", "Bernoulli", "Poisson"), NONNEGATIVE)


def subtract_sides(comparison: Term) -> Term:
    """Return the side claimed to be larger minus the other side."""
    larger, smaller = comparison.args[:2] if ">" in comparison.name else comparison.args[1::-1]
    if _is_zero(smaller):
        return larger
    return build_negation(smaller) if _is_zero(larger) else build_difference(larger, smaller)


def _is_zero(term: Term) -> bool:
    return term.integer_value == 0 or term.op == "zeros"


class SignInference:
    def __init__(self, hypotheses: Sequence[Term] = (), uses_algebra: bool = True) -> None:
        self.facts: dict[Term, Sign] = {}
        size_facts = []
        # A hypothesis with a `for` condition holds for some indices only.
        for hypothesis in (h for h in hypotheses if h.name != "=" and not h.args[2:]):
            term, sign = subtract_sides(hypothesis), Sign(1, "=" not in hypothesis.name)
            if uses_algebra and is_size_constraint(hypothesis):
                size_facts.append((term, sign))
            self._add_fact(term, sign)
        opaque_terms = {term for term in self.facts if term.symbols}
        self.algebra = AlgebraicSigns(self.infer_sign, opaque_terms, size_facts)
        self.uses_algebra = uses_algebra
        self._signs = dict(self.facts)

    def _add_fact(self, term: Term, sign: Sign) -> None:
        self.facts[term] = select_strongest(sign, self.facts.get(term, UNKNOWN))
        if term.op == "neg":
            self._add_fact(term.args[0], sign.multiply_by(NEGATIVE))
        elif term.op == "use" and len(term.args) == 1:
            self._add_fact(term.args[0].args[0], sign)

    def split_summands(self, term: Term) -> list[Term]:
        """Flatten nested sums, except those whose sign is assumed."""
        if term.op == "add":
            return [
                *([arg] if arg in self.facts else self.split_summands(arg)) for arg in term.args
            ]
        if term.op == "neg" and term.args[0].op == "add":
            return list(map(build_negation, self.split_summands(term.args[0])))
        return [term]

    def infer_sign(self, term: Term) -> Sign:
        if term not in self._signs:
            sign = (
                self._infer_scalar_sign(term) if term.is_scalar else self._infer_definiteness(term)
            )
            if term.op == "add" and term.is_scalar and self.uses_algebra and not sign.is_strict:
                sign = select_strongest(sign, self.algebra.infer_sum_sign(term))
            self._signs[term] = sign
        return self._signs[term]

    def _infer_scalar_sign(self, term: Term) -> Sign:
        args = term.args
        match term.op:
            case "number":
                return Sign(1, float(term.name) > 0)
            case "size" | "index_value" | "pi" | "exp" | "phi" | "Phi" | "factorial":
                return POSITIVE
            case "symbol":
                return ENTRY_SIGNS.get(term.kind, UNKNOWN)
            case "entry" if args[0].op == "symbol" and args[0].kind in ENTRY_SIGNS:
                return ENTRY_SIGNS[args[0].kind]
            case "entry" if len(args) == 3 and args[1] is args[2]:
                return self.infer_sign(args[0])
            case "tr" | "sign":
                return self.infer_sign(args[0])
            case "det" | "Prod" if self.infer_sign(args[0]).direction == 1:
                return self.infer_sign(args[0])
            case "E" if all(given.op != "event" for given in args[1:]):
                return self.infer_sign(args[0])
            case "call" if all(parameter.kind == "real" for parameter in args[0].args[1:]):
                return SignInference(uses_algebra=self.uses_algebra).infer_sign(args[0])
            case "Var" | "Pr" | "norm":
                return NONNEGATIVE
            case "sqrt" | "abs":
                return Sign(1, self.infer_sign(args[0]).is_strict)
            case "max" | "min":
                return self._infer_extremum_sign(term)
            case "pow":
                return self._infer_power_sign(term)
        return self._infer_linear_sign(term)

    def _infer_definiteness(self, term: Term) -> Sign:
        args = term.args
        if term.shape[0] != term.shape[1]:
            return UNKNOWN
        match term.op:
            case "I":
                return POSITIVE
            case "symbol" if term.kind == "covariance":
                return POSITIVE
            case "Var" | "zeros":
                return NONNEGATIVE
            case "diag":
                return ENTRY_SIGNS.get(args[0].kind, UNKNOWN) if args[0].op == "symbol" else UNKNOWN
            case "sized" | "transpose":
                return self.infer_sign(args[0])
            case "pow" if self.infer_sign(args[0]).direction == 1:
                return self._infer_power_sign(term)
            case "use" if args[0].is_scalar:
                return UNKNOWN  # the signs of the entries do not give the definiteness
        return self._infer_linear_sign(term)

    def _infer_linear_sign(self, term: Term) -> Sign:
        """Apply the rules that numbers and matrices share."""
        args = term.args
        match term.op:
            case "use" | "definition":
                return self.infer_sign(args[0])
            case "neg":
                return self.infer_sign(args[0]).multiply_by(NEGATIVE)
            case "Sum":
                sign = self.infer_sign(args[0])
                return Sign(sign.direction, sign.is_strict and len(args) == 2)
            case "add":
                return add_signs(list(map(self.infer_sign, args)))
            case "div":
                return self.infer_sign(args[0]).divide_by(self.infer_sign(args[1]))
            case "mul":
                signs = [self.infer_sign(factor) for factor in args if factor.is_scalar]
                matrices = [factor for factor in args if not factor.is_scalar]
                return reduce(Sign.multiply_by, signs, self._infer_sandwich_sign(matrices))
        return UNKNOWN

    def _infer_sandwich_sign(self, matrices: list[Term]) -> Sign:
        """A'A is semidefinite, and A'PA has the direction of P."""
        if len(matrices) < 2:
            return self.infer_sign(matrices[0]) if matrices else POSITIVE
        first, *inner, last = matrices
        is_mirrored = first is build_transpose(last) or last is build_transpose(first)
        if is_mirrored or (first is last and self.infer_sign(first).direction):
            return Sign(self._infer_sandwich_sign(inner).direction)
        return UNKNOWN

    def _infer_power_sign(self, term: Term) -> Sign:
        base, exponent = self.infer_sign(term.args[0]), term.args[1].integer_value
        is_strict = base.is_strict or (exponent is not None and exponent < 0)
        if exponent is not None and exponent % 2 == 0:
            return Sign(1, is_strict)
        if base.direction == 1 or (exponent is not None and base.direction):
            return Sign(base.direction, is_strict)
        return UNKNOWN

    def _infer_extremum_sign(self, term: Term) -> Sign:
        signs = list(map(self.infer_sign, term.args))
        direction = 1 if term.op == "max" else -1
        if dominant := [sign for sign in signs if sign.direction == direction]:
            return select_strongest(*dominant)
        return Sign(add_signs(signs).direction, all(sign.is_strict for sign in signs))
