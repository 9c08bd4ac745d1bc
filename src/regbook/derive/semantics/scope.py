"""The symbol table of a block: declarations, definitions, assumptions and notation."""

from dataclasses import dataclass, field

from regbook.derive.errors import DerivationError, UncheckableError
from regbook.derive.semantics.builtin_functions import RESERVED_FUNCTIONS
from regbook.derive.semantics.claims import Premise
from regbook.derive.semantics.indices import (
    INDEX_NAMES,
    get_definition_key,
    get_index_size,
    is_index_name,
    resolve_index,
)
from regbook.derive.semantics.resolver import Resolver
from regbook.derive.semantics.sizes import SIZE_NAMES, add_sizes
from regbook.derive.semantics.source_text import quote_term
from regbook.derive.semantics.term_constructors import require_shape
from regbook.derive.semantics.terms import (
    CONTINUOUS_KINDS,
    SCALAR,
    UNSIZED_SQUARE,
    Shape,
    Term,
    get_outcome_table,
    intern_term,
)
from regbook.derive.syntax.expression_parser import Parser, SyntaxNode
from regbook.derive.syntax.statement_parser import DataLine

# The kind of symbol that each distribution declares, and its parameter count.
DISTRIBUTIONS = {
    "": ("uncorrelated", 2),
    "N": ("normal", 2),
    "Bernoulli": ("Bernoulli", 1),
    "Poisson": ("Poisson", 1),
}


@dataclass
class Scope:
    names: dict[str, Term] = field(default_factory=lambda: {"n": intern_term("size", name="n")})
    assumptions: dict[str, Premise] = field(default_factory=dict)
    notation: dict[str, str] = field(default_factory=dict)
    premise: Premise | None = None  # the line from which `=>` would follow
    # The definitions, distributions and comparisons that a visible block has typeset.
    printed_terms: set[Term] = field(default_factory=set)
    # The kind, and name or text, of each condition that the reader knows. Kind "" is every kind.
    stated_conditions: set[tuple[str, str]] = field(default_factory=set)

    def inherit_from(self, other: Scope) -> None:
        _merge_bindings(self.names, other.names)
        _merge_bindings(self.assumptions, other.assumptions)
        _merge_bindings(self.notation, other.notation)
        self.premise = other.premise or self.premise
        self.printed_terms |= other.printed_terms
        self.stated_conditions |= other.stated_conditions

    def resolve_term(self, node: SyntaxNode) -> Term:
        return Resolver(self.names).resolve_term(node)

    def resolve_data_term(self, line: DataLine) -> Term:
        parser = Parser(line.formula)
        term = self.resolve_term(parser.parse_sum())
        parser.expect_token("")
        if line.keyword == "data" and term.op not in ("symbol", "size"):
            raise DerivationError(f"`data` takes a declared variable or size, got `{line.formula}`")
        if term.indices:
            raise DerivationError(f"`expect` takes a whole vector or matrix, got `{line.formula}`")
        return term

    def declare_variable(self, kind: str, node: SyntaxNode) -> None:
        name, sizes = _split_subscripts(node)
        if kind == "function":
            if sizes or name in RESERVED_FUNCTIONS:
                raise DerivationError(f"function `{name}` needs a new name and no size")
            self._bind_name(name, intern_term("function", name=name))
            return
        symbol = intern_term("symbol", name=name, kind=kind, shape=self._resolve_shape(sizes))
        if kind in ("symmetric", "covariance"):
            is_square = symbol.shape[0] == symbol.shape[1] != "1"
            require_shape(is_square, f"`{kind}` declares a square matrix", symbol)
        self._bind_name(name, symbol)

    def resolve_distribution(self, node: SyntaxNode) -> Term:
        if node.op not in ("tuple", "call"):
            raise DerivationError("after ~ write a distribution, such as N(mean, variance)")
        return intern_term("distribution", *map(self.resolve_term, node.args), name=node.text)

    def declare_distribution(self, node: SyntaxNode, distribution: Term) -> Term:
        """Declare `eps[n] ~ (mean, variance)`, and return the new symbol."""
        name, sizes = _split_subscripts(node)
        kind, parameter_count = DISTRIBUTIONS.get(distribution.name, ("", 0))
        if len(parameters := distribution.args) != parameter_count:
            raise DerivationError(
                "after ~ write (mean, variance), N(mean, variance), Bernoulli(probability) or "
                "Poisson(mean); any other distribution needs `quote`"
            )
        is_indexed = [size.text for size in sizes] == ["i"]
        shape = (
            (get_index_size("i", *parameters), "1") if is_indexed else self._resolve_shape(sizes)
        )
        symbol = intern_term("symbol", *parameters, name=name, kind=kind, shape=shape)
        require_shape(shape[1] == "1", "~ declares a number or a vector", symbol)
        _validate_parameters(symbol)
        self._bind_name(name, symbol)
        return symbol

    def define_name(self, node: SyntaxNode, body: Term) -> Term:
        if node.op == "call":
            name = key = node.text
            kind, formals = "function", list(map(self.resolve_term, node.args))
            if name in RESERVED_FUNCTIONS or any(formal.op != "symbol" for formal in formals):
                raise DerivationError(f"function `{name}` needs a new name and declared parameters")
        else:
            name, subscripts = _split_subscripts(node)
            key, kind = get_definition_key(name, subscripts), "indexed" if subscripts else ""
            indices = [item.args[0] if item.op == "neg" else item for item in subscripts]
            if len(indices) > 2 or not all(is_index_name(index, self.names) for index in indices):
                raise DerivationError(
                    f"`{name}` takes one or two of the indices {', '.join(INDEX_NAMES)}"
                )
            formals = [
                resolve_index(subscript, get_index_size(index.text, body), self.names)
                for subscript, index in zip(subscripts, indices, strict=True)
            ]
        bound = [formal.args[0] if formal.op == "omit" else formal for formal in formals]
        if len(set(bound)) < len(bound):
            raise DerivationError(f"the left of this definition of `{name}` repeats a name")
        for free in body.indices:
            if not any(formal.op == "index" and formal.name == free.name for formal in bound):
                raise DerivationError(f"the index {free.name} is missing on the left of :=")
        definition = intern_term(
            "definition", body, *formals, name=name, kind=kind, shape=body.shape
        )
        self._bind_name(key, definition)
        return definition

    def resolve_unknowns(self, nodes: tuple[SyntaxNode, ...], keyword: str) -> tuple[Term, ...]:
        """The unknown of an assumption on the moments of a variable is its outcome table."""
        kinds = (*CONTINUOUS_KINDS, "random") if keyword == "assume" else CONTINUOUS_KINDS
        terms = dict.fromkeys(map(self.resolve_term, nodes))
        for term in terms:
            if term.op != "symbol" or term.kind not in kinds:
                raise DerivationError(
                    f"the unknown {quote_term(term)} must be a variable declared "
                    + " or ".join(f"`{kind}`" for kind in kinds)
                )
        return tuple(get_outcome_table(term) if term.is_random else term for term in terms)

    def _bind_name(self, name: str, term: Term) -> None:
        if name in self.names:
            raise DerivationError(f"`{name}` is already defined")
        self.names[name] = term

    def _resolve_shape(self, nodes: tuple[SyntaxNode, ...]) -> Shape:
        if len(nodes) > 2:
            raise DerivationError(f"give one or two sizes, not {len(nodes)}")
        rows, columns = [*map(self._resolve_size, nodes), "1", "1"][:2]
        return rows, columns

    def _resolve_size(self, node: SyntaxNode) -> str:
        summands = node.args if node.op == "add" else (node,)
        for summand in summands:
            if summand.args or summand.text not in (*SIZE_NAMES, *"123456"):
                raise DerivationError(
                    f"invalid size `{summand.text or summand.op}`: give one or two sizes, "
                    f"from {', '.join(SIZE_NAMES)}, 1 to 6 and sums of those"
                )
            size = intern_term("size", name=summand.text)
            if summand.op == "name" and self.names.get(summand.text) is not size:
                self._bind_name(summand.text, size)
        return add_sizes(*(summand.text for summand in summands))


