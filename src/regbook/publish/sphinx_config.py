"""The Sphinx settings that the checks depend on, under either build command."""

import glob

from sphinx.application import Sphinx
from sphinx.config import Config

from regbook.execute.results import CHART_MIME_TYPE
from regbook.publish.build_state import get_build_state
from regbook.publish.priorities import Priority


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _apply_book_config, Priority.APPLY_BOOK_CONFIG)
    app.connect("builder-inited", _set_credits, Priority.SET_CREDITS)


def _apply_book_config(app: Sphinx, config: Config) -> None:
    book = get_build_state(app).book
    # Sphinx would otherwise walk every directory, including a virtual environment.
    paths = [page.relative_to(book.root) for page in book.pages.values()]
    config.include_patterns = [glob.escape(path.as_posix()) for path in paths]
    used = {path.parts[0] for path in paths} | {*config.html_static_path, *config.templates_path}
    unused = {entry.name for entry in book.root.iterdir() if entry.is_dir()} - used
    config.exclude_patterns = [*config.exclude_patterns, *map(glob.escape, sorted(unused))]
    config.external_toc_exclude_missing = False

    if config.html_theme == "sphinx_book_theme":
        config.html_theme = "regbook"
    config.html_title = config.project = str(config.html_title)
    config.html_copy_source = False  # a source holds comments and removed cells
    config.math_numfig = config.numfig = True
    config.numfig_format = {"figure": "Figure %s"} | config.numfig_format
    config.nb_render_text_lexer = config.nb_render_error_lexer = "none"
    config.nb_merge_streams = False  # MyST-NB would join streams across a table or a chart
    chart_priority = ("*", CHART_MIME_TYPE, 1)
    config.nb_mime_priority_overrides = [*config.nb_mime_priority_overrides, chart_priority]


def _set_credits(app: Sphinx) -> None:
    """Jupyter Book's defaults would credit its own community, in 2023."""
    config = get_build_state(app).book.config
    app.config.author, app.config.copyright = config.author, config.copyright
