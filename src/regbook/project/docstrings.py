"""Finds the definitions of the package's public names by parsing its source.

Importing it would load pandas, SciPy and Altair into the process that every check waits for.
"""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from regbook.paths import PACKAGE_DIRECTORY

PUBLIC_PACKAGES = {"rb": PACKAGE_DIRECTORY, "charts": PACKAGE_DIRECTORY / "charts"}

Definition = ast.FunctionDef | ast.ClassDef


def find_definition(qualified_name: str) -> tuple[Path, Definition] | None:
    """Follow a name such as `rb.lm` from the import in its package to its definition."""
    alias, _, name = qualified_name.partition(".")
    if alias not in PUBLIC_PACKAGES:
        return None
    for statement in _parse_module(PUBLIC_PACKAGES[alias] / "__init__.py").body:
        if isinstance(statement, ast.ImportFrom) and name in (n.name for n in statement.names):
            package, *submodules = (statement.module or "").split(".")
            path = PACKAGE_DIRECTORY.joinpath(*submodules).with_suffix(".py")
            for node in _parse_module(path).body if package == "regbook" else ():
                if isinstance(node, Definition) and node.name == name:
                    return path, node
    return None


def find_public_members(definition: Definition) -> Iterator[ast.FunctionDef]:
    for member in definition.body if isinstance(definition, ast.ClassDef) else ():
        if isinstance(member, ast.FunctionDef) and not member.name.startswith("_"):
            yield member


@cache
def _parse_module(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes())
