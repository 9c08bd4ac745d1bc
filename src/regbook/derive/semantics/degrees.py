"""An upper bound on the polynomial degree of a term; infinite for a non-polynomial."""

from functools import lru_cache
from math import inf

from regbook.derive.semantics.terms import Term, get_outcome_table, split_moment_arguments

LINEAR_OPS = {"add", "neg", "transpose", "sized", "tr", "Sum", "D", "matrix", "diag"}
LINEAR_OPS |= {"entry", "without", "use", "definition", "compare"}


@lru_cache(maxsize=4096)
def bound_degree(term: Term, variables: frozenset[Term]) -> float:
    if term.symbols.isdisjoint(variables):
        return 0
    if term.op == "symbol":
        return 1
    if term.op in ("E", "Var", "Cov"):
        return _bound_moment_degree(term, variables)
    if term.op == "D" and term.args[1].symbols.isdisjoint(variables):
        return _bound_varying_degree(term.args[0], term.args[1].symbols, variables)
    degrees = [bound_degree(arg, variables) for arg in term.args]
    match term.op:
        case "mul":
            return sum(degrees)
        case "div" if degrees[1] == 0:
            return degrees[0]
        case "pow" if (exponent := term.args[1].integer_value) is not None and exponent > 0:
            base = term.args[0]
            if base.op == "norm" and base.name != "1" and exponent % 2 == 0:
                return bound_degree(base.args[0], variables) * exponent
            return degrees[0] * exponent
        case "D" if degrees[1]:
            return max(degrees[0] - 1, 0)
        case "call":
            body, *parameters = term.args[0].args
            varying = [p for p, degree in zip(parameters, degrees[1:], strict=True) if degree]
            body_degree = bound_degree(body, variables.difference(parameters).union(varying))
            return body_degree and body_degree * max(1, *degrees[1:])
    return max(degrees) if term.op in LINEAR_OPS else inf


def _bound_varying_degree(term: Term, varied: frozenset[Term], variables: frozenset[Term]) -> float:
    """Ignore the summands of `term` that a derivative by `varied` removes."""
    if term.symbols.isdisjoint(varied):
        return 0
    if term.op in ("add", "neg", "Sum", "use", "definition"):
        return max(_bound_varying_degree(arg, varied, variables) for arg in term.args)
    return bound_degree(term, variables)


def _bound_moment_degree(moment: Term, variables: frozenset[Term]) -> float:
    operands, given = split_moment_arguments(moment)
    symbols = {*operand.symbols for operand in operands}
    parameters = [*symbol.args for symbol in symbols]
    parameters += [term for term in given if term.op == "event"]
    if any(not parameter.symbols.isdisjoint(variables) for parameter in parameters):
        return inf
    variables = variables.union(s for s in symbols if get_outcome_table(s) in variables)
    degree = sum(bound_degree(operand, variables) for operand in operands)
    return 2 * degree if moment.op == "Var" else degree
