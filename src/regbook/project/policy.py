"""The three classes of diagnostics, and which of them fail a build."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from regbook.errors import Diagnostic

# The book is right, but below the standard: a warning, or an error in a strict book.
STANDARD_RULES = frozenset({"alt-text", "remote-content", "object-repr", "not-run", "not-compared"})
# Nothing tests the claim: counted in the summary, or an error in a strict book.
CLAIM_RULES = frozenset({"typed-number", "plain-formula", "untested-definition"})
# No build can test the claim, so it is only counted.
UNCHECKABLE_RULES = frozenset({"choice-key", "given-formula", "quoted-step"})
ALLOWABLE_RULES = STANDARD_RULES | CLAIM_RULES
# What `check --unchecked` lists and the summary counts, with the noun for one and for several.
UNCHECKED_NOUNS = {
    "typed-number": ("typed number", "typed numbers"),
    "plain-formula": ("plain formula", "plain formulas"),
    "untested-definition": ("untested definition", "untested definitions"),
    "given-formula": ("model or piece of notation", "models and pieces of notation"),
    "quoted-step": ("quoted result", "quoted results"),
    "choice-key": ("multiple-choice key", "multiple-choice keys"),
    "not-run": ("cell or example not run", "cells or examples not run"),
    "not-compared": ("output not compared", "outputs not compared"),
}


def is_error(diagnostic: Diagnostic) -> bool:
    """Return whether a result is wrong, changed or lost, which fails under any policy."""
    return diagnostic.rule not in ALLOWABLE_RULES | UNCHECKABLE_RULES


@dataclass
class Verdict:
    errors: list[Diagnostic] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)
    unchecked: list[Diagnostic] = field(default_factory=list)  # may also be in the other two


@dataclass(frozen=True)
class Policy:
    is_strict: bool = False
    allowed_rules: frozenset[str] = frozenset()

    def classify_diagnostics(self, diagnostics: Iterable[Diagnostic]) -> Verdict:
        verdict = Verdict()
        for diagnostic in sorted(set(diagnostics)):
            if is_error(diagnostic):
                verdict.errors.append(diagnostic)
                continue
            diagnostic = _append_rule_name(diagnostic)
            if diagnostic.rule in UNCHECKED_NOUNS:
                verdict.unchecked.append(diagnostic)
            if diagnostic.rule not in ALLOWABLE_RULES - self.allowed_rules:
                continue
            if self.is_strict:
                verdict.errors.append(diagnostic)
            elif diagnostic.rule in STANDARD_RULES:
                verdict.warnings.append(diagnostic)
        return verdict


def _append_rule_name(diagnostic: Diagnostic) -> Diagnostic:
    return replace(diagnostic, message=f"{diagnostic.message} [{diagnostic.rule}]")


def label_warning(diagnostic: Diagnostic) -> Diagnostic:
    return replace(diagnostic, message=f"warning: {diagnostic.message}")
