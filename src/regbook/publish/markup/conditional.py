"""Content for some formats only: `{only}`, `{screen}` and `{margin}`."""

import re
from typing import override

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective, SphinxRole
from sphinx.util.tags import Tags

from regbook.publish.diagnostics import report_diagnostic

TAGS_BY_FORMAT = {"html": ["html"], "pdf": ["latex", "pdf", "print"], "epub": ["epub", "print"]}
CONDITION_TOKENS = {"and", "or", "not"} | {*tags for tags in TAGS_BY_FORMAT.values()}


class OnlyDirective(SphinxDirective):
    """Sphinx's `only`, for a build that writes every format from one doctree."""

    required_arguments = 1
    final_argument_whitespace = True
    has_content = True

    @override
    def run(self) -> list[nodes.Node]:
        [condition] = self.arguments
        if (formats := _select_formats(condition)) is None:
            message = (
                f"`only` takes html, latex, epub or print, with or, and, not; got `{condition}`"
            )
            report_diagnostic(self.env, "only-condition", message, self.get_source_info())
            return []
        classes = [f"not-{name}" for name in ("pdf", "epub") if name not in formats]
        if formats == ["html"]:
            classes = ["screen-only"]
        elif "html" not in formats:
            classes.append("print-only")
        return [nodes.container("", *self.parse_content_to_nodes(), classes=classes, is_div=True)]


def _select_formats(condition: str) -> list[str] | None:
    """Return the formats that satisfy `condition`, or None if it is invalid."""
    if not {*re.findall(r"\w+", condition)} <= CONDITION_TOKENS:
        return None
    try:
        return [
            name for name, tags in TAGS_BY_FORMAT.items() if Tags(tags).eval_condition(condition)
        ]
    except Exception:  # Sphinx passes on Jinja's errors
        return None


class ScreenRole(SphinxRole):
    @override
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        node = nodes.inline(self.rawtext, self.text, classes=["screen-only"])
        self.set_source_info(node)
        return [node], []


class MarginDirective(SphinxDirective):
    """Jupyter Book's marginal note, which its own theme would define."""

    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True

    @override
    def run(self) -> list[nodes.Node]:
        note = nodes.sidebar(classes=["margin"])
        note += [nodes.title("", "", *self.parse_inline(title)[0]) for title in self.arguments]
        note += self.parse_content_to_nodes()
        return [note]


def setup(app: Sphinx) -> None:
    app.add_directive("only", OnlyDirective, override=True)
    app.add_directive("margin", MarginDirective, override=True)
    app.add_role("screen", ScreenRole())
