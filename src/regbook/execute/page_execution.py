"""A page, its execution plan and the pending result."""

from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from regbook.execute.results import InlineValue, Output, PageResult
from regbook.execute.runner import Runner
from regbook.project.pages import SourcePage
from regbook.project.plan import create_plan
from regbook.project.tasks import Task


@dataclass
class PageExecution:
    """Accessing a result blocks until the page has finished executing."""

    page: SourcePage
    plan: list[Task]  # empty if the page is not executed
    future: Future[PageResult]

    @property
    def result(self) -> PageResult:
        return self.future.result()

    @property
    def has_succeeded(self) -> bool:
        return self.result.is_complete and not self.result.errors

    @cached_property
    def outputs(self) -> dict[int, list[Output]]:
        """By cell index."""
        results = self.result.task_results
        return {r.task.cell_index: r.outputs for r in results if r.task.kind == "cell"}

    @cached_property
    def values(self) -> dict[tuple[int, str], InlineValue]:
        """By cell index and expression."""
        results = self.result.task_results
        return {(r.task.cell_index, r.task.source): r.value for r in results if r.value}

    @cached_property
    def arrays(self) -> dict[tuple[int, str], Any]:
        """By cell index and expression."""
        results = self.result.task_results
        return {
            (r.task.cell_index, r.task.source): r.array for r in results if r.task.kind == "array"
        }


def start_execution(
    page: SourcePage, runner: Runner | None, previous: PageExecution | None = None
) -> PageExecution:
    """Submit the page's plan, unless the page has errors or `runner` is None.

    The preview passes the `previous` execution if none of the files that it read has changed.
    """
    if page.diagnostics or runner is None:
        return PageExecution(page, [], _create_future(PageResult([], page.diagnostics, False)))
    plan = create_plan(page)
    if previous and plan and previous.plan == plan:
        return PageExecution(page, previous.plan, previous.future)
    # A diagnostic has a line, which may have moved.
    is_reusable = previous and previous.result.is_complete and not previous.result.diagnostics
    if previous and is_reusable and _extract_code(previous.plan) == _extract_code(plan):
        pairs = zip(previous.result.task_results, plan, strict=True)
        results = [replace(result, task=task) for result, task in pairs]
        return PageExecution(page, plan, _create_future(PageResult(results, [], True)))
    return PageExecution(page, plan, runner.submit_plan(plan, page.path.parent))


def _extract_code(plan: list[Task]) -> list[object]:
    """Return the part of a plan that determines its results, which excludes line numbers."""
    return [(task.kind, task.source, task.tags, task.has_caption) for task in plan]


def _create_future(result: PageResult) -> Future[PageResult]:
    future: Future[PageResult] = Future()
    future.set_result(result)
    return future
