"""Records diagnostics in the build state: regbook's directly, and Sphinx's from its log."""

import logging
import re
from pathlib import Path
from typing import Self, cast, override

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.logging import NAMESPACE, WarningStreamHandler, is_suppressed_warning

from regbook.errors import Diagnostic
from regbook.publish.build_state import get_build_state

type Location = nodes.Node | tuple[Path | str | None, int | None]  # or a path and a line

ADVICE_BY_MESSAGE = {
    "Pygments lexer name": "if it is a directive, put its name in braces",
    "role name: cite": "list a .bib file under `bibtex_bibfiles` in _config.yml",
    "could not find bibtex key": "it must be in a .bib file, and a page needs a {bibliography}",
}
CATEGORY_SUFFIX = re.compile(r" \[(myst|mystnb|etoc)\.\w+\]$")


def find_source_line(node: nodes.Node) -> tuple[str | None, int]:
    """Unlike docutils' `get_source_line`, continue past a node that has a source but no line."""
    while not (node.source and node.line) and node.parent is not None:
        node = node.parent
    return node.source or cast(nodes.Element, node).get("source"), node.line or 1


def report_diagnostic(env: BuildEnvironment, rule: str, message: str, location: Location) -> None:
    source, line = find_source_line(location) if isinstance(location, nodes.Node) else location
    state = get_build_state(env)
    state.add_diagnostics(
        [Diagnostic(Path(source or state.book.config.path), line or 1, message, rule)]
    )


class DiagnosticHandler(WarningStreamHandler):
    """Converts the warnings of Sphinx, docutils and other extensions.

    Sphinx buffers the warnings of a build phase only for handlers of this base class.
    """

    def __init__(self, app: Sphinx) -> None:
        super().__init__()
        self.setLevel(logging.WARNING)
        self._app, self._state = app, get_build_state(app)
        self.logged_diagnostics: set[Diagnostic] = set()

    @classmethod
    def attach_to_log(cls, app: Sphinx) -> Self:
        """The handler runs after Sphinx's own, which turns each location into `path:line`."""
        handler = cls(app)
        logging.getLogger(NAMESPACE).addHandler(handler)
        return handler

    @override
    def emit(self, record: logging.LogRecord) -> None:
        category = [getattr(record, name, None) or "" for name in ("type", "subtype")]
        if is_suppressed_warning(category[0], category[1], self._app.config.suppress_warnings):
            return
        # Sphinx's override of `getMessage` would prepend the location.
        message = CATEGORY_SUFFIX.sub("", logging.LogRecord.getMessage(record).strip())
        message += "".join(
            f"; {advice}" for key, advice in ADVICE_BY_MESSAGE.items() if key in message
        )
        path, line = self._parse_location(str(getattr(record, "location", None) or ""))
        diagnostic = Diagnostic(path, line, message, ".".join(filter(None, category)) or "sphinx")
        self.logged_diagnostics.add(diagnostic)
        self._state.add_diagnostics([diagnostic])

    def _parse_location(self, location: str) -> tuple[Path, int]:
        book = self._state.book
        source, colon, line = location.rpartition(":")
        if not (colon and (line.isdecimal() or line in ("", "None"))):
            source, line = location, ""
        path = book.pages.get(source) or book.root / (source or book.config.path)
        # Sphinx appends a suffix to a path that it mistakes for a docname.
        if not path.exists() and path.with_suffix("").is_file():
            path = path.with_suffix("")
        return path, max(int(line) if line.isdecimal() else 1, 1)
