"""A book's directory: its configuration, and the pages that `_toc.yml` lists."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from sphinx.util.matching import Matcher, patmatch
from sphinx_external_toc.parsing import MalformedError, parse_toc_data

from regbook.errors import BookError, Diagnostic
from regbook.files import parse_yaml, read_text
from regbook.project.config import read_config

PAGE_SUFFIXES = (".md", ".ipynb", ".rst")
GENERATED_DOCNAMES = ("genindex", "search")
REPOSITORY_FILE = re.compile(r"(?i)readme|licen[cs]e|changelog|contributing|code.of.conduct")


class Book:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.toc_file = self.root / "_toc.yml"
        self.config = read_config(self.root / "_config.yml")
        self._is_excluded = Matcher(self.config.exclude_patterns)
        self.pages = self._read_toc()  # by docname, the root page first
        self.content_directory = next(iter(self.pages.values())).parent
        self.expected_directory = self.content_directory / "expected"

    def get_docname(self, page: Path) -> str:
        return page.relative_to(self.root).with_suffix("").as_posix()

    def get_expected_file(self, page: Path) -> Path:
        parts = Path(os.path.relpath(page, self.content_directory)).with_suffix(".txt").parts
        return self.expected_directory.joinpath(*(part.replace("..", "_") for part in parts))

    def find_orphan_expected_files(self) -> list[Path]:
        pages = (*self.pages.values(), *self.omitted_pages)
        return sorted(
            {*self.expected_directory.rglob("*.txt")} - {*map(self.get_expected_file, pages)}
        )

    @cached_property
    def omitted_pages(self) -> list[Path]:
        """The pages that this edition omits on purpose, by naming them in `exclude_patterns`."""
        patterns = [pattern for pattern in self.config.exclude_patterns if pattern.endswith(".md")]
        return sorted({*self.root.glob(pattern) for pattern in patterns} - {*self.pages.values()})

    def find_unlisted_pages(self) -> list[Path]:
        """Return the pages in the content directory that `_toc.yml` does not list."""
        if self.config.allows_unlisted_pages:
            return []
        paths = {*self._find_pages(self.content_directory)} - {*self.pages.values()}
        return sorted(path for path in paths if not REPOSITORY_FILE.match(path.name))

    def _find_pages(self, top_directory: Path) -> Iterator[Path]:
        for directory, subdirectories, filenames in top_directory.walk():
            subdirectories[:] = [
                name
                for name in subdirectories
                if self._is_source(directory / name)
                and not (directory / name / "pyvenv.cfg").exists()
            ]
            for path in (directory / name for name in filenames):
                if path.suffix in PAGE_SUFFIXES and path.is_file() and self._is_source(path):
                    yield path

    def _is_source(self, path: Path) -> bool:
        is_hidden = path.name.startswith((".", "_build"))
        return not (is_hidden or self._is_excluded(path.relative_to(self.root).as_posix()))

    def _read_toc(self) -> dict[str, Path]:
        text = read_text(self.toc_file)

        def create_diagnostic(name: str, message: str) -> Diagnostic:
            """Point to the last line that contains `name`, as the parser records no lines."""
            lines = [n for n, line in enumerate(text.split("\n"), 1) if name and name in line]
            return Diagnostic(self.toc_file, max(lines, default=1), message, "toc")

        try:
            toc = parse_toc_data(parse_yaml(text, self.toc_file))
        except (MalformedError, TypeError, ValueError) as error:
            quoted_names = re.findall(r"'([^'/][^']*)'", str(error))
            raise BookError([create_diagnostic("".join(quoted_names[:1]), str(error))]) from None

        pages, diagnostics = {}, []
        for name in dict.fromkeys([toc.root.docname, *toc]):
            candidates = [self.root / f"{name}{suffix}" for suffix in ("", *PAGE_SUFFIXES)]
            paths = [path for path in candidates if path.suffix in PAGE_SUFFIXES and path.is_file()]
            if len(paths) > 1:
                filenames = " and ".join(path.name for path in paths)
                diagnostics.append(create_diagnostic(name, f"`{name}` matches both {filenames}"))
            elif paths and ".." not in Path(name).parts and paths[0].is_relative_to(self.root):
                pages[self.get_docname(paths[0])] = paths[0]
            elif name not in GENERATED_DOCNAMES or not pages:
                diagnostics.append(create_diagnostic(name, f"the book has no page `{name}`"))
        if diagnostics:
            raise BookError(diagnostics)
        for pattern in sorted(toc.globs()):
            all_pages = {self.get_docname(p): p for p in sorted(self._find_pages(self.root))}
            pages |= {name: path for name, path in all_pages.items() if patmatch(name, pattern)}
        return pages
