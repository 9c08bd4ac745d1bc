"""The `{given}` directive: a display that states a model, notation or a result without proof."""

from typing import override

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.directives.patches import MathDirective

from regbook.publish.diagnostics import report_diagnostic

GIVEN_KINDS = ("model", "notation", "quoted")


class GivenDirective(MathDirective):
    required_arguments = 1
    optional_arguments = 0

    @override
    def run(self) -> list[nodes.Node]:
        kind = self.arguments.pop()
        if kind not in GIVEN_KINDS:
            message = f"{{given}} takes one of {', '.join(GIVEN_KINDS)}, got `{kind}`"
            report_diagnostic(self.env, "given", message, self.get_source_info())
        *targets, display = super().run()
        assert isinstance(display, nodes.math_block)
        display["given"] = kind
        if kind != "quoted":
            report_diagnostic(
                self.env, "given-formula", f"this display is given as {kind}", display
            )
            return [*targets, display]
        report_diagnostic(self.env, "quoted-step", "this result is quoted", display)
        note = nodes.paragraph("", "", nodes.emphasis("", "Quoted without proof."))
        note["classes"].append("conditions")
        return [*targets, display, note]


def setup(app: Sphinx) -> None:
    app.add_directive("given", GivenDirective)
