"""Check the blocks of one page."""

from collections.abc import Mapping, Sequence

from regbook.derive.checking.checker import ClaimChecker
from regbook.derive.checking.data_comparison import DataComparer
from regbook.derive.checking.squares import verify_squares
from regbook.derive.checking.unconstrained import CheckedBlock, find_unconstrained_definitions
from regbook.derive.errors import DerivationError
from regbook.derive.semantics.blocks import DerivationBlock
from regbook.derive.semantics.page_scope import BlockSource, PageScope
from regbook.errors import Diagnostic

RULE = "derivation"


def check_page(
    sources: Sequence[BlockSource], notation: Mapping[str, str] = frozendict()
) -> list[Diagnostic]:
    """Return a diagnostic for each invalid block and each false or uncheckable claim."""
    return PageChecker(sources, notation).diagnostics


def audit_page(
    sources: Sequence[BlockSource], notation: Mapping[str, str] = frozendict()
) -> list[Diagnostic]:
    """Return the errors of a page or, if it has none, its unconstrained definitions."""
    page = PageChecker(sources, notation)
    lacks_data = any(line.value is None for source in sources for line in source.data_lines)
    if page.diagnostics or lacks_data:
        return page.diagnostics
    constrained = page.comparer.constrained_definitions
    return list(find_unconstrained_definitions(page.blocks, page.checker, constrained))


class PageChecker:
    def __init__(self, sources: Sequence[BlockSource], notation: Mapping[str, str]) -> None:
        self.checker = ClaimChecker()
        self.comparer = DataComparer()
        self.diagnostics: list[Diagnostic] = []
        self.blocks: list[CheckedBlock] = []
        scope = PageScope()
        for source in sources:
            try:
                block = scope.read_block(source)
                self._check_block(source, block)
                verify_squares(block, notation, self.checker)
            except DerivationError as error:
                self.diagnostics.append(Diagnostic(source.path, error.line, str(error), RULE))

    def _check_block(self, source: BlockSource, block: DerivationBlock) -> None:
        for line, claim in block.claims:
            try:
                self.checker.check_claim(claim)
            except DerivationError as error:
                self.diagnostics.append(Diagnostic(source.path, line, str(error), RULE))
        self.diagnostics += self.comparer.compare_block(source, block.scope)
        self.blocks.append(CheckedBlock(source, block, [claim for _, claim in block.claims]))
