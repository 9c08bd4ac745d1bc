"""The `{derivation}` directive: typeset as the page is read, and checked in the background."""

from typing import ClassVar, cast, override

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.domains.math import MathDomain
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import OptionSpec

from regbook import derive
from regbook.errors import Diagnostic
from regbook.files import read_text
from regbook.publish.build_state import get_build_state
from regbook.publish.diagnostics import report_diagnostic
from regbook.publish.internals import register_numbered_display
from regbook.publish.markup.derivation_layout import create_parts, derivation_part
from regbook.publish.markup.derivation_notes import (
    ComparisonMarks,
    create_conditions_line,
    create_details,
    describe_tests,
)
from regbook.publish.markup.derivation_source import read_block_source


class derivation(nodes.General, nodes.Element):
    """Holds the steps, then any mark, then any line of conditions."""


class PageDerivations:
    """The book's notation, and the blocks of the page that is being read."""

    def __init__(self) -> None:
        self.notation: dict[str, str] = {}
        self.page = derive.PageScope()
        self.sources: list[derive.BlockSource] = []
        self.comparisons = ComparisonMarks()


class DerivationDirective(SphinxDirective):
    has_content = True
    optional_arguments = 1
    option_spec: ClassVar[OptionSpec] = {
        "using": directives.unchanged_required,
        "label": directives.unchanged_required,
        "hidden": directives.flag,
        "given": lambda kind: directives.choice(kind, ("model", "notation")),
    }

    @override
    def run(self) -> list[nodes.Node]:
        state, source = get_build_state(self.env), read_block_source(self)
        derivations = state.get_store(PageDerivations)
        try:
            block = derivations.page.read_block(source)
            rows = derive.typeset_block(block, derivations.notation)
        except derive.DerivationError as error:
            report_diagnostic(self.env, "derivation", str(error), (source.path, error.line))
            return []
        derivations.sources.append(source)
        derivations.comparisons.add_comparisons(block)
        if state.is_selected(self.env.docname):
            state.counts.update(derivation=int(block.is_checked), step=block.step_count)
            for line in {row.line for row in rows if row.is_quoted}:
                report_diagnostic(
                    self.env, "quoted-step", "this step is quoted", (source.path, line)
                )
        if "hidden" in self.options or not rows:
            if (
                block.claims
                or block.quoted_step_count
                or block.sentences
                or "label" in self.options
            ):
                message = "a derivation that shows nothing can have no steps, text or label"
                report_diagnostic(self.env, "derivation", message, (source.path, source.line))
            return []
        node = self._create_node(block, rows, derivations)
        return [*self._assign_number(node), node]

    def _create_node(
        self,
        block: derive.DerivationBlock,
        rows: list[derive.TypesetRow],
        derivations: PageDerivations,
    ) -> derivation:
        parts = create_parts(rows, block.sentences, self._parse_markdown)
        node = derivation("", derivation_part("", *parts, classes=["derivation-steps"]))
        description = derive.describe_block(block, derivations.notation)
        if block.is_checked:
            node += create_details(description, describe_tests(block))
        if conditions := derive.mark_conditions_stated(block, description.conditions):
            node += create_conditions_line(conditions)
        self.set_source_info(node)
        for descendant in node.findall(nodes.Element):
            descendant.source, descendant.line = node.source, descendant.line or rows[0].line
        derivations.comparisons.add_display(node, block, description)
        return node

    def _parse_markdown(self, text: str, line: int) -> list[nodes.Node]:
        children, messages = self.parse_inline(text, lineno=line)
        for descendant in (*child.findall() for child in children):
            descendant.line = line
        return [*children, *messages]

    def _assign_number(self, node: derivation) -> list[nodes.Node]:
        """Give a labelled derivation the page's next equation number."""
        if not (label := self.options.get("label")):
            return []
        domain = cast(MathDomain, self.env.get_domain("math"))
        domain.note_equation(self.env.docname, label, location=node)
        node["number"] = domain.get_equation_number_for(label)
        target = nodes.target("", "", ids=[nodes.make_id(f"equation-{label}")])
        self.state.document.note_explicit_target(target)
        return [target]


def _load_notation(app: Sphinx) -> None:
    state = get_build_state(app)
    if path := state.book.config.notation_file:
        try:
            state.get_store(PageDerivations).notation = derive.parse_notation(read_text(path))
        except derive.DerivationError as error:
            report_diagnostic(app.env, "notation", str(error), (path, error.line))


def _submit_page_check(app: Sphinx, doctree: nodes.document) -> None:
    state = get_build_state(app)
    derivations = state.get_store(PageDerivations)
    if (sources := derivations.sources) and state.is_selected(app.env.docname):
        message = "the check of this page's derivations"
        on_exit = Diagnostic(sources[0].path, sources[0].line, message, "worker-exit")
        state.submit_check(on_exit, "regbook.derive:audit_page", sources, derivations.notation)
    derivations.page, derivations.sources = derive.PageScope(), []
    derivations.comparisons = ComparisonMarks()


def setup(app: Sphinx) -> None:
    register_numbered_display(derivation)
    app.add_directive("derivation", DerivationDirective)
    app.connect("builder-inited", _load_notation)
    app.connect("doctree-read", _submit_page_check)
