"""Mutate one sign, constant, operator or symbol in a fixture page: the mutant must be rejected.

A mutated step is checked alone; a mutated definition or premise, through its dependent steps.
survivors.txt lists the equivalent mutants (model-labelled), as «token → replacements».
`python -m tests.derive.test_mutations` prints the difference from that list.
"""

import argparse
import difflib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from regbook.derive import DerivationError, PageScope
from regbook.derive.checking.checker import ClaimChecker
from regbook.derive.semantics.scope import Scope
from regbook.derive.syntax.expression_parser import RELATIONS, TOKEN
from regbook.derive.syntax.statement_parser import DECLARATION_KEYWORDS, split_lines
from tests.derive.markdown_sources import find_derivations

FIXTURE_DIRECTORY = Path(__file__).parent
SURVIVORS = FIXTURE_DIRECTORY / "survivors.txt"
PAGES = ["core.md", "syllabus.md"]
OPERATORS = {
    "+": ["-", "*"],
    "-": ["+", "*"],
    "*": ["/", "+"],
    "/": ["*", "+"],
    "^": ["*"],
    ".T": [""],
    ">=": ["<=", ">"],
    "<=": [">=", "<"],
    ">": ["<"],
    "<": [">"],
    "!=": ["="],
    "Sum": ["Prod"],
    "Prod": ["Sum"],
    "E": ["Var"],
    "Var": ["E"],
    "sqrt": ["abs", "log"],
    "log": ["exp"],
    "exp": ["log"],
    "abs": [""],
    "tr": ["det"],
    "det": ["tr"],
}


def get_effective_shape(term):
    """Names with the same effective shape are interchangeable."""
    if term.kind == "indexed" and term.is_scalar:
        return (*(formal.indices[0].kind for formal in term.args[1:]), "1")[:2]
    return term.shape


def generate_replacements(code, names):
    """Yield each token of `code` with its replacements."""
    tokens = list(TOKEN.finditer(code))
    texts = [token[0] for token in tokens]
    # What a line defines, or solves for, is not part of the algebra.
    start = next((k + 1 for k, text in enumerate(texts) if text in (":=", "~", ":")), 0)
    for k, token in list(enumerate(tokens))[start:]:
        text = token[0]
        if text[0].isdigit():
            value = float(text)
            replacements = [
                f"{replacement:g}" for replacement in (value + 1, value - 1) if replacement >= 0
            ]
        elif text in names:
            replacements = [
                name
                for name, term in names.items()
                if get_effective_shape(term) == get_effective_shape(names[text])
            ]
        elif text in "ijkl":
            replacements = sorted(set(texts) & set("ijkl") - set(names))
        else:
            replacements = OPERATORS.get(text, [])
        if k and texts[k - 1] in (*RELATIONS, ":=") and text not in ("-", "0"):
            replacements = [*replacements, f"-{text}"]
        if text == "-" and (not k or texts[k - 1] in (*RELATIONS, ":=", *"(^,;:", "=>")):
            replacements = [""]
        yield (
            token,
            [
                replacement
                for replacement in replacements
                if replacement != text and "[" not in replacement
            ],
        )


def copy_block(block):
    scope = Scope()
    scope.inherit_from(block.scope)
    return replace(block, scope=scope, rows=block.rows[-1:], claims=[])


