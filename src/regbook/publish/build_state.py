"""Everything that one build knows. No other state outlives a function call."""

from collections import Counter
from collections.abc import Collection, Iterable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self, override

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from regbook.errors import Diagnostic
from regbook.execute.chart_renderer import ChartRenderer
from regbook.execute.page_execution import PageExecution, start_execution
from regbook.execute.runner import Runner
from regbook.expected.verification import OutputVerifier, find_orphan_expected_files
from regbook.project.book import Book
from regbook.project.pages import read_page
from regbook.project.plan import find_skipped_cells
from regbook.project.policy import Verdict
from regbook.publish.summary import count_checked_results


class BuildState:
    def __init__(
        self,
        book: Book,
        formats: Collection[str] = ("html",),
        selected_docnames: Collection[str] | None = None,
    ) -> None:
        """Given `selected_docnames`, the other pages are read for their labels but not checked."""
        self.book = book
        self.formats = formats
        self.selected_docnames = selected_docnames
        self.runner = Runner(book.root, book.config.limits)
        self.chart_renderer = ChartRenderer(self.runner)
        self.pages: dict[str, PageExecution] = {}
        self.unread_docnames: set[str] = set()  # started, and not yet read by Sphinx
        self.cell_index = -1  # of the cell that Sphinx is reading
        self.counts: Counter[str] = Counter()  # of what has been checked, by singular noun
        self._verifier = OutputVerifier(book)
        self._diagnostics: list[Diagnostic] = []
        self._pending_checks: list[Future[list[Diagnostic]]] = []
        self._stores: dict[type, Any] = {}

    def get_store[T](self, store_type: type[T]) -> T:
        """Return this build's instance of a class in which one module keeps its data."""
        if store_type not in self._stores:
            self._stores[store_type] = store_type()
        store: T = self._stores[store_type]
        return store

    def is_selected(self, docname: str) -> bool:
        return self.selected_docnames is None or docname in self.selected_docnames

    def start_pages(self, docnames: Iterable[str]) -> None:
        """Parse the pages and submit their plans, in the order in which Sphinx reads them."""
        self._pending_checks.clear()
        for docname in sorted(docnames, key=lambda name: (not self.is_selected(name), name)):
            page = read_page(self.book, self.book.pages[docname])
            runner = self.runner if self.is_selected(docname) else None
            self.pages[docname] = start_execution(page, runner, self.pages.get(docname))
            self.unread_docnames.add(docname)

    def submit_check(self, on_exit: Diagnostic, function_name: str, *arguments: Any) -> None:
        """Run a slow check in a worker, as `Runner.submit_check` describes."""
        self._pending_checks.append(self.runner.submit_check(on_exit, function_name, *arguments))

    def add_diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None:
        self._diagnostics += diagnostics

    def pop_diagnostics(self) -> list[Diagnostic]:
        """Return what has been reported since the last call."""
        diagnostics, self._diagnostics = self._diagnostics, []
        return diagnostics

    def verify_pages(self) -> list[Diagnostic]:
        """Wait for the selected pages, and compare their outputs with the expected ones."""
        executions = self._get_selected_executions()
        diagnostics = [*execution.result.diagnostics for execution in executions]
        diagnostics += [*find_skipped_cells(execution.page) for execution in executions]
        diagnostics += self._verifier.compare_outputs(executions)
        if self.selected_docnames is None:
            diagnostics += [*self._find_unlisted_pages(), *find_orphan_expected_files(self.book)]
        return diagnostics

    def wait_for_checks(self) -> list[Diagnostic]:
        return [*future.result() for future in self._pending_checks]

    def finish_checks(self) -> Verdict:
        """Classify every diagnostic of the build, once Sphinx has finished."""
        diagnostics = [*self.verify_pages(), *self.wait_for_checks(), *self.pop_diagnostics()]
        self.counts += count_checked_results(self._get_selected_executions())
        ignored_paths = self._get_sources(is_selected=False) - self._get_sources(is_selected=True)
        selected = [d for d in diagnostics if d.path not in ignored_paths]
        return self.book.config.policy.classify_diagnostics(selected)

    def close(self) -> None:
        self.runner.close()
        self.chart_renderer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    @override
    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        return type(None), ()  # Sphinx pickles the environment, which refers to this object

    def _get_selected_executions(self) -> list[PageExecution]:
        return [execution for name, execution in self.pages.items() if self.is_selected(name)]

    def _get_sources(self, *, is_selected: bool) -> set[Path]:
        pages = [e.page for name, e in self.pages.items() if self.is_selected(name) == is_selected]
        return {*(page.path, *page.included_files) for page in pages}

    def _find_unlisted_pages(self) -> list[Diagnostic]:
        message = "this page is not in _toc.yml; list it there, or in `exclude_patterns`"
        paths = {*self.book.find_unlisted_pages()} - self._get_sources(is_selected=True)
        return [Diagnostic(path, 1, message, "unlisted-page") for path in paths]


def attach_build_state(owner: Sphinx | BuildEnvironment, state: BuildState) -> None:
    vars(owner)["regbook_state"] = state


def has_build_state(app: Sphinx) -> bool:
    return "regbook_state" in vars(app)


def get_build_state(owner: Sphinx | BuildEnvironment) -> BuildState:
    state: BuildState = vars(owner)["regbook_state"]
    return state
