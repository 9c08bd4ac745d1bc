"""The conditions on which the tested steps of a block depend, in words.

The analysis is structural. It can list a condition that a step would hold without.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from regbook.derive.semantics.blocks import DerivationBlock
from regbook.derive.semantics.claims import Claim
from regbook.derive.semantics.clauses import get_distributed_term
from regbook.derive.semantics.degrees import bound_degree
from regbook.derive.semantics.properties import is_piecewise
from regbook.derive.semantics.sizes import COLUMN_SIZES, ROW_SIZES, collect_size_names
from regbook.derive.semantics.terms import MOMENTS, Term, collect_subterms
from regbook.derive.typesetting.latex import LatexPrinter
from regbook.derive.typesetting.notation import format_size

# For the kinds of condition that several variables can share: the singular and plural predicate.
PREDICATES = {
    "fixed": ("is fixed, not random", "are fixed, not random"),
    "positive": ("is positive", "are positive"),
    "probability": ("lies strictly between 0 and 1", "lie strictly between 0 and 1"),
    "binary": ("is 0 or 1", "are each 0 or 1"),
    "indicator": (
        "holds zeros and ones, with both present",
        "hold zeros and ones, with both present",
    ),
    "square": ("is square", "are square"),
    "symmetric": ("is symmetric", "are symmetric"),
    "covariance": ("is symmetric and positive definite", "are symmetric and positive definite"),
    "function": ("is any smooth function", "are any smooth functions"),
    "free": ("is a free variable, not a mean", "are free variables, not means"),
}


class Condition(NamedTuple):
    # A key of PREDICATES, or "distribution", "uncorrelated", "size", "assumption", "equation" or
    # "definition".
    kind: str
    name: str  # of the variable or assumption, as written; "n>p" for sizes; "u,v" for several
    subject: str  # LaTeX
    text: str  # a Markdown clause, such as "$x$ is fixed, not random"
    is_printed: bool = False  # a visible block has typeset it


def collect_conditions(block: DerivationBlock, printer: LatexPrinter) -> list[Condition]:
    conditions = (*_generate_conditions(claim, block, printer) for _, claim in block.claims)
    return list(dict.fromkeys(conditions))


def mark_conditions_stated(block: DerivationBlock, conditions: list[Condition]) -> list[Condition]:
    """Return the `conditions` that are new to the reader; blocks that use `block` omit them."""
    stated = block.scope.stated_conditions
    keys = stated | {(condition.kind, condition.name) for condition in conditions}
    uncorrelated_groups = [set(name.split(",")) for kind, name in keys if kind == "uncorrelated"]

    def is_stated(condition: Condition) -> bool:
        kind, names = condition.kind, set(condition.name.split(","))
        return (
            condition.is_printed
            or (kind, condition.text) in stated
            or all(("", name) in stated or (kind, name) in stated for name in names)
            or (kind == "uncorrelated" and any(names < group for group in uncorrelated_groups))
        )

    unstated = [condition for condition in conditions if not is_stated(condition)]
    stated.update((condition.kind, condition.text) for condition in unstated)
    stated.update((c.kind, c.name) for c in unstated if c.kind == "uncorrelated")
    return unstated


def summarize_conditions(conditions: Iterable[Condition]) -> list[str]:
    """Return Markdown clauses, with one for all the variables that share a predicate."""
    groups: dict[str, list[Condition]] = {}
    for condition in conditions:
        key = condition.kind if condition.kind in PREDICATES else condition.text
        groups.setdefault(key, []).append(condition)
    clauses = []
    for key, group in groups.items():
        subjects = join_words([f"${condition.subject}$" for condition in group])
        is_plural = len(group) > 1 and key in PREDICATES
        clauses.append(f"{subjects} {PREDICATES[key][1]}" if is_plural else group[0].text)
    return clauses


def join_words(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def describe_distribution(symbol: Term, printer: LatexPrinter) -> str:
    parameters = [f"${printer.format_standalone(parameter)}$" for parameter in symbol.args]
    entry = get_distributed_term(symbol)
    subject = f"{'' if entry is symbol else 'each '}${printer.format_term(entry)}$"
    if symbol.kind in ("Bernoulli", "Poisson"):
        return f"{subject} is {symbol.kind} with mean {parameters[0]}"
    moments = "mean {} and variance {}".format(*parameters)
    return f"{subject} {'is normal with' if symbol.kind == 'normal' else 'has'} {moments}"


def _describe_correlation(terms: list[Term], printer: LatexPrinter) -> Iterator[Condition]:
    """Variables declared by `~` are uncorrelated, which a linear expectation does not need."""
    moments = [term for term in terms if term.op in MOMENTS]
    averaged = collect_subterms(*moments, opaque_ops=("symbol",))
    symbols = sorted((t for t in averaged if t.op == "symbol" and t.args), key=lambda s: s.name)
    entries = [get_distributed_term(symbol) for symbol in symbols]
    is_linear = all(
        term.op == "E" and not term.args[1:] and bound_degree(term.args[0], frozenset(symbols)) <= 1
        for term in moments
    )
    if is_linear or (len(symbols) < 2 and entries == symbols):
        return
    subjects = [
        f"{'' if entry is symbol else 'the '}${printer.format_term(entry)}$"
        for symbol, entry in zip(symbols, entries, strict=True)
    ]
    is_independent = all(symbol.kind != "uncorrelated" for symbol in symbols)
    verb = "are all" if len(symbols) > 1 and entries != symbols else "are"
    text = f"{join_words(subjects)} {verb} {'independent' if is_independent else 'uncorrelated'}"
    yield Condition("uncorrelated", ",".join(symbol.name for symbol in symbols), "", text)


def _generate_conditions(
    claim: Claim, block: DerivationBlock, printer: LatexPrinter
) -> Iterator[Condition]:
    comparisons = (*claim.comparisons, *claim.hypotheses)
    terms, printed = collect_subterms(*comparisons), block.scope.printed_terms
    for kind, symbol in _classify_symbols(claim, terms):
        subject = printer.format_term(symbol)
        if kind == "distribution":
            text = describe_distribution(symbol, printer)
            yield Condition(kind, symbol.name, subject, text, symbol in printed)
        elif kind == "size":
            rows, columns = symbol.shape
            extent = f"has {rows} entries" if columns == "1" else f"is {rows} by {columns}"
            yield Condition(kind, symbol.name, subject, f"${subject}$ {extent}")
        else:
            yield Condition(kind, symbol.name, subject, f"${subject}$ {PREDICATES[kind][0]}")
    yield from _describe_correlation(terms, printer)
    for name in dict.fromkeys(term.name for term in terms if term.op == "apply"):
        subject = printer.format_term(block.scope.names[name])
        yield Condition("function", name, subject, f"${subject}$ {PREDICATES['function'][0]}")
    # A rational identity holds wherever it is defined. Ranks and signs depend on the sizes' order.
    if claim.hypotheses or any(map(_depends_on_size_order, terms)):
        names = collect_size_names(terms)
        for pair in ((r, c) for r in names if r in ROW_SIZES for c in names if c in COLUMN_SIZES):
            subject = " > ".join(format_size(size, printer.notation) for size in pair)
            yield Condition("size", ">".join(pair), subject, f"${subject}$")
    for premise in claim.premises:
        for comparison in premise.comparisons:
            subject = printer.format_term(comparison)
            subject += "".join(rf" \quad ({printer.format_term(c)})" for c in comparison.args[2:])
            kind = "assumption" if premise.name else "equation"
            text = f"${subject}$ ({premise.name})" if premise.name else f"${subject}$"
            yield Condition(kind, premise.name, subject, text, comparison in printed)


def _classify_symbols(claim: Claim, terms: list[Term]) -> Iterator[tuple[str, Term]]:
    """Yield each kind of condition with each symbol that needs it."""
    moments = [term for term in terms if term.op in MOMENTS]
    averaged = set(collect_subterms(*moments, opaque_ops=("symbol",)))
    # A smooth identity that holds for positive values holds for all, so a sign matters only here.
    sign_dependent = [t for t in terms if is_piecewise(t) or (t.op == "compare" and t.name != "=")]
    signed = set(collect_subterms(*sign_dependent, *claim.hypotheses))
    symbols = sorted((term for term in terms if term.op == "symbol"), key=lambda s: s.name)
    vector_names = {term.name for term in terms if not term.is_scalar}
    for symbol in symbols:
        rows, columns = symbol.shape
        # The values of a discrete variable are restricted even outside a moment.
        if symbol.args and (symbol in averaged or symbol.kind in ("Bernoulli", "Poisson")):
            yield "distribution", symbol
        elif symbol in averaged and not symbol.is_random:
            yield "fixed", symbol
        if symbol.kind in ("positive", "probability") and symbol in signed:
            yield symbol.kind, symbol
        if symbol.kind == "indicator":
            yield ("binary" if symbol.is_scalar else "indicator"), symbol
        if symbol.kind in ("symmetric", "covariance"):
            yield symbol.kind, symbol
        elif rows == columns != "1":
            yield "square", symbol
        fixed_sizes = {size for size in symbol.shape if size.isdigit() and size != "1"}
        if any(_uses_whole_dimension(term, symbol, fixed_sizes) for term in terms):
            yield "size", symbol
        if symbol.name.endswith("bar") and symbol.name.removesuffix("bar") in vector_names:
            yield "free", symbol


def _uses_whole_dimension(term: Term, symbol: Term, sizes: set[str]) -> bool:
    """`x[i, 2]` holds for any number of columns, unlike `x.T*x` and `Sum(x[i, j], j)`."""
    if not sizes or symbol not in term.args:
        return False
    return term.op != "entry" or any(index.kind in sizes for index in term.indices)


def _depends_on_size_order(term: Term) -> bool:
    is_inequality = term.op == "compare" and term.name != "="
    return is_inequality or term.op == "det" or is_piecewise(term)
