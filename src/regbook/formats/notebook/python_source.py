"""Static analysis of the source of cells and modules."""

import ast
import re
from contextlib import suppress

# A line magic, shell command or help request, optionally assigned to names.
MAGIC_LINE = re.compile(r"(?m)^([ \t]*(?:[\w, ]+=[ \t]*)?)([%!?].*|[\w.]+\?+)$")


def parse_cell(source: str) -> ast.Module:
    """Parse Python. Each IPython magic, or else the whole source, parses as a call of `exec`."""
    without_magics = MAGIC_LINE.sub(lambda match: f"{match[1]}exec({match[2]!r})", source)
    for candidate in (source, without_magics):
        with suppress(SyntaxError):
            return ast.parse(candidate)
    return ast.parse(f"exec({source!r})")


def find_imported_packages(tree: ast.AST) -> set[str]:
    """Return the top-level package of each absolute import, at any depth of `tree`."""
    modules: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.append(node.module)
    return {module.partition(".")[0] for module in modules}
