"""The rules of docs/architecture.md, checked on the source."""

import ast
import graphlib
import re
from collections import Counter

import pytest

from regbook.paths import PACKAGE_DIRECTORY

BUILD_LAYERS = [
    "__main__",
    "cli",
    "commands",
    "formats",
    "publish",
    "expected",
    "execute",
    "project",
]
SHARED = {"errors", "files", "paths"}
ALLOWED_IMPORTS = {
    **{name: {*BUILD_LAYERS[index:], *SHARED} for index, name in enumerate(BUILD_LAYERS)},
    "derive": {"derive", "errors"},
    "charts": {"charts", "stats", "paths"},
    "stats": {"stats", "paths"},
    "__init__": {"stats"},
    "files": {"errors"},
    "errors": set(),
    "paths": set(),
}
ALLOWED_IMPORTS["publish"].add("derive")
PRIVATE_API = re.compile(
    r"myst_nb\.(sphinx_|core\.(execute|loggers|nb_to_tokens))|mdit_to_docutils"
    r"|\.(domaindata|temp_data|registry|listeners|finish_tasks)\b|\benv\.app\b"
    r"|\b(app|env|builder|writer|config)\._|\b(vars|getattr)\((self\.|app\.)?env\b"
)


def get_module_name(path):
    parts = path.relative_to(PACKAGE_DIRECTORY.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


SOURCES = {get_module_name(path): path.read_text() for path in PACKAGE_DIRECTORY.rglob("*.py")}


def get_layer(module):
    return [*module.split("."), "__init__"][1]


def find_imports(module):
    """Return the package's modules that `module` imports, lazily or for type checking too."""
    names = set()
    for node in ast.walk(ast.parse(SOURCES[module])):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            submodules = (f"{node.module}.{alias.name}" for alias in node.names)
            names |= {name if name in SOURCES else node.module for name in submodules}
    return names & SOURCES.keys()


def test_imports_point_one_way():
    violations = [
        (module, imported)
        for module in SOURCES
        for imported in find_imports(module)
        if get_layer(imported) not in ALLOWED_IMPORTS[get_layer(module)]
        and module != "regbook.execute.kernel.preload"  # imports what the workers will need
    ]
    assert violations == []


def test_there_is_no_import_cycle():
    graph = {module: find_imports(module) for module in SOURCES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(SOURCES)


def test_no_directory_holds_more_than_30_percent_of_the_code():
    line_counts = Counter()
    for module, source in SOURCES.items():
        line_counts[get_layer(module)] += source.count("\n")
    assert max(line_counts.values()) <= 0.3 * line_counts.total(), line_counts


@pytest.mark.parametrize(
    ("pattern", "owner"),
    [
        (PRIVATE_API, "regbook.publish.internals"),
        (r"priority ?= ?\d|logger\.warning", "regbook.publish.lifecycle"),
    ],
    ids=["private APIs", "priorities and log messages"],
)
def test_only_one_module_uses(pattern, owner):
    assert [module for module, source in SOURCES.items() if re.search(pattern, source)] == [owner]
