"""Describe a block for its reader, without evaluating it."""

from collections.abc import Mapping
from typing import NamedTuple

from regbook.derive.description.conditions import (
    Condition,
    collect_conditions,
    describe_distribution,
)
from regbook.derive.semantics.blocks import DerivationBlock
from regbook.derive.semantics.terms import Shape, Term, collect_subterms, intern_term
from regbook.derive.typesetting.latex import LatexPrinter
from regbook.derive.typesetting.layout import create_printer
from regbook.derive.typesetting.notation import format_size

ADJECTIVES = {
    "real": "any",
    "positive": "a positive",
    "probability": "a probability",
    "indicator": "a 0/1",
    "random": "a random",
    "symmetric": "a symmetric",
    "covariance": "a positive definite",
}


class Variable(NamedTuple):
    name: str
    kind: str  # its declaration keyword, or "uncorrelated", "normal", "Bernoulli" or "Poisson"
    shape: Shape
    text: str  # a Markdown clause, such as "$\mathbf{x}$ is any vector of length $n$"


class InheritedDefinition(NamedTuple):
    name: str
    latex: str  # the whole equation
    is_printed: bool  # a visible block has typeset it


class BlockDescription(NamedTuple):
    """Only what the block's rows and premises use, directly or through definitions."""

    conditions: list[Condition]
    variables: list[Variable]
    inherited_definitions: list[InheritedDefinition]  # each after those that it uses


def describe_block(block: DerivationBlock, notation: Mapping[str, str]) -> BlockDescription:
    printer = create_printer(block, notation)
    hypotheses = [*claim.hypotheses for _, claim in block.claims]
    used = set(collect_subterms(*block.displayed_terms, *hypotheses))
    terms = [term for term in block.scope.names.values() if term in used]
    introduced = {row.introduced for row in block.rows}
    definitions = [
        InheritedDefinition(
            term.name, _format_definition(term, printer), term in block.scope.printed_terms
        )
        for term in terms
        if term.op == "definition" and term not in introduced
    ]
    variables = [
        Variable(term.name, term.kind, term.shape, _describe_variable(term, printer))
        for term in terms
        if term.op == "symbol"
    ]
    conditions = collect_conditions(block, printer)
    # A step also depends on the meaning of each hidden name that it prints.
    named = collect_subterms(*block.displayed_terms, opaque_ops=("definition",))
    names = {term.name for term in named if term.op == "definition" and block.claims}
    conditions += [
        Condition("definition", name, latex, f"${latex}$")
        for name, latex, is_printed in definitions
        if name in names and not is_printed
    ]
    return BlockDescription(conditions, variables, definitions)


def _format_definition(definition: Term, printer: LatexPrinter) -> str:
    body, *formals = definition.args
    op = "call" if definition.kind == "function" else "use"
    left = intern_term(op, definition, *formals, name=definition.name, shape=definition.shape)
    return f"{printer.format_standalone(left)} = {printer.format_standalone(body)}"


def _describe_variable(symbol: Term, printer: LatexPrinter) -> str:
    if symbol.args:
        return describe_distribution(symbol, printer)
    rows, columns = (format_size(size, printer.notation) for size in symbol.shape)
    noun = f"vector of length ${rows}$" if columns == "1" else rf"${rows} \times {columns}$ matrix"
    if symbol.is_scalar:
        noun = {"random": "variable", "probability": ""}.get(symbol.kind, "number")
    return f"${printer.format_term(symbol)}$ is {ADJECTIVES[symbol.kind]} {noun}".strip()
