"""The syntax of the Python expressions in a page's text."""

import ast
import re
from collections.abc import Iterator

# MyST does not parse roles inside maths.
ROLE_IN_MATH = re.compile(r"\{(eval|given)\}`([^`]+)`")
DATA_LINE = re.compile(r"\s*(data|expect)\s+(-?[\w(\[].*)")
LITERAL_NUMBER = re.compile(r"""[-+−\s("']*[\d_,]*\.?\d+\.?([eE][-+]?\d+)?[\s)"']*""")


def normalize_expression(expression: str) -> str:
    return re.sub(r"\s*\n\s*", " ", expression.strip())


def split_format_spec(source: str) -> tuple[str, str]:
    """Split `slope:.2f`. No Python expression has that form, so nothing is shadowed."""
    try:
        ast.parse(source, mode="eval")
    except SyntaxError:
        expression, colon, format_spec = source.rpartition(":")
        if colon:
            return expression, format_spec
    return source, ""


def is_literal_number(source: str) -> bool:
    """Return whether an expression such as `9.99:.1f` computes nothing."""
    return bool(LITERAL_NUMBER.fullmatch(source.partition(":")[0]))


def find_data_lines(derivation: str) -> Iterator[tuple[int, str, str, str]]:
    """Yield the index, keyword, formula and Python expression of each `data` or `expect` line."""
    for index, line in enumerate(derivation.split("\n")):
        if match := DATA_LINE.fullmatch(line):
            keyword, equation = match.groups()
            # The formula may hold a condition, as in `Sum(y[i], d[i] = 1)`.
            for position in (sign.start() for sign in re.finditer("=+", equation)):
                formula, expression = equation[:position], equation[position:].lstrip("=")
                if formula.count("(") == formula.count(")"):
                    yield index, keyword, formula.strip(), expression.strip()
                    break
