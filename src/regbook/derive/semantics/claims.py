"""What a line asserts or assumes, as comparisons that the checker can test."""

from typing import NamedTuple

from regbook.derive.semantics.builtin_functions import build_binding, require_free_variable
from regbook.derive.semantics.term_constructors import (
    build_comparison,
    build_difference,
    build_integer,
    build_quotient,
    require_shape,
)
from regbook.derive.semantics.terms import Term, intern_term


class Premise(NamedTuple):
    """Assumed comparisons, and the unknowns that are solved for to satisfy them."""

    name: str
    unknowns: tuple[Term, ...]
    comparisons: tuple[Term, ...]
    chains: tuple[tuple[Term, ...], ...] = ()  # the links of each `a = b = c` among them
    cited: tuple[Premise, ...] = ()  # the assumptions under which a link may be an identity


class Claim(NamedTuple):
    """The comparisons that one line asserts, with their premises."""

    comparisons: tuple[Term, ...]
    premise: Premise | None = None
    cited: tuple[Premise, ...] = ()
    # The comparisons are the links of a chain in `premise`: each must be an identity or else an
    # equation that the others do not imply.
    is_chain: bool = False

    @property
    def premises(self) -> tuple[Premise, ...]:
        return (self.premise, *self.cited) if self.premise else self.cited

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return tuple(*premise.comparisons for premise in self.premises)


def build_proportionality(
    left: Term, right: Term, variables: tuple[Term, ...], condition: tuple[Term, ...]
) -> Term:
    """Claim that `left/right` keeps its value when `variables` are sampled again."""
    require_shape(left.is_scalar, "`propto` is between numbers", left)
    for variable in variables:
        require_free_variable("`in`", variable)
    ratio = build_quotient(left, right)
    return build_comparison("=", ratio, intern_term("resample", ratio, *variables), *condition)


def build_approximation(
    left: Term, right: Term, order: Term, limit: tuple[Term, ...], condition: tuple[Term, ...]
) -> Term:
    """Claim that `(left - right)/order` stays bounded in `limit`: a variable and its target."""
    ratio = build_quotient(build_difference(left, right), order)
    remainder = build_binding("remainder", ratio, *limit)
    return build_comparison("=", remainder, build_integer(0), *condition)
