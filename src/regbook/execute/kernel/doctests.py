"""Runs the `>>>` examples of a page or a docstring."""

import doctest
import re
import textwrap
from types import TracebackType
from typing import Any, override

from regbook.execute.results import TaskResult

PROMPT_LIKE = re.compile(r"(?m)^[ \t]*(?:[>»›…]|\.\.).*")


def run_doctest(result: TaskResult, namespace: dict[str, Any]) -> None:
    """Run the examples of `result.task`, and record their count and failures in `result`."""
    task, parser = result.task, doctest.DocTestParser()
    try:
        pieces = parser.parse(task.source, "this example")
    except ValueError as error:
        result.diagnostics.append(task.create_diagnostic("doctest", str(error)))
        return
    examples = [piece for piece in pieces if isinstance(piece, doctest.Example)]
    # doctest takes a line with a mistyped prompt for prose, and skips it.
    skipped_text = "\n".join(piece for piece in pieces if isinstance(piece, str))
    for line in PROMPT_LIKE.findall(skipped_text) if examples else task.source.split("\n")[:1]:
        offset = task.source.partition(line.strip())[0].count("\n") if line.strip() else 0
        message = f"`{line.strip()}` would not run: an example starts with `>>> `"
        result.diagnostics.append(task.create_diagnostic("doctest", message, offset))
    for example in examples:
        if example.options.get(doctest.SKIP):
            message = f"the example `{example.source.strip().splitlines()[0]}` is not run"
            result.diagnostics.append(task.create_diagnostic("not-run", message, example.lineno))
    test = doctest.DocTest(examples, {}, "this example", None, 0, None)
    test.globs = namespace  # the constructor would copy it
    counts = _RecordingRunner(result).run(test, clear_globs=False)
    result.example_count = counts.attempted - counts.skipped


class _RecordingRunner(doctest.DocTestRunner):
    def __init__(self, result: TaskResult) -> None:
        super().__init__(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
        self.result = result

    @override
    def report_failure(self, out: Any, test: Any, example: doctest.Example, got: str) -> None:
        expected, actual = (
            textwrap.indent(text.rstrip() or "(no output)", "    ") for text in (example.want, got)
        )
        message = f"doctest `{example.source.strip()}` expected\n{expected}\n  but got\n{actual}"
        diagnostic = self.result.task.create_diagnostic("doctest", message, example.lineno)
        self.result.diagnostics.append(diagnostic)

    @override
    def report_unexpected_exception(
        self,
        out: Any,
        test: Any,
        example: doctest.Example,
        exc_info: tuple[type[BaseException], BaseException, TracebackType],
    ) -> None:
        self.report_failure(out, test, example, f"{exc_info[0].__name__}: {exc_info[1]}")
