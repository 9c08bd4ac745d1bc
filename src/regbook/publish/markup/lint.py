"""Reports malformed markup that MyST would silently print or drop."""

import re
from collections.abc import Iterator
from typing import override

from docutils.parsers.rst import directives
from markdown_it.tree import SyntaxTreeNode

from regbook.publish.diagnostics import report_diagnostic
from regbook.publish.internals import NotebookRenderer

# An escaped character, a role or code span, or a formula.
WELL_FORMED = r"\\.|(?:\{[\w:+-]+\})?(?<!`)(`+)(?!`)(?s:.+?)(?<!`)\1(?!`)|\$\$?[^$]+\$\$?"
LINT_RULES = {
    r"^:+\{[\w:-]+\}(?!`)|^::$": "a directive opens and closes with three colons or more",
    r"\{[a-z][\w:-]*\} ?`": "write a role as {name}`text`, with no space and both backticks",
    r"\$\$": "this formula has no closing $$, or contains a blank line",
    r"\A\(\w+(?:-\w+)+\)\Z": "a label ends in an equals sign: (name)=",
    r"^:[a-z][\w-]*:(?: |$)": "an option goes directly under the first line of its directive",
    r"^##+\w": "a heading needs a space after its #",
}
LINT_PATTERN = re.compile("|".join([WELL_FORMED, *(f"({p})" for p in LINT_RULES)]), re.MULTILINE)
# HTML parses everything after these tags as raw text, so GitHub's Markdown escapes them too.
RAW_TEXT_TAG = re.compile(r"(?i)</?(script|style|textarea|title|xmp|noembed|noframes|plaintext)\b")


def _find_malformed_markup(text: str) -> Iterator[tuple[int, str]]:
    """Yield the line offset and message of each match."""
    for match in LINT_PATTERN.finditer(text):
        for markup, advice in zip(match.groups()[1:], LINT_RULES.values(), strict=True):
            if markup:
                yield text.count("\n", 0, match.start()), f"{markup} would be printed: {advice}"


class LintingRenderer(NotebookRenderer):
    @override
    def render_inline(self, token: SyntaxTreeNode) -> None:
        for line_offset, message in _find_malformed_markup(token.content):
            self._report_error(token, message, line_offset)
        super().render_inline(token)

    @override
    def render_colon_fence(self, token: SyntaxTreeNode) -> None:
        names = re.sub(r"[{}]", " ", token.info).split()
        if names and not re.match(r" *\{\S+\}(\s|$)", token.info):
            directive, _ = directives.directive(names[0], self.language_module_rst, self.document)
            if directive or "{" in token.info:
                self._report_error(token, f"write this directive's name in braces: {{{names[0]}}}")
        super().render_colon_fence(token)

    @override
    def render_html_inline(self, token: SyntaxTreeNode) -> None:
        if RAW_TEXT_TAG.match(token.content):
            self.render_text(token)
        else:
            super().render_html_inline(token)

    @override
    def render_html_block(self, token: SyntaxTreeNode) -> None:
        if token.content.lstrip().lower().startswith("<script"):
            message = r"write \<script> to show it, or put it in {raw} html to run it"
            self._report_error(token, message)
        super().render_html_block(token)

    def _report_error(self, token: SyntaxTreeNode, message: str, line_offset: int = 0) -> None:
        line = (token.map[0] if token.map else self.document.current_line or 1) + line_offset
        report_diagnostic(
            self.sphinx_env, "malformed-markup", message, (self.document["source"], line)
        )
