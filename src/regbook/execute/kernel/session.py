"""Executes the tasks of one page in this process's IPython shell."""

import contextlib
import os
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from regbook.execute.kernel.capture import OutputCapture
from regbook.execute.kernel.doctests import run_doctest
from regbook.execute.kernel.guards import GuardTransformer
from regbook.execute.kernel.inline_values import (
    InlineValueError,
    evaluate_array,
    evaluate_expression,
)
from regbook.execute.kernel.output_checks import check_outputs
from regbook.execute.kernel.shell import get_shell
from regbook.execute.kernel.tracebacks import LIBRARY_PREFIXES, convert_exception, format_exception
from regbook.execute.kernel.watchdog import Watchdog
from regbook.execute.redaction import PathRedactor
from regbook.execute.results import TaskResult
from regbook.paths import PACKAGE_DIRECTORY
from regbook.project.limits import Limits
from regbook.project.tasks import Task


def run_plan(
    plan: list[Task], book_root: Path, working_directory: Path, limits: Limits
) -> Iterator[TaskResult]:
    """Yield each task's result, and stop after a cell that raises."""
    session = Session(book_root, working_directory, limits)
    for task in plan:
        yield session.run_task(task)
        if session.shell.error and task.kind == "cell":
            return


class Session:
    def __init__(self, book_root: Path, working_directory: Path, limits: Limits) -> None:
        os.chdir(working_directory)
        sys.path.insert(0, str(working_directory))
        sys.dont_write_bytecode = True  # cached bytecode can outlive a quick edit
        np.random.seed()  # forked processes would share one state
        warnings.filterwarnings("default", module="__main__")
        warnings.formatwarning = lambda message, category, *_, **__: (
            f"{category.__name__}: {message}\n"
        )
        self.shell = get_shell()
        self.shell.capture = OutputCapture()
        self.shell.system_raise_on_error = True
        self._guards = GuardTransformer()
        self.shell.ast_transformers.append(self._guards)
        self._redactor = PathRedactor(book_root)
        self._watchdog = Watchdog(limits, self.shell.capture)
        self._cells_by_filename: dict[str, Task] = {}
        self._values: dict[tuple[str, int, str], object] = {}
        self._result: TaskResult | None = None
        sys.addaudithook(self._record_file_access)

    def run_task(self, task: Task) -> TaskResult:
        result = self._result = TaskResult(task)
        self.shell.error = None
        match task.kind:
            case "cell":
                self._run_cell(task)
            case "value" | "array":
                self._evaluate_task(result)
            case "doctest":
                run_doctest(result, self.shell.user_ns)
            case "docstring":  # isolated from the page's variables and the book's data
                with contextlib.chdir(PACKAGE_DIRECTORY):
                    run_doctest(result, {"__name__": "__main__"})
        self.shell.capture.collect_streams()
        self._watchdog.enforce_limits()
        result.outputs = self.shell.capture.pop_outputs()
        if "raises-exception" in task.tags:
            self._expect_exception(result)
        result.outputs = self._redactor.redact_paths(result.outputs)
        if error := self.shell.error:
            result.diagnostics.append(convert_exception(error, task, self._cells_by_filename))
        else:
            result.diagnostics += check_outputs(result)
        return result

    def _expect_exception(self, result: TaskResult) -> None:
        if self.shell.error:
            traceback = [format_exception(self.shell.error)]
            result.outputs.append({"output_type": "error", "traceback": traceback})
            self.shell.error = None
        else:
            message = "this cell is tagged `raises-exception`, but raised none"
            result.diagnostics.append(result.task.create_diagnostic("missing-exception", message))

    def _record_file_access(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self._result and isinstance(arguments[0], str | os.PathLike):
            is_writing = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            files = self._result.files_written if is_writing else self._result.files_read
            if not (path := os.path.realpath(arguments[0])).startswith(LIBRARY_PREFIXES):
                files.add(path)

    def _run_cell(self, task: Task) -> None:
        self.shell.cell_filename = f"<cell {task.cell_index}>"
        self._cells_by_filename[self.shell.cell_filename] = task
        self.shell.display_formatter.has_caption = task.has_caption
        self._guards.is_output_removed = task.is_output_removed
        execution = self.shell.run_cell(task.source)  # type: ignore[no-untyped-call]
        self.shell.error = (
            execution.error_before_exec or execution.error_in_exec or self.shell.error
        )

    def _evaluate_task(self, result: TaskResult) -> None:
        task, namespace = result.task, self.shell.user_ns
        try:
            if task.kind == "array":
                result.array = evaluate_array(task.source, namespace)
            else:
                value = evaluate_expression(task.source, namespace)
                result.value = replace(value, text=self._redactor.redact_paths(value.text))
            self._require_stable_value(task, result.value.text if result.value else result.array)
        except InlineValueError as error:
            message = f"the value of `{task.source}` {error}"
            result.diagnostics.append(task.create_diagnostic("inline-value", message))
        except Exception as error:
            self.shell.error = error

    def _require_stable_value(self, task: Task, value: object) -> None:
        """The renderer looks a value up by its cell and expression."""
        previous = self._values.setdefault((task.kind, task.cell_index, task.source), value)
        if previous != value:
            raise InlineValueError(
                f"was {previous!r:.80} and then {value!r:.80} in the same Markdown cell; "
                "assign each value to a variable"
            )
