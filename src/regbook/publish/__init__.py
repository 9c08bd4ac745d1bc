"""The Sphinx extension that checks a book and publishes it."""

lazy from sphinx.application import Sphinx
lazy from sphinx.util.typing import ExtensionMetadata

THIRD_PARTY_EXTENSIONS = ("myst_nb", "sphinx_design", "sphinx_exercise", "sphinx_proof")
MARKUP_MODULES = (
    "cells",
    "charts",
    "claims",
    "comments",
    "conditional",
    "datasets",
    "derivations",
    "docstrings",
    "eval_role",
    "given",
    "glossary",
    "images",
    "math",
    "proofs",
    "questions",
    "references",
    "solutions",
)
EXTENSIONS = (
    "regbook.publish.lifecycle",
    *THIRD_PARTY_EXTENSIONS,
    "regbook.publish.sphinx_config",
    "regbook.publish.doctree_cache",
    *(f"regbook.publish.markup.{name}" for name in MARKUP_MODULES),
    "regbook.formats.html",
    "regbook.formats.html.derivations",
    "regbook.formats.notebook.downloads",
    "regbook.formats.print",
)


def setup(app: Sphinx) -> ExtensionMetadata:
    for name in EXTENSIONS:
        app.setup_extension(name)
    # Pages already execute in parallel, in their own processes.
    return {"parallel_read_safe": False, "parallel_write_safe": False}
