"""The built-in functions: their argument counts, shape rules and constructors."""

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

from regbook.derive.errors import DerivationError, UncheckableError
from regbook.derive.semantics import matrix_constructors
from regbook.derive.semantics.source_text import quote_term
from regbook.derive.semantics.term_constructors import build_product, build_quotient, require_shape
from regbook.derive.semantics.terms import CONTINUOUS_KINDS, Term, collect_subterms, intern_term

MAX_DERIVATIVES = 3
SCALAR_FUNCTIONS = ("sqrt", "exp", "log", "abs", "sign", "Phi", "phi", "factorial")
# A definition may shadow any other built-in function.
RESERVED_FUNCTIONS = frozenset(
    {
        "sqrt",
        "exp",
        "log",
        "abs",
        "tr",
        "det",
        "E",
        "Var",
        "Cov",
        "I",
        "Sum",
        "Prod",
        "D",
        "Columns",
    }
)


class Signature(NamedTuple):
    build: Callable[..., Term]
    minimum_arguments: int = 1
    maximum_arguments: int = 1


def build_scalar_function(name: str, *terms: Term) -> Term:
    for term in terms:
        require_shape(term.is_scalar, f"{name} takes a number", term)
    return intern_term(name, *terms)


def build_moment(name: str, *terms: Term, given: tuple[Term, ...] = ()) -> Term:
    if name == "Pr" and terms[0].op != "event":
        raise DerivationError("Pr takes a comparison, as in Pr(y = 1) or Pr(z <= c)")
    shape = terms[0].shape
    if name in ("Var", "Cov"):
        for term in terms:
            require_shape(term.shape[1] == "1", f"{name} takes numbers or vectors", term)
        shape = (terms[0].shape[0], terms[-1].shape[0])
    return intern_term(name, *terms, *given, shape=shape)


def _build_correlation(left: Term, right: Term) -> Term:
    """The first argument of the result is its expansion, which is what is evaluated."""
    for term in (left, right):
        require_shape(term.is_scalar, "Corr takes numbers", term)
    variances = build_product(build_moment("Var", left), build_moment("Var", right))
    expansion = build_quotient(build_moment("Cov", left, right), intern_term("sqrt", variances))
    return intern_term("Corr", expansion, left, right, name="Corr")


def _build_derivative(term: Term, variable: Term) -> Term:
    is_entry = variable.op == "entry" and variable.is_scalar
    symbol = variable.args[0] if is_entry else variable
    if symbol.op != "symbol" or symbol.kind in ("indicator", "symmetric", "covariance"):
        raise DerivationError(
            "a derivative is taken by a declared variable, or by an entry of one, "
            f"that can vary freely; got {quote_term(variable)}"
        )
    shape = term.shape
    if not variable.is_scalar:
        require_shape(variable.shape[1] == "1", "a derivative is by a number or a vector", variable)
        requirement = "a derivative by a vector is of a number or a vector"
        require_shape(term.shape[1] == "1", requirement, term)
        shape = variable.shape if term.is_scalar else (term.shape[0], variable.shape[0])
    order = 1 + max(
        (int(part.kind) for part in collect_subterms(term) if part.op == "D"), default=0
    )
    if order > MAX_DERIVATIVES:
        raise UncheckableError(f"it takes more than {MAX_DERIVATIVES} derivatives in a row")
    return intern_term("D", term, variable, kind=str(order), shape=shape)


def require_free_variable(operation: str, variable: Term) -> None:
    if variable.op != "symbol" or variable.kind not in CONTINUOUS_KINDS:
        raise DerivationError(
            f"{operation} needs a variable declared `real`, `positive` or `probability`, "
            f"got {quote_term(variable)}"
        )


def build_binding(name: str, body: Term, variable: Term, *bounds: Term) -> Term:
    """Build an integral or a limit. Only a limit can bind a size."""
    if name == "Integral" or variable.op != "size":
        require_free_variable(name, variable)
    elif bounds[0].op != "inf":
        raise DerivationError(f"the size {variable.name} can tend only to inf")
    for term in (body, variable, *bounds):
        require_shape(term.is_scalar, f"{name} takes numbers", term)
    return intern_term(name, body, variable, *bounds)


def _build_optimum(name: str, objective: Term, variable: Term) -> Term:
    require_free_variable(name, variable)
    require_shape(objective.is_scalar, f"the objective of {name} is a number", objective)
    require_shape(variable.shape[1] == "1", f"{name} is over a number or a vector", variable)
    return intern_term(name, objective, variable, shape=variable.shape)


SIGNATURES = {
    **{name: Signature(partial(build_scalar_function, name)) for name in SCALAR_FUNCTIONS},
    "max": Signature(partial(build_scalar_function, "max"), 2, 9),
    "min": Signature(partial(build_scalar_function, "min"), 2, 9),
    "tr": Signature(partial(matrix_constructors.build_square_function, "tr")),
    "det": Signature(partial(matrix_constructors.build_square_function, "det")),
    "diag": Signature(matrix_constructors.build_diagonal),
    "norm": Signature(matrix_constructors.build_norm, 1, 2),
    "I": Signature(matrix_constructors.build_identity),
    "Columns": Signature(matrix_constructors.build_columns, 2, 9),
    "E": Signature(partial(build_moment, "E")),
    "Var": Signature(partial(build_moment, "Var")),
    "Cov": Signature(partial(build_moment, "Cov"), 2, 2),
    "Pr": Signature(partial(build_moment, "Pr")),
    "Corr": Signature(_build_correlation, 2, 2),
    "D": Signature(lambda *terms: reduce(_build_derivative, terms), 2, 4),
    "Integral": Signature(partial(build_binding, "Integral"), 4, 4),
    "lim": Signature(partial(build_binding, "lim"), 3, 3),
    "argmin": Signature(partial(_build_optimum, "argmin"), 2, 2),
    "argmax": Signature(partial(_build_optimum, "argmax"), 2, 2),
}
