"""The styles, scripts and fonts that pages load."""

import re
import shutil
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from regbook.formats.styles import FONT_STYLESHEET, MATH_STYLESHEET
from regbook.paths import FONT_DIRECTORY
from regbook.publish.priorities import Priority

SOURCE_DIRECTORY = Path(__file__).parent
# In cascade order.
STYLESHEET_NAMES = (
    *("base", "admonitions", "charts", "code", "derivations", "figures", "layout"),
    *("search-and-index", "downloads", "questions"),
)

# Assets that Sphinx and Jupyter Book's extensions add to every page, and the theme replaces.
REPLACED_ASSET = re.compile(
    r"_static/(pygments|mystnb\.|exercise\.|proof\.|togglebutton|copybutton|clipboard|sphinx-thebe"
    r"|doctools|documentation_options|sphinx_highlight|translations|scripts/sphinx-book-theme)"
    r"|(let|var|const) (toggle|THEBE_JS_URL)"
)
SPHINX_DESIGN_ASSET = re.compile(r"_static/(sphinx-design|design-tabs)")
USER_ASSET_PRIORITY = 800  # Sphinx's priority for the book's own files


def write_assets(app: Sphinx) -> None:
    """Concatenate the sources into `regbook.css` and `regbook.js`, and copy the fonts."""
    static_directory = Path(app.outdir) / "_static"
    (static_directory / "fonts").mkdir(parents=True, exist_ok=True)
    for font in [*FONT_DIRECTORY.glob("*.woff2"), *FONT_DIRECTORY.glob("LICENSE*")]:
        shutil.copyfile(font, static_directory / "fonts" / font.name)
    site_paths = (SOURCE_DIRECTORY / f"styles/{name}.css" for name in STYLESHEET_NAMES)
    styles = (path.read_text() for path in (FONT_STYLESHEET, *site_paths, MATH_STYLESHEET))
    scripts = (path.read_text() for path in sorted(SOURCE_DIRECTORY.glob("scripts/*.js")))
    (static_directory / "regbook.css").write_text("\n".join(styles))
    # In strict mode a block scopes its function declarations as well as its variables.
    blocks = "".join(f"{{\n{script}}}\n" for script in scripts)
    (static_directory / "regbook.js").write_text(f'"use strict";\n{blocks}')


def filter_page_assets(
    app: Sphinx,
    pagename: str,
    template: str,
    context: dict[str, Any],
    doctree: nodes.document | None,
) -> None:
    body = context.get("body", "")

    def is_used(asset: Any) -> bool:
        name = str(asset.filename or asset.attributes.get("body", ""))
        if asset.priority >= USER_ASSET_PRIORITY:
            return True
        return (
            'class="sd-' in body
            if SPHINX_DESIGN_ASSET.match(name)
            else not REPLACED_ASSET.match(name)
        )

    for context_key in ("css_files", "script_files"):
        context[context_key] = [asset for asset in context[context_key] if is_used(asset)]


def setup(app: Sphinx) -> None:
    app.add_css_file("regbook.css", priority=USER_ASSET_PRIORITY - 1)
    app.add_js_file("regbook.js", loading_method="defer")
    app.connect("builder-inited", write_assets)
    app.connect("html-page-context", filter_page_assets, Priority.SELECT_ASSETS)
