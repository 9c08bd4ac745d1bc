"""Brackets, and the rules for where a term needs them."""

import re

from regbook.derive.semantics.terms import Term

TALL_COMMAND = re.compile(r"\\(frac|sum|prod|begin|int|lim)")
NAMED_OPS = ("symbol", "use", "size")
# Terms that can carry a power or a transpose with no brackets around them.
ATOMIC_OPS = {*NAMED_OPS, "number", "pi", "index_value", "call", "apply", "entry", "without"}
ATOMIC_OPS |= {"I", "zeros", "ones", "matrix", "abs", "norm", "tr", "det", "diag", "Phi", "phi"}
ATOMIC_OPS |= {"E", "Var", "Cov", "Corr", "Pr", "sign", "max", "min"}
PREFIX_OPS = ("Sum", "Prod", "Integral", "lim", "argmin", "argmax")


def wrap_in_delimiters(text: str, opening: str = "(", closing: str = ")") -> str:
    if TALL_COMMAND.search(text):
        return rf"\left{opening}{text}\right{closing}"
    if opening == "[" and "[" in text and r"\bigl" not in text:
        return rf"\bigl[{text}\bigr]"
    return opening + text + closing


def wrap_in_brackets(text: str) -> str:
    """Square brackets go around round ones."""
    has_round_brackets = "(" in re.sub(r"\{\w*\(\w\)\}", "", text)
    return wrap_in_delimiters(text, *("[]" if has_round_brackets else "()"))


def is_prefix_operator(term: Term) -> bool:
    """Whether a factor that follows `term` would be read as part of its operand."""
    if term.op == "D":
        return not fits_in_numerator(unwrap_derivatives(term)[0])
    return term.op in PREFIX_OPS or (term.op == "log" and is_bare_log_argument(term.args[0]))


def is_bare_log_argument(term: Term) -> bool:
    return term.op in (*NAMED_OPS, "number", "entry", "pi")


def fits_in_numerator(term: Term) -> bool:
    return term.op in (*NAMED_OPS, "entry", "call", "apply")


def unwrap_sized(term: Term) -> Term:
    return term.args[0] if term.op == "sized" else term


def unwrap_derivatives(term: Term) -> tuple[Term, list[Term]]:
    """Return the innermost operand of nested derivatives, and those derivatives in order."""
    derivatives: list[Term] = []
    while term.op == "D":
        derivatives.insert(0, term)
        term = term.args[0]
    return term, derivatives


def flatten_factors(term: Term) -> list[Term]:
    """Flatten nested scalar products. Matrix products stay grouped, to show what cancels."""
    if term.op != "mul":
        return [term]
    return [
        *(flatten_factors(arg) if all(factor.is_scalar for factor in arg.args) else [arg])
        for arg in term.args
    ]
