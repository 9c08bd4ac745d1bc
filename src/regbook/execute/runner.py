"""Runs execution plans and slow checks in parallel, each in a new worker process."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from regbook.errors import Diagnostic
from regbook.execute.exit_status import describe_exit_status
from regbook.execute.results import PageResult, TaskResult
from regbook.execute.worker import Worker, WorkerExitError
from regbook.project.limits import Limits
from regbook.project.tasks import Task

CHECK_TIMEOUT_SECONDS = 600
RUN_PLAN = "regbook.execute.kernel.session:run_plan"


class Runner:
    def __init__(self, book_root: Path, limits: Limits) -> None:
        self._book_root = book_root
        self.limits = limits
        self._threads = ThreadPoolExecutor(os.process_cpu_count())
        self._workers: dict[Worker, list[Task] | None] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def submit_plan(self, plan: list[Task], working_directory: Path) -> Future[PageResult]:
        return self._threads.submit(self._execute_plan, plan, working_directory)

    def submit_check(
        self, on_exit: Diagnostic, function_name: str, *arguments: Any
    ) -> Future[list[Diagnostic]]:
        """Call `module:function` in a worker. If it exits, return `on_exit` with the cause."""

        def run_check() -> list[Diagnostic]:
            with self.open_worker() as worker:
                try:
                    [result] = worker.stream_results(
                        function_name, *arguments, timeout=CHECK_TIMEOUT_SECONDS
                    )
                except WorkerExitError as error:
                    cause = f"exceeded the timeout of {CHECK_TIMEOUT_SECONDS} s"
                    if error.status is not None:
                        cause = describe_exit_status(error.status, self.limits)
                    return [replace(on_exit, message=f"{on_exit.message} {cause}")]
            return list(result)

        return self._threads.submit(run_check)

    @contextmanager
    def open_worker(self, plan: list[Task] | None = None) -> Iterator[Worker]:
        """Start a worker that is killed when the block exits or the runner is closed."""
        worker = Worker()
        try:
            with self._lock:
                if self._is_closed:
                    raise CancelledError
                self._workers[worker] = plan
            yield worker
        finally:
            with self._lock:
                self._workers.pop(worker, None)
            worker.kill()

    def cancel_plan(self, plan: list[Task]) -> None:
        with self._lock:
            for worker, running_plan in self._workers.items():
                if running_plan is plan:
                    worker.kill()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._is_closed = True
            for worker in self._workers:
                worker.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    def _execute_plan(self, plan: list[Task], working_directory: Path) -> PageResult:
        results: list[TaskResult] = []
        diagnostics: list[Diagnostic] = []
        if plan:
            call = (RUN_PLAN, plan, self._book_root, working_directory, self.limits)
            with self.open_worker(plan) as worker:
                try:
                    for result in worker.stream_results(*call, timeout=self.limits.timeout_seconds):
                        results.append(result)
                        diagnostics += result.diagnostics
                except WorkerExitError as error:
                    task = plan[min(len(results), len(plan) - 1)]
                    message = f"this code {describe_exit_status(error.status, self.limits)}"
                    diagnostics.append(task.create_diagnostic("worker-exit", message))
        return PageResult(results, diagnostics, is_complete=len(results) == len(plan))
