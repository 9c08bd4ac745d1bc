"""Chooses the code cells of a page that its notebook contains."""

import ast
import re
from collections.abc import Collection, Mapping

from regbook.formats.notebook.python_source import parse_cell
from regbook.formats.notebook.side_effects import DEFINITIONS, SideEffectAnalysis
from regbook.project.cells import Cell

# A later cell that uses one of these can read any variable.
DYNAMIC_LOOKUPS = frozenset({"globals", "locals", "vars", "dir", "who", "whos"})


def select_cells(cells: Mapping[int, Cell], displaying: Collection[int]) -> dict[int, Cell]:
    """Omit each `remove-cell` cell that no later cell needs.

    `cells` are the page's code cells by index, and `displaying` has the indices of those whose
    last expression displayed a value.
    """
    if not any("remove-cell" in cell.tags for cell in cells.values()):
        return dict(cells)
    trees = {i: parse_cell(c.source) for i, c in cells.items() if "skip-execution" not in c.tags}
    analysis = SideEffectAnalysis(trees.values())
    # A function reads a global when it is called, which can be long after its definition.
    late_bound_names = {*_find_late_bound_names(tree) for tree in trees.values()}
    live_names: set[str] = set()
    selected: dict[int, Cell] = {}
    for index, cell in reversed(list(cells.items())):
        tree = trees.get(index, ast.Module([]))
        if "remove-cell" in cell.tags:
            displayed = tree.body[-1] if tree.body and index in displaying else None
            bound_names = _find_bound_names(tree)
            is_needed = (
                bound_names & (live_names | late_bound_names)
                or (bound_names and live_names & DYNAMIC_LOOKUPS)
                or analysis.has_side_effects(tree, displayed)
            )
            if not (selected and is_needed):
                continue
        selected[index] = cell
        # A reader can run a `skip-execution` cell, and a failing cell can stop at any statement.
        is_completed = {"skip-execution", "raises-exception"}.isdisjoint(cell.tags)
        for statement in reversed((tree if index in trees else parse_cell(cell.source)).body):
            if is_completed and isinstance(statement, ast.Assign):
                live_names -= {*_find_target_names(target) for target in statement.targets}
            live_names |= _find_used_names(statement)
    return dict(reversed(selected.items()))


def _find_target_names(target: ast.expr) -> set[str]:
    elements = target.elts if isinstance(target, ast.Tuple) else [target]
    return {element.id for element in elements if isinstance(element, ast.Name)}


def _find_bound_names(tree: ast.AST) -> set[str]:
    """Return the globals that `tree` can bind or delete, other than by importing."""
    match tree:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Name(id=name, ctx=ast.Store() | ast.Del()):
            return {name}
        case ast.comprehension():
            children: list[ast.AST] = [tree.iter, *tree.ifs]  # the target is local
        case _:
            children = list(ast.iter_child_nodes(tree))
    captures = {getattr(tree, "name", None), getattr(tree, "rest", None)}  # in `match` patterns
    names = {name for name in captures if isinstance(name, str)}
    return names.union(*map(_find_bound_names, children))


def _find_used_names(tree: ast.AST) -> set[str]:
    names: set[str] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Load() | ast.Del()):
                names.add(name)
            case ast.AugAssign(target=ast.Name(id=name)):
                names.add(name)
            case ast.Constant(value=str(text)):  # formulas and `query` look variables up by name
                names.update(re.findall(r"\w+", text))
    return names


def _find_late_bound_names(tree: ast.AST) -> set[str]:
    if isinstance(tree, ast.FunctionDef | ast.Lambda):
        parameters = {node.arg for node in ast.walk(tree.args) if isinstance(node, ast.arg)}
        return _find_used_names(tree) - parameters
    if isinstance(tree, DEFINITIONS):
        return _find_used_names(tree)
    return {*_find_late_bound_names(child) for child in ast.iter_child_nodes(tree)}
