"""The site: a small Sphinx theme named `regbook`, with its search and its downloads."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from regbook.formats.html import assets, page_context, search
from regbook.publish.priorities import Priority

THEME = "regbook"


def configure_theme(app: Sphinx, config: Config) -> None:
    """Set up the theme's modules, unless `html_theme` names another theme."""
    if config.html_theme != THEME:
        return
    # Jupyter Book passes its settings as options of its own theme, whose hooks would apply them.
    config.html_context = config.html_context | {"book_options": config.html_theme_options}
    config.html_theme_options = {}
    config.html_copy_source = False
    config.html_secnumber_suffix = " "
    for module in (assets, page_context, search):
        module.setup(app)


def setup(app: Sphinx) -> None:
    app.add_html_theme(THEME, str(Path(__file__).parent / "theme"))
    app.connect("config-inited", configure_theme, Priority.ADOPT_THEME)
