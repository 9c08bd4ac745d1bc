"""pyproject.toml declares every imported package, and constraints.txt pins it."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
TEST_DEPENDENCIES = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"]


def parse_requirements(lines):
    requirements = map(Requirement, lines)
    return {canonicalize_name(item.name): item.specifier for item in requirements}


def find_imported_packages(paths):
    modules = set()
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    return {module.partition(".")[0] for module in modules} - sys.stdlib_module_names


@pytest.mark.parametrize(
    ("directory", "requirements"),
    [
        ("src", [*PROJECT["dependencies"], "matplotlib"]),  # only for a page that imports it
        ("tests", TEST_DEPENDENCIES),
        ("benchmarks", TEST_DEPENDENCIES),
    ],
    ids=["src", "tests", "benchmarks"],
)
def test_every_imported_package_is_declared(directory, requirements):
    paths = list((ROOT / directory).rglob("*.py"))
    sibling_modules = set() if directory == "src" else {path.stem for path in paths}
    packages = find_imported_packages(paths) - {"regbook", "tests", "benchmarks"}
    distributions = packages_distributions()
    imported = {
        canonicalize_name(name)
        for package in packages
        for name in distributions.get(package, [] if package in sibling_modules else [package])
    }
    assert "numpy" in imported
    assert imported - parse_requirements(requirements).keys() == set()


def test_every_dependency_is_pinned_within_its_bounds():
    pins = parse_requirements((ROOT / "constraints.txt").read_text().splitlines())
    for name, specifier in parse_requirements(TEST_DEPENDENCIES).items():
        (pin,) = pins[name]
        assert pin.operator == "==" and pin.version in specifier, name


def test_the_required_python_is_the_one_in_the_version_file():
    assert PROJECT["requires-python"] == f">={(ROOT / '.python-version').read_text().strip()}"
