"""What accompanies a derivation: the line of conditions, and the panel that its mark opens."""

from typing import cast

from docutils import nodes

from regbook import derive

COMPARISON_SENTENCE = "The formulas were evaluated on this page’s data, and agreed with its code."


class derivation_details(nodes.General, nodes.Element):
    """The mark, and the content that it opens on the site."""


def create_conditions_line(conditions: list[derive.Condition]) -> nodes.paragraph:
    definitions = [condition.text for condition in conditions if condition.kind == "definition"]
    clauses = derive.summarize_conditions(c for c in conditions if c.kind != "definition")
    clauses += [derive.join_words(definitions)] if definitions else []
    return _create_paragraph("", f"Here {'; '.join(clauses)}.", "conditions")


def create_details(
    description: derive.BlockDescription, test_sentences: list[str]
) -> derivation_details:
    panel = derivation_details()
    if variables := [variable.text for variable in description.variables]:
        panel += _create_paragraph("Variables.", f"{'; '.join(variables)}.")
    if definitions := [f"${definition.latex}$" for definition in description.inherited_definitions]:
        panel += _create_paragraph("Definitions.", f"{'; '.join(definitions)}.")
    panel += _create_paragraph("Tested.", " ".join(test_sentences))
    return panel


class ComparisonMarks:
    """Marks a display once `expect` lines, perhaps of later blocks, cover its definitions."""

    def __init__(self) -> None:
        self._compared_terms: set[object] = set()
        self._pending: list[
            tuple[nodes.Element, derive.DerivationBlock, derive.BlockDescription]
        ] = []

    def add_comparisons(self, block: derive.DerivationBlock) -> None:
        self._compared_terms |= block.compared_terms
        pending, self._pending = self._pending, []
        for display in pending:
            self.add_display(*display)

    def add_display(
        self,
        node: nodes.Element,
        block: derive.DerivationBlock,
        description: derive.BlockDescription,
    ) -> None:
        if block.quoted_step_count or not block.definitions:
            return
        if not block.definitions <= self._compared_terms:
            self._pending.append((node, block, description))
        elif panel := node.next_node(derivation_details):
            cast(nodes.Element, panel[-1]).append(nodes.Text(f" {COMPARISON_SENTENCE}"))
        else:
            node.insert(1, create_details(description, [COMPARISON_SENTENCE]))


def describe_tests(block: derive.DerivationBlock) -> list[str]:
    """Return sentences on how the steps were tested, which a successful build guarantees."""
    subject = "The step was" if block.step_count == 1 else f"All {block.step_count} steps were"
    subject = "Both steps were" if block.step_count == 2 else subject
    sentences = [f"{subject} computed on random examples when this page was built."]
    claims = [claim for _, claim in block.claims]
    if any(claim.premise for claim in claims):
        sentences.append("Each implication held at numerical solutions of the line before it.")
    if any(claim.cited for claim in claims):
        sentences.append("A step that cites an assumption held with it, and failed without it.")
    if any(comparison.name != "=" for claim in claims for comparison in claim.comparisons):
        sentences.append("The sign of each inequality also follows from the form of its terms.")
    return sentences


def _create_paragraph(title: str, text: str, *classes: str) -> nodes.paragraph:
    """`text` is generated, and has no markup but `$`, so the slow Markdown parser is not needed."""
    paragraph = nodes.paragraph(classes=list(classes), typed_text="")
    if title:
        paragraph += [nodes.strong("", title), nodes.Text(" ")]
    for index, segment in enumerate(text.split("$")):
        paragraph += nodes.math("", segment) if index % 2 else nodes.Text(segment)
    return paragraph
