"""Gives the builder process the work that a browser needs soonest."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from regbook.commands.serve.state import PreviewState, SiteStatus
from regbook.errors import BookError, Diagnostic
from regbook.execute.worker import RemoteObject, Worker
lazy from regbook.commands.serve.builder import PreviewBuilder

BUILDER_TIMEOUT_SECONDS = 24 * 3600  # cells have their own timeout
IDLE_DELAY_SECONDS = 0.3  # leaves the CPU to the browser before unrequested pages are written


class BuildScheduler:
    """Drives one builder process, until a change requires a new one."""

    def __init__(self, root: Path, output_directory: Path, state: PreviewState) -> None:
        self._root, self._output_directory, self._state = root, output_directory, state
        self._worker = Worker(is_preloaded=False)
        self._builder = cast("PreviewBuilder", RemoteObject(self._worker, BUILDER_TIMEOUT_SECONDS))
        self._is_consistency_checked = False

    def run_until_restart(self) -> None:
        state = self._state
        try:
            print("Running every page...")
            self._start_builder()
            changed_paths: set[Path] = set()
            while not (changed_paths and self._builder.requires_restart(changed_paths)):
                self._read_changes(changed_paths)
                while not state.changed_paths:
                    self._run_next_task()
                changed_paths = state.pop_changed_paths()
        except Exception as error:
            message = f"the preview stopped: {error!r}"
            crash = Diagnostic(self._root / "_config.yml", 1, message, "preview")
            diagnostics = error.diagnostics if isinstance(error, BookError) else [crash]
            status = replace(state.status, directory=None, revision=state.status.revision + 1)
            self._publish_status(status, diagnostics)
            with state.condition:
                state.condition.wait_for(lambda: state.changed_paths)
        finally:
            self._worker.kill()

    def _start_builder(self) -> None:
        # The fork server starts first, so that its imports overlap with Sphinx's.
        for name, *arguments in (
            ("regbook.execute.worker:start_fork_server",),
            ("regbook.commands.serve.builder:PreviewBuilder", self._root, self._output_directory),
        ):
            [_] = self._worker.stream_results(
                str(name), *arguments, timeout=BUILDER_TIMEOUT_SECONDS
            )

    def _read_changes(self, changed_paths: set[Path]) -> None:
        status = self._state.status
        if docnames := self._builder.read_changes(changed_paths):
            self._is_consistency_checked = False
            self._builder.write_page(docnames[0])
            print(f"Updated {docnames[0]}" if changed_paths else "Ready")
            status = SiteStatus(
                directory=self._output_directory / "html",
                home_url=status.home_url if changed_paths else f"/{docnames[0]}.html",
                docnames=frozenset(docnames),
                unwritten_docnames=tuple(docnames[1:]),
                revision=status.revision + 1,
            )
        self._publish_status(status, self._builder.get_diagnostics())

    def _run_next_task(self) -> None:
        state, status = self._state, self._state.status
        with state.condition:
            if status.is_finished:
                state.condition.wait_for(lambda: state.changed_paths)
            elif not self._is_consistency_checked:
                state.condition.wait_for(
                    lambda: state.changed_paths or state.requested_docnames, IDLE_DELAY_SECONDS
                )
            if state.changed_paths:
                return
            requested = [n for n in state.requested_docnames if n in status.unwritten_docnames]
        if not requested and not self._is_consistency_checked:
            self._builder.check_consistency()
            self._is_consistency_checked = True
        elif queue := requested or status.unwritten_docnames:
            self._builder.write_page(queue[0])
            unwritten = tuple(name for name in status.unwritten_docnames if name != queue[0])
            status = replace(status, unwritten_docnames=unwritten)
        else:
            self._builder.finish_site()
            status = replace(status, is_finished=True)
        self._publish_status(status, self._builder.get_diagnostics())

    def _publish_status(self, status: SiteStatus, diagnostics: list[Diagnostic]) -> None:
        """Pass the status to the web server, and print the diagnostics that are new."""
        previous = self._state.status.diagnostics
        for diagnostic in diagnostics:
            if diagnostic not in previous:
                print(diagnostic)
        if previous and not diagnostics:
            print("No errors")
        self._state.set_status(replace(status, diagnostics=tuple(diagnostics)))
