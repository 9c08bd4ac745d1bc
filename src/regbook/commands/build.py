"""`regbook build` and `regbook check`."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from sphinx.application import Sphinx

from regbook.commands.progress import Progress, show_progress
from regbook.commands.sphinx_app import open_sphinx_app
from regbook.commands.staging import stage_outputs
from regbook.errors import BookError
from regbook.project.book import Book
from regbook.project.policy import Verdict, label_warning
from regbook.publish.build_state import BuildState, get_build_state
from regbook.publish.summary import format_summary
lazy from regbook.formats.print import assemble_manuscript, write_epub, write_pdf

OUTPUT_NAMES = {"html": "html", "pdf": "regbook.pdf", "epub": "regbook.epub"}


def build_book(book: Book, formats: Sequence[str]) -> str:
    names = [name for output_format, name in OUTPUT_NAMES.items() if output_format in formats]
    with stage_outputs(book.root / "_build", names) as output_directory:
        summary = _run_build(BuildState(book, formats), output_directory)
    return f"Wrote {', '.join(f'_build/{name}' for name in names)}.\n{summary}"


def check_book(book: Book, docnames: Sequence[str] | None, lists_unchecked: bool) -> str:
    with tempfile.TemporaryDirectory(prefix="regbook-") as output_directory:
        state = BuildState(book, selected_docnames=docnames)
        return _run_build(state, Path(output_directory), lists_unchecked)


def _run_build(state: BuildState, output_directory: Path, lists_unchecked: bool = False) -> str:
    book, docnames = state.book, state.selected_docnames or ()
    print_formats = [name for name in ("pdf", "epub") if name in state.formats]
    with state, show_progress(2 * len(docnames or book.pages) + len(print_formats)) as progress:
        state.start_pages(book.pages)
        with open_sphinx_app(state, output_directory) as app:
            _connect_progress(app, progress)
            app.build(filenames=[str(book.pages[docname]) for docname in docnames])
            verdict = state.finish_checks()
            if print_formats and not verdict.errors:
                _write_print_formats(app, output_directory, print_formats, progress)
                print_verdict = book.config.policy.classify_diagnostics(state.pop_diagnostics())
                verdict.errors += print_verdict.errors
                verdict.warnings += print_verdict.warnings
    if verdict.errors:
        raise BookError(verdict.errors)
    return "\n".join(
        [*_format_notes(verdict, lists_unchecked), format_summary(state.counts, verdict.unchecked)]
    )


def _format_notes(verdict: Verdict, lists_unchecked: bool) -> list[str]:
    unchecked = {*verdict.unchecked} - {*verdict.warnings} if lists_unchecked else ()
    return [str(note) for note in sorted([*map(label_warning, verdict.warnings), *unchecked])]


def _write_print_formats(
    app: Sphinx, output_directory: Path, formats: Sequence[str], progress: Progress
) -> None:
    manuscript = assemble_manuscript(app)
    for output_format in formats:
        progress(f"Writing the {output_format.upper()}", True)
        path = output_directory / OUTPUT_NAMES[output_format]
        {"pdf": write_pdf, "epub": write_epub}[output_format](manuscript, path)
        shutil.copy(path, output_directory / "html")


def _connect_progress(app: Sphinx, progress: Progress) -> None:
    def report_reading(app: Sphinx, docname: str, source: list[str]) -> None:
        if get_build_state(app).is_selected(docname):
            progress(f"Checking {docname}", True)

    app.connect("source-read", report_reading)
    app.connect("doctree-resolved", lambda _, __, docname: progress(f"Writing {docname}", False))
