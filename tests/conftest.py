import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from filelock import FileLock

pytest_plugins = ["tests.fixtures.build_outputs", "tests.fixtures.site"]

ROOT = Path(__file__).parent.parent


class TinyBook:
    """A book in a directory, driven through the command line."""

    def __init__(self, root):
        self.root = root

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))

    def read(self, name):
        return (self.root / name).read_text()

    def run(self, *arguments, **environment):
        """Run `regbook` in the book's directory. The result's `stdout` holds both streams."""
        return subprocess.run(
            [sys.executable, "-m", "regbook", *arguments],
            cwd=self.root,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )

    def publish(self, *formats):
        """Accept the outputs and build the formats (all by default), which must succeed."""
        for command in (["accept"], ["build", *(f"--format={name}" for name in formats)]):
            result = self.run(*command)
            assert result.returncode == 0, result.stdout
        return self.root / "_build"


@pytest.fixture(scope="session")
def make_book(tmp_path_factory):
    """Make a book from file names and texts. Each page becomes a numbered chapter."""

    def create_book(files, config=""):
        book = TinyBook(tmp_path_factory.mktemp("book"))
        pages = [name for name in files if name.endswith((".md", ".ipynb")) and name != "index.md"]
        toc = "format: jb-book\nroot: index\n"
        if pages:
            toc += "options: {numbered: true}\nchapters:\n"
            toc += "".join(f"  - file: {name.rpartition('.')[0]}\n" for name in pages)
        defaults = {
            "_config.yml": "title: Tiny\nauthor: A. Writer\n" + textwrap.dedent(config),
            "_toc.yml": toc,
            "index.md": "# Tiny\n\nA tiny book.\n",
        }
        for name, text in (defaults | files).items():
            book.write(name, text)
        return book

    return create_book


@pytest.fixture(scope="session")
def copy_package(tmp_path_factory):
    """Copy the package, to be edited. Put the copy's parent on PYTHONPATH to use it."""

    def create_copy():
        checkout = tmp_path_factory.mktemp("checkout")
        ignored = shutil.ignore_patterns(".*", "_build", "__pycache__", "tests")
        shutil.copytree(ROOT, checkout, ignore=ignored, dirs_exist_ok=True)
        shutil.copy(ROOT / ".python-version", checkout)
        return checkout / "src/regbook"

    return create_copy


@pytest.fixture(scope="session")
def require_program():
    """Return a program's path. Without it the test skips, or fails under CI."""

    def find_program(program, package):
        if path := shutil.which(program):
            return path
        abort_test = pytest.fail if os.environ.get("CI") else pytest.skip
        abort_test(f"needs {program}: install {package}")

    return find_program


@pytest.fixture(scope="session")
def built_book(tmp_path_factory):
    """The real book's `_build` directory, built again if any source is newer."""
    outputs = [ROOT / "_build/html" / name for name in ("regbook.pdf", "regbook.epub")]
    sources = [ROOT / "_config.yml", ROOT / "_toc.yml"]
    sources += [*(ROOT / name).rglob("*") for name in ("book", "data", "src")]
    files = [path for path in sources if path.is_file() and "__pycache__" not in path.parts]
    with FileLock(tmp_path_factory.getbasetemp().parent / "regbook-build.lock"):
        built_at = min(path.stat().st_mtime if path.exists() else 0 for path in outputs)
        if built_at < max(path.stat().st_mtime for path in files):
            result = TinyBook(ROOT).run("build")
            assert result.returncode == 0, result.stdout
    return ROOT / "_build"
