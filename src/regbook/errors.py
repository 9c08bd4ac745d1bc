"""Diagnostics: what is wrong with a book, and where."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, order=True)
class Diagnostic:
    path: Path
    line: int
    message: str
    rule: str  # the kebab-case name of the check

    def __str__(self) -> str:
        working_directory = Path.cwd()
        is_inside = self.path.is_relative_to(working_directory)
        path = self.path.relative_to(working_directory) if is_inside else self.path
        return f"{path}:{self.line}: {self.message}"


class BookError(Exception):
    """The book cannot be published until these diagnostics are resolved."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = sorted(set(diagnostics))
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def format_suggestion(name: str, valid_names: Iterable[str]) -> str:
    """Return the message suffix that proposes the closest valid name, if one is close."""
    matches = difflib.get_close_matches(name.lower(), list(valid_names), n=1)
    return f"; did you mean `{matches[0]}`?" if matches else ""


def format_count(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
