"""Decide whether a claim holds, by testing it on instances that satisfy its premises."""

import decimal
from collections.abc import Iterator
from itertools import combinations, islice

from regbook.derive.checking.signs import SignInference, subtract_sides
from regbook.derive.checking.trial_plan import TrialPlan
from regbook.derive.checking.trial_runner import TrialRunner
from regbook.derive.errors import DerivationError, UncheckableError
from regbook.derive.numerics.sampling import DECIMAL_CONTEXT
from regbook.derive.semantics.claims import Claim, Premise
from regbook.derive.semantics.source_text import quote_term
from regbook.derive.semantics.term_constructors import build_comparison, build_integer, build_sum
from regbook.derive.semantics.terms import MOMENTS, Term, collect_subterms

MAX_DROPPED_TERMS = 8


class ClaimChecker:
    def __init__(self) -> None:
        self._runner = TrialRunner()
        self._identity_errors: dict[tuple[Term, tuple[Premise, ...]], DerivationError | None] = {}

    def check_claim(self, claim: Claim) -> None:
        """Raise a DerivationError unless the claim holds and needs every cited assumption."""
        if claim.premise and claim.is_chain:
            return self._check_chain(claim.comparisons, claim.premise)
        for comparison in claim.comparisons:
            # `real` is not printed, so the reader would take Var(2*u) = Var(u) for a general rule.
            subterms = collect_subterms(comparison) if comparison.ops & MOMENTS else None
            if subterms and not any(term.is_random for term in subterms):
                raise UncheckableError(
                    "it takes moments, but nothing in it is declared `random` or `~`"
                )
        self._verify_comparisons(claim.comparisons, claim.premises)
        for assumption in claim.cited:
            others = tuple(premise for premise in claim.premises if premise is not assumption)
            # An author may cite n > 1 for a sign that algebra alone would give.
            if not self._find_error(claim.comparisons, others, uses_algebra=False):
                raise DerivationError(f"this step cites @{assumption.name} but holds without it")

    def _check_chain(self, links: tuple[Term, ...], premise: Premise) -> None:
        """In `solve b: A = B = 0`, a link that only restates the other must be an identity."""
        errors = {k: e for k in links if (e := self._find_identity_error(k, premise.cited))}
        if len(errors) < 2:
            return
        # A link to a literal is the equation to solve, so the others are reported first.
        suspects = sorted(errors, key=lambda link: any(side.op == "number" for side in link.args))
        if self._find_error((), (premise, *premise.cited)):
            raise errors[suspects[0]]
        for link in suspects:
            others = tuple(other for other in premise.comparisons if other is not link)
            if not self._find_error(
                (link,), (premise._replace(comparisons=others), *premise.cited)
            ):
                raise errors[link]
        self._verify_comparisons((), (premise, *premise.cited))

    def _find_identity_error(
        self, link: Term, cited: tuple[Premise, ...]
    ) -> DerivationError | None:
        if (link, cited) not in self._identity_errors:
            self._identity_errors[link, cited] = self._find_error((link,), cited)
        return self._identity_errors[link, cited]

    def _drop_identities(self, premise: Premise) -> Premise:
        """An identity constrains nothing, and its rounding error would stall the solver."""
        links = (*chain for chain in premise.chains)
        identities = {link for link in links if not self._find_identity_error(link, premise.cited)}
        comparisons = tuple(term for term in premise.comparisons if term not in identities)
        return Premise(premise.name, premise.unknowns, comparisons)

    def _find_error(
        self,
        comparisons: tuple[Term, ...],
        premises: tuple[Premise, ...],
        uses_algebra: bool = True,
    ) -> DerivationError | None:
        try:
            self._verify_comparisons(comparisons, premises, uses_algebra)
        except DerivationError as error:
            return error
        return None

    def _verify_comparisons(
        self,
        comparisons: tuple[Term, ...],
        premises: tuple[Premise, ...],
        uses_algebra: bool = True,
    ) -> None:
        premises = tuple(map(self._drop_identities, premises))
        try:
            with decimal.localcontext(DECIMAL_CONTEXT):
                self._runner.run_trials(comparisons, TrialPlan(comparisons, premises))
        except (decimal.Overflow, decimal.Underflow) as error:
            raise UncheckableError("a value is too large or too small to represent") from error
        except ArithmeticError as error:
            raise UncheckableError("it is undefined for some inputs") from error
        for comparison in comparisons:
            if comparison.name != "=":
                self._require_provable_sign(comparison, premises, uses_algebra)

    def _require_provable_sign(
        self, inequality: Term, premises: tuple[Premise, ...], uses_algebra: bool
    ) -> None:
        """The two sides must differ by a sum of terms whose signs can be inferred."""
        inference = SignInference([*premise.comparisons for premise in premises], uses_algebra)
        difference, needs_strict = subtract_sides(inequality), "=" not in inequality.name
        sign = inference.infer_sign(difference)
        if sign.direction == 1 and sign.is_strict >= needs_strict:
            return
        for dropped in _generate_droppable_sets(difference, inference):
            if not needs_strict or any(inference.infer_sign(term).is_strict for term in dropped):
                total = build_sum(*dropped) if dropped else build_integer(0)
                equation = build_comparison("=", difference, total, *inequality.args[2:])
                if not self._find_error((equation,), premises):
                    return
        requirement = (
            "positive (cite an assumption such as `assume V: Sxx > 0`)"
            if needs_strict
            else "nonnegative, such as squares and variances"
        )
        raise UncheckableError(
            f"the sign of {quote_term(difference)} is unknown: "
            f"an inequality may only add or drop terms that are visibly {requirement}"
        )


def _generate_droppable_sets(
    difference: Term, inference: SignInference
) -> Iterator[tuple[Term, ...]]:
    summands = inference.split_summands(difference)
    nonnegative = (term for term in summands if inference.infer_sign(term).direction == 1)
    droppable = list(islice(nonnegative, MAX_DROPPED_TERMS))
    for count in range(len(droppable) + 1):
        yield from combinations(droppable, count)
