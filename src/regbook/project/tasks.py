"""The unit of execution. Worker processes import this module, so it imports no parser."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from regbook.errors import Diagnostic


@dataclass(frozen=True)
class Task:
    kind: Literal["cell", "value", "array", "doctest", "docstring"]
    source: str
    path: Path
    line: int
    cell_index: int  # of the cell that is, or contains, this task
    tags: tuple[str, ...] = ()
    label: str = ""
    has_caption: bool = False

    @property
    def is_output_removed(self) -> bool:
        return "remove-cell" in self.tags or "remove-output" in self.tags

    def create_diagnostic(self, rule: str, message: str, line_offset: int = 0) -> Diagnostic:
        return Diagnostic(self.path, self.line + line_offset, message, rule)