class Mutator:
    def __init__(self, sources):
        self.sources = sources
        self.lines = [split_lines(source.text, source.line) for source in sources]
        self.page = PageScope()
        self.original_claims = {
            claim for source in sources for _, claim in self.page.read_block(source).claims
        }
        self.counts = Counter()

    def find_survivors(self):
        for block_index, source in enumerate(self.sources):
            block, checker = self.page.create_block(source), ClaimChecker()
            for k, line in enumerate(self.lines[block_index]):
                previous_block = copy_block(block)
                block.read_line(line)
                if line.code.split()[0] not in ("show", *DECLARATION_KEYWORDS):
                    marked = list(
                        self._find_line_survivors(previous_block, line, block_index, k, checker)
                    )
                    yield from [line.code, *marked] if marked else []

    def _find_line_survivors(self, previous_block, line, block_index, k, checker):
        for token, replacements in generate_replacements(line.code, previous_block.scope.names):
            head, tail = line.code[: token.start()], line.code[token.end() :]
            surviving = []
            for replacement in replacements:
                mutant = line._replace(code=head + replacement + tail)
                outcome = self._classify_mutant(
                    copy_block(previous_block), mutant, block_index, k, checker
                )
                self.counts[outcome] += 1
                surviving += [replacement or "nothing"] * (outcome == "survived")
            if surviving:
                yield f"    {head[-24:]}«{token[0]} → {', '.join(surviving)}»{tail[:16]}"

    def _classify_mutant(self, block, mutant, block_index, k, checker):
        try:
            block.read_line(mutant)
        except DerivationError:
            return "invalid"
        is_step = block.claims and ":=" not in mutant.code
        claims = (
            [claim for _, claim in block.claims]
            if is_step
            else self._get_dependent_claims(block, block_index, k)
        )
        outcome, deferred = "no dependent claims", []
        try:
            for claim in claims:
                outcome = "survived"
                if claim.premises:
                    deferred.append(claim)
                else:
                    checker.check_claim(claim)
            for claim in deferred:
                checker.check_claim(claim)
        except DerivationError:
            return "killed"
        return outcome

    def _get_dependent_claims(self, block, block_index, k):
        """Yield the claims that the mutation changes, from this line to the end of the page."""
        page, changed_blocks = PageScope(), {self.sources[block_index].name}
        page.scopes = dict(self.page.scopes)
        for later_index, source in list(enumerate(self.sources))[block_index:]:
            if later_index > block_index and changed_blocks.isdisjoint(source.using):
                continue
            block = page.create_block(source) if later_index > block_index else block
            for line in [
                None,
                *self.lines[later_index][k + 1 if later_index == block_index else 0 :],
            ]:
                if line:
                    block.read_line(line)
                yield from (claim for _, claim in block.claims if claim not in self.original_claims)
                block.claims.clear()
            changed_blocks.add(source.name)
            page.scopes[source.name] = block.scope


def mutate_page(page):
    mutator = Mutator(find_derivations((FIXTURE_DIRECTORY / page).read_text()))
    return list(mutator.find_survivors()), mutator.counts


def read_expected_survivors():
    sections = SURVIVORS.read_text().removeprefix("## ").split("\n## ")
    return {lines[0]: lines[1:] for lines in (section.splitlines() for section in sections)}


@pytest.mark.parametrize("page", PAGES)
def test_only_listed_mutants_survive(page):
    survivors, counts = mutate_page(page)
    assert survivors == read_expected_survivors().get(page, []), (
        f"run: python -m tests.derive.test_mutations {page}"
    )
    assert counts["killed"] > counts["survived"]


def test_survivor_list_names_only_fixture_pages():
    assert set(read_expected_survivors()) <= set(PAGES)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", help="such as core.md (default: all)")
    parser.add_argument("--update", action="store_true", help="rewrite survivors.txt")
    arguments = parser.parse_args()
    actual, total = {}, Counter()
    for page in arguments.pages or PAGES:
        actual[page], counts = mutate_page(page)
        total += counts
        for line in difflib.unified_diff(
            read_expected_survivors().get(page, []), actual[page], page, page, n=1
        ):
            print(line.rstrip())
    print(", ".join(f"{outcome}: {count}" for outcome, count in total.most_common()))
    if arguments.update:
        pages = read_expected_survivors() | actual
        sections = ["\n".join([f"\n## {p}", *pages[p], ""]) for p in PAGES if pages.get(p)]
        SURVIVORS.write_text("".join(sections).lstrip(), newline="\n")
