"""Creates the Sphinx application as Jupyter Book would, with a build state attached."""

import copy
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pybtex.exceptions import PybtexError
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.docutils import docutils_namespace, patch_docutils

from regbook.errors import BookError, Diagnostic
from regbook.publish.build_state import BuildState, attach_build_state
lazy from regbook.publish.internals import get_current_docname

# These are slow to load, and regbook's theme and PDF do not use them.
UNUSED_EXTENSIONS = (
    *("sphinx_book_theme", "sphinx_comments", "sphinx_jupyterbook_latex", "sphinx_thebe"),
)
GC_THRESHOLD = 100_000  # Sphinx allocates millions of nodes, and frees few of them


class BookApplication(Sphinx):
    def __init__(self, state: BuildState, output_directory: Path) -> None:
        attach_build_state(self, state)  # the constructor sets up the extensions, which need it
        super().__init__(
            srcdir=state.book.root,
            confdir=None,
            outdir=output_directory / "html",
            doctreedir=output_directory / "doctrees",
            buildername="html",
            confoverrides=_select_extensions(state.book.config.sphinx),
            status=None,
            warning=None,
            freshenv=True,
        )


@contextmanager
def open_sphinx_app(state: BuildState, output_directory: Path) -> Iterator[Sphinx]:
    """Yield an application that writes the site to `output_directory / "html"`."""
    with _configure_interpreter(state), patch_docutils(None), docutils_namespace():
        try:
            app = BookApplication(state, output_directory)
        except (SphinxError, ValueError, TypeError) as error:
            raise _convert_error(error, state.book.config.path, state) from error
        try:
            yield app
        except SphinxError as error:
            path = state.book.pages.get(get_current_docname(app.env), state.book.config.path)
            raise _convert_error(error, path, state) from error


@contextmanager
def _configure_interpreter(state: BuildState) -> Iterator[None]:
    threshold, search_path = gc.get_threshold(), sys.path.copy()
    gc.set_threshold(GC_THRESHOLD)
    sys.path += map(str, state.book.config.extension_directories)
    try:
        yield
    finally:
        gc.set_threshold(*threshold)
        sys.path[:] = search_path


def _convert_error(error: Exception, path: Path, state: BuildState) -> BaseException:
    if isinstance(cause := error.__cause__, BookError | OSError):
        return cause
    if isinstance(cause, PybtexError) and cause.filename:
        line = getattr(cause, "lineno", 1)
        return BookError([Diagnostic(Path(cause.filename), line, str(cause), "bibliography")])
    return BookError([*state.pop_diagnostics(), Diagnostic(path, 1, str(error), "sphinx")])


def _select_extensions(sphinx_config: dict[str, Any]) -> dict[str, Any]:
    config = copy.deepcopy(sphinx_config)
    config.pop("comments_config", None)
    extensions = [name for name in config["extensions"] if name not in UNUSED_EXTENSIONS]
    return config | {"extensions": [*extensions, "regbook.publish"]}
