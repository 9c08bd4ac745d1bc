"""Find the printed definitions that could be doubled without any step or comparison failing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from regbook.derive.checking.checker import ClaimChecker
from regbook.derive.errors import DerivationError
from regbook.derive.semantics.blocks import DerivationBlock
from regbook.derive.semantics.claims import Claim, Premise
from regbook.derive.semantics.page_scope import BlockSource
from regbook.derive.semantics.term_constructors import build_integer, build_product
from regbook.derive.semantics.terms import Term, collect_subterms, intern_term, substitute_terms
from regbook.errors import Diagnostic

ADVICE = "use it in a step, compare it with `expect`, or mark the block `:given:`"


class CheckedBlock(NamedTuple):
    source: BlockSource
    block: DerivationBlock
    claims: list[Claim]


def find_unconstrained_definitions(
    blocks: Sequence[CheckedBlock], checker: ClaimChecker, constrained: set[Term]
) -> Iterator[Diagnostic]:
    for block_index, (source, block, _) in enumerate(blocks):
        claims = _collect_dependent_claims(blocks[block_index:])
        for position, row in enumerate(() if source.is_hidden or source.is_given else block.rows):
            if (
                row.introduced
                and row.introduced.op == "definition"
                and row.introduced not in constrained
            ):
                mutants = _generate_mutants(block, position, row.introduced, claims)
                if all(_is_accepted(mutant, checker) for mutant in mutants):
                    message = f"nothing tests the definition of `{row.introduced.name}`; {ADVICE}"
                    yield Diagnostic(source.path, row.line, message, "untested-definition")


def _collect_dependent_claims(blocks: Sequence[CheckedBlock]) -> list[Claim]:
    """Return the claims of the first block and of those that inherit from it, cheapest first."""
    names, claims = {blocks[0].source.name}, list(blocks[0].claims)
    for source, _, block_claims in blocks[1:]:
        if not names.isdisjoint(source.using):
            names.add(source.name)
            claims += block_claims
    return sorted(claims, key=lambda claim: len(claim.premises))


def _generate_mutants(
    block: DerivationBlock, position: int, definition: Term, claims: list[Claim]
) -> Iterator[Claim]:
    """Yield each claim that changes when `definition`, in row `position`, is doubled."""
    # A chain `a := b = c` compares the body with c, and does not use the name.
    continuation = [row for row in block.rows[position + 1 : position + 2] if not row.left]
    links = [*row.comparisons for row in (block.rows[position], *continuation)][:1]
    for claim in claims:
        for link in links:
            if link in claim.comparisons:
                yield claim._replace(comparisons=(double_first_argument(link),))
    replacements = {definition: double_first_argument(definition)}
    for claim in claims:
        if definition in collect_subterms(*claim.comparisons, *claim.hypotheses):
            yield claim._replace(
                comparisons=_substitute_all(claim.comparisons, replacements),
                premise=claim.premise and _substitute_premise(claim.premise, replacements),
                cited=tuple(_substitute_premise(premise, replacements) for premise in claim.cited),
            )


def double_first_argument(term: Term) -> Term:
    args = (build_product(build_integer(2), term.args[0]), *term.args[1:])
    return intern_term(term.op, *args, name=term.name, kind=term.kind, shape=term.shape)


def _substitute_all(terms: tuple[Term, ...], replacements: dict[Term, Term]) -> tuple[Term, ...]:
    return tuple(substitute_terms(term, replacements) for term in terms)


def _substitute_premise(premise: Premise, replacements: dict[Term, Term]) -> Premise:
    return premise._replace(
        comparisons=_substitute_all(premise.comparisons, replacements),
        chains=tuple(_substitute_all(chain, replacements) for chain in premise.chains),
    )


def _is_accepted(claim: Claim, checker: ClaimChecker) -> bool:
    try:
        checker.check_claim(claim)
    except DerivationError:
        return False
    return True
