"""The tree that is both printed and evaluated: every name resolved, every shape known."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakValueDictionary

from regbook.derive.errors import DerivationError

# A size is "n", "p", "3", "n-1" or "p+q". A vector is a column, and a 1 by 1 matrix is a number.
type Shape = tuple[str, str]
SCALAR: Shape = ("1", "1")
UNSIZED_SQUARE: Shape = ("?", "?")  # a multiple of I, whose size is inferred from other operands
MOMENTS = frozenset({"E", "Var", "Cov", "Pr"})
# The second argument of these is a bound variable.
BINDING_OPS = frozenset({"Integral", "lim", "argmin", "argmax", "remainder"})
JOINT_KINDS = ("random", "uncorrelated")  # may depend on each other
INDEPENDENT_KINDS = ("normal", "Bernoulli", "Poisson")
RANDOM_KINDS = JOINT_KINDS + INDEPENDENT_KINDS
CONTINUOUS_KINDS = ("real", "positive", "probability")
POSITIVE_KINDS = ("positive", "probability")
MAX_DEPTH = 80


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """Created only by `intern_term`, so equal terms are one object and each is evaluated once.

    op           name, kind          args
    symbol       name, its kind      the parameters of its distribution, if declared with ~
    index        letter, its size
    index_value                      an index used as a number; its size may be ""
    position     "1" or "n-1"
    shift        offset              index
    definition   name                body, then its indices or parameters
    use          name                definition, then indices (none for the whole of it)
    call         name                definition, then arguments
    Sum, Prod                        body, index, perhaps a condition
    E, Var, Pr                       operand (two for Cov), then what follows |
    Integral                         body, variable, lower bound, upper bound
    lim                              body, variable, target
    remainder                        remainder divided by its order, variable, target
    resample                         body, then the variables to sample again
    apply        name, derivatives   the argument of a declared `function`
    compare      relation            left, right, perhaps a condition
    """

    op: str
    args: tuple[Term, ...]
    name: str
    kind: str
    shape: Shape
    indices: tuple[Term, ...]  # those that are free, in alphabetical order
    symbols: frozenset[Term]  # the variables on which the value depends
    ops: frozenset[str]  # every operation in it, through definitions too
    depth: int

    @cached_property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR

    @cached_property
    def is_random(self) -> bool:
        return any(symbol.kind in RANDOM_KINDS for symbol in self.symbols)

    @property
    def integer_value(self) -> int | None:
        """The value, if this is an integer literal."""
        if self.op == "neg" and (value := self.args[0].integer_value) is not None:
            return -value
        return int(self.name) if self.op == "number" and self.name.isdigit() else None


_interned_terms: WeakValueDictionary[tuple[object, ...], Term] = WeakValueDictionary()


def intern_term(
    op: str, *args: Term, name: str = "", kind: str = "", shape: Shape = SCALAR
) -> Term:
    key = (op, args, name, kind, shape)
    if term := _interned_terms.get(key):
        return term
    depth = 1 + max((arg.depth for arg in args), default=0)
    if depth > MAX_DEPTH:
        raise DerivationError(f"with its definitions this line nests over {MAX_DEPTH} levels deep")
    ops = frozenset([op]).union(*(arg.ops for arg in args))
    indices, symbols = _collect_free_indices(op, args), _collect_symbols(op, args)
    term = _interned_terms[key] = Term(op, args, name, kind, shape, indices, symbols, ops, depth)
    if op == "symbol":
        object.__setattr__(term, "symbols", frozenset([term]))
    if op == "index":
        object.__setattr__(term, "indices", (term,))
    return term


def _collect_free_indices(op: str, args: tuple[Term, ...]) -> tuple[Term, ...]:
    if op in ("symbol", "definition"):
        return ()
    free: dict[str, Term] = {}
    for arg in args:
        for index in arg.indices:
            other = free.setdefault(index.name, index)
            if not other.kind:
                free[index.name] = index
            elif index.kind and other is not index:
                raise DerivationError(
                    f"the index {index.name} runs to both {other.kind} and {index.kind}"
                )
    if op in ("Sum", "Prod"):
        del free[args[1].name]
    return tuple(free[index_name] for index_name in sorted(free))


def _collect_symbols(op: str, args: tuple[Term, ...]) -> frozenset[Term]:
    if op == "call":
        body, *parameters = args[0].args
        return body.symbols.difference(parameters).union(*(arg.symbols for arg in args[1:]))
    if op in BINDING_OPS:
        return (args[0].symbols - {args[1]}).union(*(arg.symbols for arg in args[2:]))
    symbols = frozenset[Term]().union(*(arg.symbols for arg in args))
    if op in MOMENTS:
        random = [symbol for symbol in symbols if symbol.kind in RANDOM_KINDS]
        given = [arg.args[1] if arg.op == "event" else arg for arg in args[1 + (op == "Cov") :]]
        return symbols.difference(random).union(
            (get_outcome_table(symbol) for symbol in random if symbol.kind == "random"),
            *(parameter.symbols for symbol in random for parameter in symbol.args),
            *(term.symbols for term in given),
        )
    return symbols


def get_outcome_table(symbol: Term) -> Term:
    """Return the fixed variable that holds every outcome of a `random` symbol.

    Moments depend on it, so the solver can satisfy an assumption on moments by changing it.
    """
    return intern_term("symbol", name=symbol.name, kind="outcomes", shape=("?", "1"))


def split_moment_arguments(moment: Term) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """Return the operands of `moment`, and the terms that it is conditioned on."""
    operand_count = 1 + (moment.op == "Cov")
    return moment.args[:operand_count], moment.args[operand_count:]


def substitute_terms(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Apply `replacements` throughout `term`, including the bodies of its definitions."""
    results = dict(replacements)
    for old in sorted(collect_subterms(term), key=lambda subterm: subterm.depth):
        if old not in results:
            args = [results[arg] for arg in old.args]
            results[old] = intern_term(old.op, *args, name=old.name, kind=old.kind, shape=old.shape)
    return results[term]


def collect_subterms(*terms: Term, opaque_ops: tuple[str, ...] = ()) -> list[Term]:
    """Return the distinct subterms of `terms`, including the bodies of definitions.

    The arguments of `opaque_ops` are left out.
    """
    subterms = list(dict.fromkeys(terms))
    seen = set(subterms)
    for term in subterms:
        for arg in () if term.op in opaque_ops else term.args:
            if arg not in seen:
                seen.add(arg)
                subterms.append(arg)
    return subterms
