"""Evaluates an inline expression, and formats its value for a sentence."""

import ast
import inspect
import numbers
import re
from typing import Any

import numpy as np
import pandas as pd

from regbook.execute.results import InlineValue
from regbook.project.expressions import split_format_spec

MAX_ARRAY_SIZE = 100_000
MISSING_TEXT = re.compile(r"(?<![A-Za-z\\])(nan|inf|NaT|<NA>)(?![A-Za-z])")
REPR_OF_OBJECT = re.compile(r"<\S.*>|[A-Za-z_][\w.]*\(.*\)", re.DOTALL)
REPR_IN_TEXT = re.compile(r" at 0x[0-9a-fA-F]+>|<bound method |\bnp\.\w+\d\(|\bdtype[:=] ?\S")


class InlineValueError(Exception):
    pass


def evaluate_expression(source: str, namespace: dict[str, Any]) -> InlineValue:
    expression, format_spec = split_format_spec(source)
    value = eval(compile(expression, "<value>", "eval"), namespace)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    _validate_object(value)
    if latex := getattr(value, "_repr_latex_", lambda: None)():
        result = InlineValue(
            re.sub(r"^\\displaystyle\s*", "", latex.strip().strip("$")), is_math=True
        )
    else:
        result = _format_value(value, format_spec)
    _validate_text(result.text, expression)
    return result


def evaluate_array(source: str, namespace: dict[str, Any]) -> Any:
    """Return a finite number, vector or matrix as a float or nested lists of floats."""
    array = np.asarray(eval(compile(source, "<value>", "eval"), namespace), dtype=float)
    if array.ndim > 2 or not 0 < array.size <= MAX_ARRAY_SIZE:
        limit = f"1 to {MAX_ARRAY_SIZE:,} numbers in at most two dimensions"
        raise InlineValueError(f"has shape {array.shape}, expected {limit}")
    if not np.isfinite(array).all():
        raise InlineValueError("has missing or infinite entries")
    return array.tolist()


def _format_value(value: Any, format_spec: str) -> InlineValue:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    with np.printoptions(legacy="1.25"):  # plain numbers inside lists and tuples too
        text = format(value, format_spec) if format_spec else str(value)
    if is_number and format_spec:
        text = re.sub(r"^-(?=[0.]*%?$)", "", text).replace("-", "\N{MINUS SIGN}")
    if not isinstance(value, str) and text == repr(value) and REPR_OF_OBJECT.fullmatch(text):
        raise InlineValueError(f"is the repr `{text[:120]}`; select a number or text from it")
    return InlineValue(text, float(value) if is_number else None)


def _validate_object(value: Any) -> None:
    type_name = type(value).__name__
    if isinstance(value, type) or inspect.isroutine(value):
        raise InlineValueError(f"is a {type_name}, not its result; call it")
    is_matrix = isinstance(value, np.ndarray) and value.ndim > 1
    has_only_html = hasattr(value, "_repr_html_") and not hasattr(value, "_repr_latex_")
    if (
        is_matrix
        or isinstance(value, pd.Series | pd.DataFrame)
        or (has_only_html and "\n" in str(value))
    ):
        raise InlineValueError(f"is a table ({type_name}); select one value, as with `.item()`")
    is_sequence = isinstance(value, list | tuple | set | np.ndarray)
    for item in value if is_sequence else [value]:
        is_scalar = pd.api.types.is_scalar(item)
        if item is np.ma.masked or (is_scalar and (pd.isna(item) or item in (np.inf, -np.inf))):
            raise InlineValueError(f"is missing or infinite: {item}")


def _validate_text(text: str, expression: str) -> None:
    """Catch a bad value that the expression has already formatted, as an f-string does."""
    literals = [
        node.value for node in ast.walk(ast.parse(expression)) if isinstance(node, ast.Constant)
    ]
    typed_text = " ".join(literal for literal in literals if isinstance(literal, str))
    for pattern, cause in ((MISSING_TEXT, "a missing or infinite value"), (REPR_IN_TEXT, "a repr")):
        if any(match[0] not in typed_text for match in pattern.finditer(text)):
            raise InlineValueError(f"contains {cause}: {' '.join(text.split())[:120]!r}")
