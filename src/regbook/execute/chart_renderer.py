"""Renders charts as SVG in one dedicated worker process."""

import json
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from regbook.execute.exit_status import describe_exit_status
from regbook.execute.results import ChartError
from regbook.execute.runner import Runner
from regbook.execute.worker import Worker, WorkerExitError
from regbook.paths import CHART_THEME

BUNDLE_TIMEOUT_SECONDS = 300  # not `execute.timeout`, which limits the book's own code


class ChartRenderer:
    """vl-convert is slow to start and does not survive a fork, so its worker is reused."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._thread = ThreadPoolExecutor(1)
        self._exit_stack = ExitStack()
        self._worker: Worker | None = None
        self._svg_by_spec: dict[str, Future[str]] = {}

    def submit_chart(self, spec_json: str) -> Future[str]:
        if spec_json not in self._svg_by_spec:
            timeout = self._runner.limits.timeout_seconds
            future = self._thread.submit(
                self._call_worker, "chart_checks:render_checked_svg", timeout, spec_json
            )
            self._svg_by_spec[spec_json] = future
        return self._svg_by_spec[spec_json]

    def create_bundle(self) -> str:
        """Return the JavaScript of the Vega and Vega-Lite versions that render the SVGs."""
        future = self._thread.submit(
            self._call_worker, "vega:create_bundle", BUNDLE_TIMEOUT_SECONDS
        )
        return future.result()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        self._exit_stack.close()

    def _call_worker(self, function_name: str, timeout: float, *arguments: str) -> str:
        self._worker = self._worker or self._exit_stack.enter_context(self._runner.open_worker())
        name, limits = f"regbook.execute.kernel.{function_name}", self._runner.limits
        try:
            [result] = self._worker.stream_results(name, *arguments, timeout=timeout)
        except WorkerExitError as error:
            self._worker = None
            raise ChartError(f"the renderer {describe_exit_status(error.status, limits)}") from None
        return str(result)


def apply_theme(spec: dict[str, Any]) -> dict[str, Any]:
    """Return the spec with the book's theme under its own `config`."""
    config = json.loads(CHART_THEME.read_bytes())
    for name, override in spec.get("config", {}).items():
        is_mergeable = isinstance(override, dict) and isinstance(config.get(name), dict)
        config[name] = config[name] | override if is_mergeable else override
    return spec | {"config": config}
