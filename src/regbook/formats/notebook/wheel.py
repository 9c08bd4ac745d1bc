"""The wheel that the site offers: only the modules, data and dependencies that notebooks use."""

import ast
import hashlib
from base64 import urlsafe_b64encode
from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import distribution
from pathlib import Path

import tomlkit

from regbook.files import read_toml
from regbook.formats.archive import create_zip
from regbook.formats.notebook.python_source import find_imported_packages
from regbook.formats.notebook.requirements import find_requirements
from regbook.paths import BUNDLED_BOOK, CATALOGUE_PATH, PACKAGE_DIRECTORY

PACKAGE_PATTERNS = (
    "__init__.py",
    "paths.py",
    "py.typed",
    "stats/**/*.py",
    "charts/**/*.py",
    "charts/*.json",
)
WHEEL_METADATA = (
    b"Wheel-Version: 1.0\nGenerator: regbook\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
)


@dataclass(frozen=True)
class Wheel:
    files: Mapping[str, bytes]  # by path in the archive
    requirements: list[str]

    @cached_property
    def version(self) -> str:
        """Depends on the content, because pip skips a wheel whose version is installed."""
        content = f"{_format_record(self.files)}{self.requirements}{read_python_version()}".encode()
        return f"{distribution('regbook').version}+{hashlib.sha256(content).hexdigest()[:8]}"

    @property
    def filename(self) -> str:
        return f"regbook-{self.version}-py3-none-any.whl"

    def create_archive(self) -> bytes:
        installed = distribution("regbook")
        metadata = [
            "Metadata-Version: 2.4",
            "Name: regbook",
            f"Version: {self.version}",
            "Summary: The statistics, charts and data that a book's notebooks import",
            f"Requires-Python: >={read_python_version()}",
            *(f"Requires-Dist: {requirement}" for requirement in self.requirements),
        ]
        info_directory = f"regbook-{self.version}.dist-info"
        files = dict(self.files)
        if licence := installed.read_text("licenses/LICENSE"):
            metadata.append("License-File: LICENSE")
            files[f"{info_directory}/licenses/LICENSE"] = licence.encode()
        files[f"{info_directory}/METADATA"] = "".join(f"{line}\n" for line in metadata).encode()
        files[f"{info_directory}/WHEEL"] = WHEEL_METADATA
        record_path = f"{info_directory}/RECORD"
        files[record_path] = f"{_format_record(files)}{record_path},,\n".encode()
        return create_zip(files)


class WheelFactory:
    """Reads and parses the package once, however often a preview needs a new wheel."""

    def __init__(self) -> None:
        paths = sorted([*PACKAGE_DIRECTORY.glob(pattern) for pattern in PACKAGE_PATTERNS])
        self._files = {
            path.relative_to(PACKAGE_DIRECTORY.parent).as_posix(): path.read_bytes()
            for path in paths
            if not path.name.startswith(".")
        }
        modules = (data for name, data in self._files.items() if name.endswith(".py"))
        self._packages = {*find_imported_packages(ast.parse(module)) for module in modules}

    def create_wheel(self, data_files: Mapping[str, bytes], packages: Set[str]) -> Wheel:
        """`packages` are the top-level packages that the notebooks import."""
        bundled = {f"regbook/bundled/data/{name}": data for name, data in data_files.items()}
        return Wheel(self._files | bundled, find_requirements(self._packages | packages))


def read_python_version() -> str:
    return (BUNDLED_BOOK / ".python-version").read_text().strip()


def read_data_files(book_root: Path, used_paths: Set[Path]) -> dict[str, bytes]:
    """Return the book's data sets that are among `used_paths`, and a catalogue of only those.

    A book without a catalogue uses the package's data, all of which is public.
    """
    has_catalogue = (book_root / CATALOGUE_PATH).is_file()
    directory = (book_root if has_catalogue else BUNDLED_BOOK) / "data"
    entries, files = {}, {}
    for name, entry in read_toml(directory / "catalogue.toml").items():
        path = directory / f"{name}.csv"
        if path.is_file() and (path.resolve() in used_paths or not has_catalogue):
            entries[name] = entry
            files[f"{name}.csv"] = path.read_bytes()
    # Writing the parsed entries drops the author's comments.
    return files | {"catalogue.toml": tomlkit.dumps(entries).encode()}


def _format_record(files: Mapping[str, bytes]) -> str:
    lines = []
    for name, data in files.items():
        digest = urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        lines.append(f'"{name}",sha256={digest},{len(data)}\n')
    return "".join(lines)
