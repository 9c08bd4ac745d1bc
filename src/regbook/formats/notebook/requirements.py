"""Maps imported packages to the requirements that provide them."""

import sys
from collections.abc import Set
from importlib.metadata import distributions, requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version


def find_requirements(packages: Set[str]) -> list[str]:
    """Return a lower bound for each installed distribution that provides one of `packages`."""
    names = packages - sys.stdlib_module_names - {"regbook"}
    prefixes = [f"\n{name}{separator}" for name in names for separator in "/."]
    declared = {canonicalize_name(Requirement(line).name) for line in requires("regbook") or ()}
    versions: dict[str, str] = {}
    # Searching each RECORD is ten times as fast as `packages_distributions`.
    for distribution in distributions():
        record = f"\n{distribution.read_text('RECORD')}"
        if not any(prefix in record for prefix in prefixes):
            continue
        name = canonicalize_name(distribution.name)
        # On an index, the name of a distribution from a path or URL can belong to anyone.
        if name in declared or distribution.read_text("direct_url.json") is None:
            versions.setdefault(name, Version(distribution.version).public)
    return [f"{name}>={version}" for name, version in sorted(versions.items())]
