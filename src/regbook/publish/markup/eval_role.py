"""`{eval}`, which puts a computed value into a sentence or a formula, and `{given}`."""

import re
from collections.abc import Sequence
from typing import override

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxRole

from regbook.execute.results import InlineValue
from regbook.project.expressions import ROLE_IN_MATH, is_literal_number, normalize_expression
from regbook.publish.build_state import get_build_state
from regbook.publish.diagnostics import Location, find_source_line, report_diagnostic

PLACEHOLDER = InlineValue("?", 0.0)  # for a page that failed or did not run; never published
MISSING_VALUE = re.compile(r"[-+]?(nan|inf)%?|None|NaT|<NA>")
NUMBER_TEXT = re.compile(r"\s*([-+−]?[\d,_]*\.?\d+)(?:[eE]([-+−]?)0*(\d+))?(%?)\s*")
TEX_TEXT_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#%&_{}"}
    | {"\\": "⧵", "$": "﹩", "^": "ˆ", "~": "∼", "\n": " "}
)


def get_inline_value(env: BuildEnvironment, expression: str, location: Location) -> InlineValue:
    """Return what the page computed for `expression` in the cell that is being read."""
    state = get_build_state(env)
    execution = state.pages[env.docname]
    value = execution.values.get((state.cell_index, normalize_expression(expression)))
    if value is None and execution.has_succeeded:
        message = (
            f"{{eval}} expression `{expression}` was not evaluated: the role is supported only in "
            "Markdown cells, captions and included Markdown files"
        )
        report_diagnostic(env, "inline-value", message, location)
    elif is_literal_number(expression):
        message = f"`{expression}` is a typed number; write the expression that computes it"
        report_diagnostic(env, "typed-number", message, location)
    return value or PLACEHOLDER


class EvalRole(SphinxRole):
    @override
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        expression = self.rawtext.partition("`")[2][:-1]  # `self.text` has lost its backslashes
        value = get_inline_value(self.env, expression, self.get_source_info())
        node: nodes.Element = nodes.inline("", value.text, classes=["value"])
        if value.is_math:
            node = nodes.math(value.text, value.text)
        node.attributes |= {"support_smartquotes": False, "typed_text": ""}
        self.set_source_info(node)
        return [node], []


class GivenRole(SphinxRole):
    """Marks a typed number as an input of the text, not a result."""

    @override
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        _validate_given(self.env, self.text, self.get_source_info())
        return [nodes.inline(self.rawtext, self.text, classes=["given"], typed_text="")], []


def _validate_given(env: BuildEnvironment, text: str, location: Location) -> None:
    if not NUMBER_TEXT.fullmatch(text):
        report_diagnostic(env, "given", f"{{given}} takes one number, got `{text}`", location)


def mark_glued_nodes(env: BuildEnvironment, pasted: Sequence[nodes.Node]) -> None:
    """Treat what MyST-NB's `glue` pastes as computed values. A figure's caption is typed."""
    for node in pasted:
        if isinstance(node, nodes.figure):
            mark_glued_nodes(
                env, [c for c in node if not isinstance(c, nodes.caption | nodes.legend)]
            )
        elif isinstance(node, nodes.Element):
            node["typed_text"] = ""
            if isinstance(node, nodes.Inline) and MISSING_VALUE.fullmatch(node.astext()):
                report_diagnostic(env, "inline-value", f"this glued value is {node.astext()}", node)


def expand_roles_in_math(env: BuildEnvironment, node: nodes.math | nodes.math_block) -> None:
    tex = node.astext()
    source, first_line = find_source_line(node)

    def expand_role(match: re.Match[str]) -> str:
        name, content = match.groups()
        location = source, first_line + tex.count("\n", 0, match.start())
        if name == "given":
            _validate_given(env, content, location)
        value = get_inline_value(env, content, location) if name == "eval" else InlineValue(content)
        converted = _convert_to_tex(value)
        # Braces would turn the sign of `46 {eval}`b:+.1f` x` into a unary operator.
        is_operator = converted[:1] in "+-" and not tex[: match.start()].rstrip().endswith(
            ("^", "_")
        )
        return converted if is_operator else f"{{{converted}}}"

    if ROLE_IN_MATH.search(tex):
        node["typed_text"] = ROLE_IN_MATH.sub(" x ", tex)
        node.rawsource = ROLE_IN_MATH.sub(expand_role, tex)
        node[:] = [nodes.Text(node.rawsource)]


def _convert_to_tex(value: InlineValue) -> str:
    if value.is_math:
        return value.text
    if not (match := NUMBER_TEXT.fullmatch(value.text)):
        return rf"\text{{{value.text.translate(TEX_TEXT_ESCAPES)}}}"
    digits, exponent_sign, exponent, percent = match.groups()
    tex = digits.replace(",", "{,}").replace("_", r"\,")
    if exponent:
        tex += rf" \times 10^{{{exponent_sign.removeprefix('+')}{exponent}}}"
    return tex.replace("−", "-") + r"\%" * len(percent)


def setup(app: Sphinx) -> None:
    app.add_role("eval", EvalRole(), override=True)
    app.add_role("given", GivenRole())
