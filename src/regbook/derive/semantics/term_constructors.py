"""Constructors for compound terms, which validate the shapes of their operands."""

from regbook.derive.errors import DerivationError, UncheckableError
from regbook.derive.semantics.terms import (
    MOMENTS,
    SCALAR,
    UNSIZED_SQUARE,
    Shape,
    Term,
    intern_term,
)


def describe_shape(shape: Shape) -> str:
    if shape == UNSIZED_SQUARE:
        return "an identity matrix of no stated size (write I(n) or I(p))"
    if shape[1] == "1":
        return "a number" if shape == SCALAR else f"a vector of length {shape[0]}"
    return f"a matrix of {shape[0]} by {shape[1]}"


def require_shape(is_valid: bool, requirement: str, term: Term) -> None:
    if not is_valid:
        raise DerivationError(f"{requirement}, not {describe_shape(term.shape)}")


def _unify_shapes(verb: str, terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """Return `terms` with one shape; a bare 0 or I takes the shape of the others."""
    nonzero_terms = [term for term in terms if term.integer_value != 0] or list(terms)
    shape = next(
        (term.shape for term in nonzero_terms if term.shape != UNSIZED_SQUARE), UNSIZED_SQUARE
    )
    unified = []
    for term in terms:
        if term.integer_value == 0 and shape != SCALAR:
            term = intern_term("zeros", shape=shape)
        elif term.shape == UNSIZED_SQUARE != shape and shape[0] == shape[1] != "1":
            term = intern_term("sized", term, shape=shape)
        if term.shape != shape:
            raise DerivationError(
                f"cannot {verb} {describe_shape(shape)} and {describe_shape(term.shape)}"
            )
        unified.append(term)
    return tuple(unified)


def build_comparison(relation: str, left: Term, right: Term, *condition: Term) -> Term:
    left, right = _unify_shapes("compare", (left, right))
    is_valid = relation == "=" or left.shape[0] == left.shape[1] != "?"
    require_shape(is_valid, "an inequality is between numbers or square matrices", left)
    return intern_term("compare", left, right, *condition, name=relation)


def build_sum(*terms: Term) -> Term:
    terms = _unify_shapes("add", terms)
    return intern_term("add", *terms, shape=terms[0].shape)


def build_difference(left: Term, right: Term) -> Term:
    return build_sum(left, build_negation(right))


def build_integer(value: int) -> Term:
    return intern_term("number", name=str(value))


def build_negation(term: Term) -> Term:
    return intern_term("neg", term, shape=term.shape)


def build_product(*factors: Term) -> Term:
    shape = SCALAR
    for factor in factors:
        if shape == SCALAR or (shape == UNSIZED_SQUARE and not factor.is_scalar):
            shape = factor.shape
        elif factor.shape not in (SCALAR, UNSIZED_SQUARE):
            if shape[1] != factor.shape[0]:
                other = describe_shape(factor.shape)
                raise DerivationError(f"cannot multiply {describe_shape(shape)} by {other}")
            shape = (shape[0], factor.shape[1])
    return intern_term("mul", *factors, shape=shape)


def build_quotient(numerator: Term, denominator: Term) -> Term:
    require_shape(denominator.is_scalar, "a divisor must be a number", denominator)
    return intern_term("div", numerator, denominator, shape=numerator.shape)


def build_power(base: Term, exponent: Term) -> Term:
    require_shape(exponent.is_scalar, "an exponent must be a number", exponent)
    require_shape(base.shape[0] == base.shape[1], "a power is of a number or a square matrix", base)
    if not base.is_scalar and exponent.integer_value not in range(-9, 10):
        raise UncheckableError("the power of a matrix must be a whole number from -9 to 9")
    return intern_term("pow", base, exponent, shape=base.shape)


def build_transpose(term: Term) -> Term:
    return intern_term("transpose", term, shape=(term.shape[1], term.shape[0]))


def build_call(definition: Term, arguments: list[Term]) -> Term:
    body, *parameters = definition.args
    if len(arguments) != len(parameters):
        raise DerivationError(f"{definition.name} takes {len(parameters)} argument(s)")
    for parameter, argument in zip(parameters, arguments, strict=True):
        requirement = f"{parameter.name} is {describe_shape(parameter.shape)}"
        require_shape(argument.shape == parameter.shape, requirement, argument)
        if body.ops & MOMENTS and (argument.is_random or parameter.is_random):
            raise UncheckableError(
                f"{definition.name} contains an expectation and has a random argument"
            )
    return intern_term("call", definition, *arguments, name=definition.name, shape=body.shape)