def _validate_parameters(symbol: Term) -> None:
    """Each parameter describes one entry, or is the mean vector or the covariance matrix."""
    length = symbol.shape[0]
    whole_shapes = [[symbol.shape], [(length, length), UNSIZED_SQUARE] * (not symbol.is_scalar)]
    for parameter, shapes in zip(symbol.args, whole_shapes, strict=False):
        requirement = f"{quote_term(parameter)} must be a number or fit the size of {symbol.name}"
        require_shape(parameter.shape in (SCALAR, *shapes), requirement, parameter)
        if parameter.is_random:
            raise UncheckableError(f"the parameter {quote_term(parameter)} is itself random")
        may_use_index = parameter.is_scalar and not symbol.is_scalar
        for index in parameter.indices:
            if not may_use_index or index.name != "i" or index.kind not in ("", length):
                raise DerivationError(
                    f"these parameters may use only i, for the entries of {symbol.name}"
                )


def _split_subscripts(node: SyntaxNode) -> tuple[str, tuple[SyntaxNode, ...]]:
    base, *subscripts = node.args if node.op == "subscript" else (node,)
    if base.op != "name":
        raise DerivationError("expected a name here, such as `b0` or `x[n]`")
    return base.text, tuple(subscripts)


def _merge_bindings[T](target: dict[str, T], inherited: dict[str, T]) -> None:
    for name, value in inherited.items():
        if target.setdefault(name, value) != value:
            raise DerivationError(f"the blocks in :using: define `{name}` differently")
