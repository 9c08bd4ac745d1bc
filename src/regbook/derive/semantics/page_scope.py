"""The named blocks of one page, from which later blocks inherit."""

from pathlib import Path
from typing import NamedTuple

from regbook.derive.errors import DerivationError, locate_errors
from regbook.derive.semantics.blocks import DerivationBlock
from regbook.derive.semantics.scope import Scope
from regbook.derive.semantics.terms import collect_subterms
from regbook.derive.syntax.statement_parser import DataLine, split_lines


class BlockSource(NamedTuple):
    """The source text and options of one block."""

    text: str
    line: int = 1  # of the first line of the text
    name: str = ""
    using: tuple[str, ...] = ()
    path: Path = Path()
    is_hidden: bool = False
    is_given: bool = False  # its definitions state a model or notation
    data_lines: tuple[DataLine, ...] = ()


class PageScope:
    """The blocks of one page, which may inherit from each other."""

    def __init__(self) -> None:
        self.scopes: dict[str, Scope] = {}

    def create_block(self, source: BlockSource) -> DerivationBlock:
        """Return an empty block that inherits the scopes in `source.using`."""
        scope = Scope()
        for name in source.using:
            if name not in self.scopes:
                raise DerivationError(f"no valid preceding derivation is named `{name}`")
            scope.inherit_from(self.scopes[name])
        return DerivationBlock(scope, source.is_hidden)

    def read_block(self, source: BlockSource) -> DerivationBlock:
        lines = split_lines(source.text, source.line)
        with locate_errors(source.line):
            if source.name in self.scopes:
                raise DerivationError(f"this page already has a derivation named `{source.name}`")
            if not lines and not source.data_lines:
                raise DerivationError("this derivation is empty")
            block = self.create_block(source)
        for line in lines:
            with locate_errors(line.number):
                block.read_line(line)
        for data_line in source.data_lines:
            with locate_errors(data_line.number):
                block.compared_terms.update(
                    collect_subterms(block.scope.resolve_data_term(data_line))
                )
        if source.name:
            self.scopes[source.name] = block.scope
        return block
