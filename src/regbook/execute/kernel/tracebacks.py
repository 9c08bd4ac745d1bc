"""Converts an exception to a diagnostic that lists only the author's own frames."""

import linecache
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path

from regbook.errors import Diagnostic
from regbook.paths import PACKAGE_DIRECTORY
from regbook.project.tasks import Task

LIBRARY_PREFIXES = (sys.prefix, sys.base_prefix, str(PACKAGE_DIRECTORY), "<")
MAX_FRAME_COUNT = 10


def format_exception(error: BaseException) -> str:
    detail = error.msg if isinstance(error, SyntaxError) else str(error).strip()
    return f"{type(error).__name__}: {detail}".removesuffix(": ")


def convert_exception(
    error: BaseException, task: Task, cells_by_filename: Mapping[str, Task]
) -> Diagnostic:
    locations = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        locations.append((error.filename or "<", error.lineno))
    line_offset, frames = 0, []
    for filename, line in locations:
        if line and (cell := cells_by_filename.get(filename)):
            # IPython does not count the blank lines at the top of a cell.
            index = line - 1 + cell.source.removesuffix(cell.source.lstrip()).count("\n")
            code = "".join(cell.source.split("\n")[index : index + 1])
            frames.append((cell.path.name, cell.line + index, code))
            if cell is task and len(frames) == 1:
                line_offset = index
        elif line and not filename.startswith(LIBRARY_PREFIXES) and Path(filename).is_file():
            frames.append((Path(filename).name, line, linecache.getline(filename, line)))
    message = format_exception(error)
    if task.kind in ("value", "array"):
        message = f"cannot evaluate `{task.source}`: {message}"
    for filename, line, code in list(dict.fromkeys(frames))[:MAX_FRAME_COUNT]:
        message += f"\n    {filename}, line {line}: {code.strip()}"
    return task.create_diagnostic("exception", message, line_offset)
