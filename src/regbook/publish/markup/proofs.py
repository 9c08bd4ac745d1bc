"""`{prf:proof}`, with its body parsed as written.

sphinx-proof prepends "Proof." to the first line, which turns a directive there into plain text.
"""

from typing import override

from docutils import nodes
from sphinx.application import Sphinx
from sphinx_proof.directive import ProofDirective


class ParsedProofDirective(ProofDirective):
    @override
    def run(self) -> list[nodes.Node]:
        body = self.parse_content_to_nodes()
        first_paragraph = nodes.paragraph("", "Proof. ")
        if body and isinstance(body[0], nodes.paragraph):
            first_paragraph += body.pop(0).children
        classes = ["proof", *self.options.get("class", [])]
        return [nodes.admonition("", first_paragraph, *body, classes=classes)]


def setup(app: Sphinx) -> None:
    app.add_directive_to_domain("prf", "proof", ParsedProofDirective, override=True)
