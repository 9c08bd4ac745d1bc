"""The builder process of the preview: a Sphinx application that writes one page at a time."""

from concurrent.futures import wait
from contextlib import ExitStack
from pathlib import Path

from regbook.commands.sphinx_app import open_sphinx_app
from regbook.errors import Diagnostic
from regbook.execute.page_execution import PageExecution
from regbook.paths import PACKAGE_DIRECTORY
from regbook.project.book import Book
from regbook.project.policy import is_error, label_warning
from regbook.publish.build_state import BuildState
from regbook.publish.internals import IncrementalBuild


class PreviewBuilder:
    def __init__(self, root: Path, output_directory: Path) -> None:
        self.book = Book(root)
        self.exit_stack = ExitStack()
        self.state = self.exit_stack.enter_context(BuildState(self.book))
        self.app = self.exit_stack.enter_context(open_sphinx_app(self.state, output_directory))
        self._build = IncrementalBuild(self.app)
        self._setup_diagnostics = self.state.pop_diagnostics()
        self._read_diagnostics: list[Diagnostic] = []
        self._execution_diagnostics: list[Diagnostic] = []
        self._write_diagnostics: dict[str, list[Diagnostic]] = {}
        self._unchecked_docnames: set[str] = set()

    def get_diagnostics(self) -> list[Diagnostic]:
        phases = (self._setup_diagnostics, self._read_diagnostics, self._execution_diagnostics)
        diagnostics = [*phase for phase in (*phases, *self._write_diagnostics.values())]
        verdict = self.book.config.policy.classify_diagnostics(diagnostics)
        return [*verdict.errors, *map(label_warning, verdict.warnings)]

    def requires_restart(self, changed_paths: set[Path]) -> bool:
        """Return whether a page was removed, or a file that is read only at start-up changed."""
        config, book_config = self.app.config, self.book.config
        paths = [PACKAGE_DIRECTORY, book_config.path, self.book.toc_file, book_config.notation_file]
        paths += [*book_config.bibliography_files, *config.html_static_path]
        paths += [config.html_logo, config.html_favicon]
        modules = [extension.module.__file__ for extension in self.app.extensions.values()]
        start_up_paths = {self.book.root / path for path in [*paths, *modules] if path}
        has_all_pages = all(page.exists() for page in self.book.pages.values())
        return not has_all_pages or any(start_up_paths & {p, *p.parents} for p in changed_paths)

    def read_changes(self, changed_paths: set[Path]) -> list[str]:
        """Read the affected pages again. Return the docnames to write, the edited ones first."""
        is_first_build = not self.state.pages
        results = [*execution.result.task_results for execution in self.state.pages.values()]
        changed_paths = changed_paths - {*map(Path, result.files_written) for result in results}
        if not changed_paths and not is_first_build:
            return []
        affected = {*self.book.pages} if is_first_build else self._invalidate_pages(changed_paths)
        docnames = self._unchecked_docnames = affected | self._unchecked_docnames
        self.state.start_pages(docnames)
        for docname in docnames:
            self._wait_for_page(docname)
        self._build.read_pages()
        # Errors make their pages be read again; other diagnostics last until the page is.
        pages = [self.state.pages[docname].page for docname in docnames]
        paths_read = {*(page.path, *page.included_files) for page in pages}
        retained = [d for d in self._read_diagnostics if not (is_error(d) or d.path in paths_read)]
        self._read_diagnostics = [*retained, *self.state.pop_diagnostics()]
        self._execution_diagnostics = self.state.verify_pages()
        # Any page may quote another's numbers or titles, so all are written again when idle.
        return sorted(self.book.pages, key=lambda docname: docname not in docnames)

    def check_consistency(self) -> None:
        """Wait for the slow checks, such as the derivations."""
        self._build.check_consistency()
        self._read_diagnostics += [*self.state.wait_for_checks(), *self.state.pop_diagnostics()]
        self._unchecked_docnames = set()

    def write_page(self, docname: str) -> None:
        self._build.write_page(docname)
        self._write_diagnostics[docname] = self.state.pop_diagnostics()

    def finish_site(self) -> None:
        """Write the index, the search index and the downloads."""
        self._build.finish_site()
        self._write_diagnostics[""] = self.state.pop_diagnostics()

    def _invalidate_pages(self, changed_paths: set[Path]) -> set[str]:
        """Discard the executions that the changes outdate. Return the docnames to read again."""
        pages = self.state.pages
        sources = {name: {e.page.path, *e.page.included_files} for name, e in pages.items()}
        files_read = {name: _get_files_read(execution) for name, execution in pages.items()}
        inputs = {p for p in changed_paths if not p.is_relative_to(self.book.expected_directory)}
        data_files = {path for path in inputs if path.suffix not in (".md", ".ipynb")}
        # A file that no page is known to have opened may have been globbed, or read from C.
        known_files = {*paths for paths in (*files_read.values(), *sources.values())}
        has_unknown_file = bool(data_files - known_files)
        invalid_paths = {d.path for d in self._read_diagnostics if is_error(d)}
        docnames = set()
        for name, execution in list(pages.items()):
            is_named = any(p.name in task.source for p in data_files for task in execution.plan)
            is_affected = has_unknown_file or is_named or inputs & files_read[name]
            if is_affected or (data_files and not execution.has_succeeded):
                del pages[name]
            is_edited = sources[name] & (inputs | invalid_paths)
            if name not in pages or not execution.has_succeeded or is_edited:
                docnames.add(name)
        # When two pages define one label, Sphinx keeps one definition and forgets the other.
        has_duplicate_labels = any("duplicate" in d.message.lower() for d in self._read_diagnostics)
        return {*self.book.pages} if has_duplicate_labels else docnames

    def _wait_for_page(self, docname: str) -> None:
        """Wait for `docname` to finish executing; restart it if its mtime changes."""
        mtime = _get_mtime(self.book.pages[docname])
        while not wait([self.state.pages[docname].future], timeout=0.1).done:
            if (latest_mtime := _get_mtime(self.book.pages[docname])) not in (mtime, None):
                self.state.runner.cancel_plan(self.state.pages.pop(docname).plan)
                self.state.start_pages([docname])
                mtime = latest_mtime


def _get_files_read(execution: PageExecution) -> set[Path]:
    return {*map(Path, result.files_read) for result in execution.result.task_results}


def _get_mtime(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
