"""Connects the build state to Sphinx. Under `jupyter-book build`, also creates and finishes it."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from regbook.project.book import Book
from regbook.publish.build_state import (
    BuildState,
    attach_build_state,
    get_build_state,
    has_build_state,
)
from regbook.publish.diagnostics import DiagnosticHandler
from regbook.publish.priorities import Priority
from regbook.publish.summary import format_summary

logger = logging.getLogger(__name__)


def setup(app: Sphinx) -> None:
    is_stock_build = not has_build_state(app)
    if is_stock_build:
        attach_build_state(app, BuildState(Book(Path(app.srcdir))))
    handler = DiagnosticHandler.attach_to_log(app)
    app.connect("builder-inited", _attach_to_environment, Priority.ATTACH_BUILD_STATE)
    app.connect("env-get-outdated", _pop_unread_docnames)
    if is_stock_build:
        app.connect("builder-inited", _start_stock_build)
        app.connect(
            "build-finished",
            lambda app, error: _finish_stock_build(app, error, handler),
            Priority.FINISH_STOCK_BUILD,
        )


def _attach_to_environment(app: Sphinx) -> None:
    attach_build_state(app.env, get_build_state(app))


def _pop_unread_docnames(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
    """Sphinx's cache of a previous build is never used, since a cached page skips its checks."""
    state = get_build_state(app)
    docnames, state.unread_docnames = state.unread_docnames, set()
    return sorted(docnames)


def _start_stock_build(app: Sphinx) -> None:
    state = get_build_state(app)
    state.start_pages(state.book.pages)


def _finish_stock_build(app: Sphinx, error: Exception | None, handler: DiagnosticHandler) -> None:
    with get_build_state(app) as state:
        if error:
            return
        verdict = state.finish_checks()
    logger.info("")  # ends Sphinx's progress line
    for diagnostic in sorted([*verdict.errors, *verdict.warnings]):
        if diagnostic not in handler.logged_diagnostics:
            location = f"{diagnostic.path}:{diagnostic.line}"
            logger.warning("%s", diagnostic.message, location=location)
    if verdict.errors:
        app.statuscode = 1
    else:
        logger.info("%s", format_summary(state.counts, verdict.unchecked))
