"""Rewrites a cell so that a guard that cannot fail raises instead."""

import ast
import builtins
import inspect
from collections.abc import Iterator
from typing import Any, override

import numpy as np
import pandas as pd


class IneffectiveGuardError(Exception):
    pass


class GuardTransformer(ast.NodeTransformer):
    def __init__(self) -> None:
        self.is_output_removed = False  # of the cell that is about to run
        vars(builtins).update({f"__{f.__name__}__": f for f in (check_condition, check_discarded)})

    @override
    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        node.test = _wrap_in_call("__check_condition__", node.test)
        return node

    @override
    def visit_Expr(self, node: ast.Expr) -> ast.Expr:
        if self.is_output_removed and not isinstance(node.value, ast.Constant):
            node.value = _wrap_in_call("__check_discarded__", node.value)
        return node


def _wrap_in_call(function_name: str, argument: ast.expr) -> ast.expr:
    call = ast.copy_location(ast.Call(ast.Name(function_name), [argument]), argument)
    return ast.fix_missing_locations(call)


def check_condition(value: Any) -> Any:
    if inspect.isroutine(value):
        raise IneffectiveGuardError(f"the function `{value.__name__}` is always true; call it")
    is_sequence = isinstance(value, list | tuple) and any(map(_is_boolean, value))
    if is_sequence or isinstance(value, Iterator):
        raise IneffectiveGuardError(
            f"a {type(value).__name__} is true whatever it holds; assert `all(...)` of it, "
            "or remove the parentheses around the condition and its message"
        )
    return value


def check_discarded(value: Any) -> Any:
    if _is_boolean(value) or (isinstance(value, list | tuple) and any(map(_is_boolean, value))):
        raise IneffectiveGuardError(
            "this cell's output is removed, so nothing checks this truth value; "
            "put `assert` before it, or assign it to `_`"
        )
    return value


def _is_boolean(value: Any) -> bool:
    if isinstance(value, pd.DataFrame):
        return not value.empty and all(dtype.kind == "b" for dtype in value.dtypes)
    has_dtype = isinstance(value, np.generic | np.ndarray | pd.Series)
    return value.dtype.kind == "b" if has_dtype else isinstance(value, bool)
