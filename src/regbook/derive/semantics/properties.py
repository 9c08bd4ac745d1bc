"""Structural properties of terms that decide how a claim is tested and what it depends on."""

from functools import lru_cache

from regbook.derive.semantics.terms import MOMENTS, POSITIVE_KINDS, Term, collect_subterms

PIECEWISE_OPS = {"sqrt", "abs", "log", "sign", "max", "min", "norm", "event", "factorial"}
PIECEWISE_OPS |= {"Integral", "lim", "remainder", "argmin", "argmax"}
EXPONENTIAL_OPS = frozenset({"exp", "phi", "Phi", "factorial", "apply"})
BINARY_KINDS = ("indicator", "Bernoulli")


def is_piecewise(term: Term) -> bool:
    """Whether an identity that uses this operation can hold on only part of its domain."""
    return term.op in PIECEWISE_OPS or (term.op == "pow" and term.args[1].integer_value is None)


def has_branches(term: Term) -> bool:
    """Whether `term` is piecewise or discrete on the declared domains of its variables."""
    if term.op in ("sqrt", "abs", "log", "pow") and _is_always_positive(term.args[0]):
        return False
    return is_piecewise(term) or (term.op == "symbol" and term.kind in (*BINARY_KINDS, "Poisson"))


@lru_cache(maxsize=4096)
def _is_always_positive(term: Term) -> bool:
    match term.op:
        case "add" | "mul" | "div" | "sqrt":
            return all(map(_is_always_positive, term.args))
        case "Prod" | "pow" | "use" | "definition":
            return _is_always_positive(term.args[0])
        case "entry":
            return term.args[0].kind in POSITIVE_KINDS
        case "number":
            return float(term.name) > 0
    return term.op in ("size", "pi", "exp", "phi", "Phi") or term.kind in POSITIVE_KINDS


def is_exponential(term: Term) -> bool:
    """Whether this operation can turn a moderate argument into a value of extreme magnitude."""
    if term.op == "pow":
        return term.args[1].integer_value not in range(-9, 10)
    return term.op in EXPONENTIAL_OPS or term.op == "Prod"


def has_exponential_summand(*terms: Term) -> bool:
    """Whether a sum in `terms` can round one summand away because another is an exponential."""
    return any(
        term.op == "Phi"
        or ((term.op in ("add", "Sum", *MOMENTS) or not term.is_scalar) and _is_unbounded(term))
        for term in collect_subterms(*terms)
    )


@lru_cache(maxsize=4096)
def _is_unbounded(term: Term) -> bool:
    return is_exponential(term) or (term.op != "log" and any(map(_is_unbounded, term.args)))
