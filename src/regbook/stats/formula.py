"""Parse a formula such as `y ~ a * b` into a response and the terms a, b and a:b."""

import re
from dataclasses import dataclass
from functools import lru_cache

import formulaic
from formulaic.errors import FormulaicError
from formulaic.parser.algos.tokenize import tokenize
from formulaic.parser.types import Token

from regbook.stats.variables import Variable

Term = tuple[Variable, ...]  # the product of its variables
FORMULA_PATTERN = re.compile(r"((?:[^~`]|`[^`]*`)*)~((?:[^~`]|`[^`]*`)+)")


@dataclass(frozen=True)
class Formula:
    response: Variable | None
    predictors: tuple[Variable, ...]
    terms: tuple[Term, ...]
    has_intercept: bool


@lru_cache(maxsize=256)
def parse_formula(text: str, columns: tuple[str, ...]) -> Formula:
    sides = FORMULA_PATTERN.fullmatch(text.strip())
    if not sides:
        raise ValueError(f"formula must have the form 'response ~ predictors', got {text!r}")
    left, right = sides.groups()
    response = Variable(left, columns) if left.strip() else None
    response_columns = response.columns.values() if response else ()

    # formulaic expands the terms, with a numbered placeholder for each variable.
    variables: dict[str, tuple[int, Variable]] = {}

    def get_placeholder(source: str) -> str:
        variable = Variable(source, columns)
        index, _ = variables.setdefault(variable.key, (len(variables), variable))
        return f"v{index}"

    tokens: list[str] = []
    try:
        for token in tokenize(right):
            if token.token == "." and token.kind is not Token.Kind.NAME:
                placeholders = [
                    get_placeholder(f"`{name}`") for name in columns if name not in response_columns
                ]
                tokens.append(f"({' + '.join(placeholders)})")
            elif token.kind is Token.Kind.NAME:
                tokens.append(get_placeholder(f"`{token.token}`"))
            elif token.kind is Token.Kind.PYTHON:
                tokens.append(get_placeholder(token.token))
            else:
                tokens.append(token.token)
        _reject_arithmetic(tokens, text)
        expanded = formulaic.Formula(" ".join(tokens))
    except FormulaicError, StopIteration, TypeError:
        raise _create_syntax_error(text) from None

    predictors = tuple(variable for _, variable in variables.values())
    products = [
        sorted(int(factor.expr[1:]) for factor in term.factors if factor.expr != "1")
        for term in expanded
    ]
    terms = tuple(tuple(predictors[i] for i in product) for product in products if product)
    if response and any(v.key == response.key for term in terms for v in term):
        raise ValueError(f"{response.name} is on both sides of the formula")
    if not products:
        raise ValueError(f"formula {text!r} has no terms and no intercept")
    return Formula(response, predictors, terms, has_intercept=[] in products)


def _reject_arithmetic(tokens: list[str], text: str) -> None:
    """Reject arithmetic outside I(), where R silently reads x^2 as x."""
    pattern = re.sub(r"v\d+", "v", "".join(tokens).replace("**", "^").replace(" ", ""))
    if re.search(r"[-+*:/(]-", pattern):  # R reads a + -a as a, and formulaic as nothing.
        raise _create_syntax_error(text)
    pattern = re.sub(r"(?<!\(v)\)\^[1-9]", ")", pattern)  # (a + b + c)^2 is all pairs
    while (reduced := re.sub(r"\([-+*:/v]*\)", "v", pattern)) != pattern:
        pattern = reduced
    if not all(re.fullmatch(r"[01]|[*:/v]*", term) for term in re.split(r"[-+]", pattern)):
        raise _create_syntax_error(text)


def _create_syntax_error(text: str) -> ValueError:
    return ValueError(
        f"cannot parse formula {text!r}: join terms with + - * or :, put arithmetic inside "
        "I(), as in I(x^2), and put a name with spaces in `backticks`"
    )
