"""One variable of a formula, such as `speed` or `log(Solar.R)^2`, read by R's rules.

The text is never executed as Python, so it can access only the data and `formula_functions`.
"""

import ast
import difflib
import operator
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from regbook.stats.coercion import (
    any_per_row,
    format_level,
    is_boolean,
    is_numeric,
    read_column,
    to_numeric,
)
from regbook.stats.formula_functions import FUNCTIONS, STATEFUL_FUNCTIONS, TransformState

TOKEN_PATTERN = re.compile(
    r"""(?P<literal> "[^"]*" | '[^']*' | (\d+\.?\d*|\.\d+)([eE][-+]?\d+)? | != )
      | (?P<name> `[^`]+` | [^\W\d][\w.]* ) (?P<suffix> \s*\( | \s*=(?!=) )?
      | [\^&|!\#\n]""",
    re.VERBOSE,
)
# Python's and, or and not have the precedence of R's &, | and !; Python's & and | do not.
OPERATOR_TRANSLATIONS = {"^": "**", "&": " and ", "|": " or ", "!": " not ", "#": "?", "\n": " "}
CONSTANTS = {"pi": np.pi} | {
    token: token[0] == "T" for token in ("TRUE", "True", "T", "FALSE", "False", "F")
}
ARITHMETIC_OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
}
ORDERING_OPERATORS = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Variable:
    def __init__(self, text: str, column_names: Sequence[str]) -> None:
        self.name = text.strip()[1:-1] if re.fullmatch(r"\s*`[^`]+`\s*", text) else text.strip()
        self.columns: dict[str, str] = {}  # from the name in the tree to the name in the data
        self._functions: dict[str, str] = {}
        try:
            python_source = TOKEN_PATTERN.sub(
                lambda token: self._translate_token(token, column_names), text
            )
            self._tree = ast.parse(python_source.strip(), mode="eval").body
        except SyntaxError:
            raise self._create_syntax_error() from None
        self.key = ast.dump(self._tree)  # independent of whitespace

    def evaluate(self, data: pd.DataFrame, states: defaultdict[ast.AST, TransformState]) -> Any:
        """One value for each row, missing only where the data is, and never infinite."""
        columns = {key: read_column(data, name) for key, name in self.columns.items()}
        for key, column in columns.items():
            if is_numeric(column):
                _reject_rows(np.isinf(column), data, f"{self.columns[key]} is infinite")
        if isinstance(self._tree, ast.Name) and self._tree.id in columns:
            return columns[self._tree.id]
        try:
            with np.errstate(all="ignore"):
                values = self._evaluate_node(self._tree, columns, states)
        except (TypeError, ValueError) as error:
            cause = re.sub(r"^\S+\(\)", "the function", str(error))
            raise ValueError(f"cannot compute {self.name}: {cause}") from None
        if getattr(values, "shape", ())[:1] != (len(data),):
            raise ValueError(f"{self.name} does not give one value for each row")
        complete = ~np.any([pd.isna(column) for column in columns.values()], axis=0)
        _reject_rows(any_per_row(pd.isna(values)) & complete, data, f"{self.name} is undefined")
        if is_numeric(values):
            _reject_rows(any_per_row(np.isinf(values)), data, f"{self.name} is infinite")
        return values

    def _translate_token(self, token: re.Match[str], column_names: Sequence[str]) -> str:
        if not token["name"]:
            return token["literal"] or OPERATOR_TRANSLATIONS[token[0]]
        name, suffix = token["name"].strip("`"), (token["suffix"] or "").strip()
        if suffix == "=":
            return token[0]
        if suffix == "(":
            name = name.removeprefix("np.")
            if name not in FUNCTIONS | STATEFUL_FUNCTIONS:
                raise ValueError(
                    f"formulas have no function {name}(): compute that column in the data first, "
                    f"or use one of {', '.join(FUNCTIONS | STATEFUL_FUNCTIONS)}"
                )
            key = "f_" + name.replace(".", "_")
            self._functions[key] = name
            return key + "("
        if name in column_names:
            key = f"x{column_names.index(name)}"
            self.columns[key] = name
            return key
        if name in CONSTANTS and name != self.name:
            return repr(CONSTANTS[name])
        folded = {column.casefold(): column for column in column_names}
        matches = difflib.get_close_matches(name.casefold(), folded, n=1)
        hint = (
            f"did you mean {folded[matches[0]]!r}?"
            if matches
            else f"available: {', '.join(column_names)}"
        )
        raise ValueError(f"the data has no column {name!r}: {hint}")

    def _evaluate_node(
        self, node: ast.AST, columns: dict[str, Any], states: defaultdict[ast.AST, TransformState]
    ) -> Any:
        def evaluate_child(child: ast.AST) -> Any:
            return self._evaluate_node(child, columns, states)

        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(key) if key in columns:
                return columns[key]
            case ast.List(items):
                return [evaluate_child(item) for item in items]
            case ast.UnaryOp(ast.USub(), operand):
                return -to_numeric(evaluate_child(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return ~_to_boolean(evaluate_child(operand))
            case ast.BinOp(left, op, right) if type(op) in ARITHMETIC_OPERATORS:
                return ARITHMETIC_OPERATORS[type(op)](
                    to_numeric(evaluate_child(left)), to_numeric(evaluate_child(right))
                )
            case ast.BoolOp(op, [first, *others]):
                result = _to_boolean(evaluate_child(first))
                for other in (_to_boolean(evaluate_child(other)) for other in others):
                    result = result & other if isinstance(op, ast.And) else result | other
                return result
            case ast.Compare(left, [op], [right]):
                return _compare_values(evaluate_child(left), op, evaluate_child(right))
            case ast.Call(ast.Name(key), arguments, keywords) if key in self._functions:
                name = self._functions[key]
                options = {str(keyword.arg): evaluate_child(keyword.value) for keyword in keywords}
                if name in STATEFUL_FUNCTIONS:
                    options["state"] = states[node]
                return (FUNCTIONS | STATEFUL_FUNCTIONS)[name](
                    *map(evaluate_child, arguments), **options
                )
        raise self._create_syntax_error()

    def _create_syntax_error(self) -> ValueError:
        return ValueError(
            f"cannot parse {self.name!r}: a variable consists of column names (in `backticks` if "
            "they have spaces), numbers, functions, + - * / ^, single comparisons and & | !"
        )


def _to_boolean(values: Any) -> Any:
    return _compare_values(to_numeric(values), ast.NotEq(), 0)


def _compare_values(left: Any, op: ast.cmpop, right: Any) -> Any:
    """As in R, a comparison with a missing value is missing, not false."""
    if type(op) in ORDERING_OPERATORS:
        result = ORDERING_OPERATORS[type(op)](to_numeric(left), to_numeric(right))
    else:
        result = (
            _coerce_for_equality(left, right) == _coerce_for_equality(right, left)
        ) ^ isinstance(op, ast.NotEq)
    return pd.arrays.BooleanArray(np.asarray(result), np.asarray(pd.isna(left) | pd.isna(right)))


def _coerce_for_equality(values: Any, other: Any) -> Any:
    """Convert a number to text if `other` is text, so `drv == 4` matches the level "4"."""
    if all(is_numeric(v) or is_boolean(v) for v in (values, other)):
        return to_numeric(values)
    if isinstance(values, list):
        raise ValueError(
            f"cannot compare with the list {values}; compare with one value at a time, and join "
            "the comparisons with |"
        )
    if _has_boolean_values(values) != _has_boolean_values(
        other
    ):  # R spells it TRUE, and pandas True
        raise ValueError(
            "cannot compare a boolean with a non-boolean; compare booleans with TRUE or FALSE, "
            "unquoted, and text with a quoted level"
        )
    return np.vectorize(format_level, otypes=[object])(np.asarray(values, dtype=object))


def _has_boolean_values(values: Any) -> bool:
    if isinstance(values, pd.Categorical):
        return values.categories.inferred_type == "boolean"
    return is_boolean(values)


def _reject_rows(mask: Any, data: pd.DataFrame, message: str) -> None:
    if mask.any():
        others = f" and {mask.sum() - 1} more" if mask.sum() > 1 else ""
        raise ValueError(f"{message} in row {data.index[mask.argmax()]}{others}")
