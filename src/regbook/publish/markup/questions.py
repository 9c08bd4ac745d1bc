"""Questions that a reader can check on the page: `{answer}` and `{choices}`."""

import math
import re
from typing import Any, ClassVar, override

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import OptionSpec
from sphinx.writers.html5 import HTML5Translator

from regbook.publish.diagnostics import report_diagnostic
from regbook.publish.markup.eval_role import PLACEHOLDER, get_inline_value

TOLERANCE = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*(%?)")
CHECKBOX = re.compile(r"[-*+] \[([ xX])\] +(?=\S)")


class question(nodes.General, nodes.Element):
    """An optional prompt, then either a `choice_list` or the `data` of a numeric answer."""


class choice_list(nodes.General, nodes.Element):
    """Holds one `choice_item` per choice."""


class choice_item(nodes.General, nodes.Element):
    """Two `question_part`s: the choice, and the feedback on it."""


class question_part(nodes.General, nodes.Element):
    """A prompt, a choice or its feedback, as its class says."""


class QuestionError(Exception):
    """An error in a question, at `line_index` of the directive's content if that is given."""

    def __init__(self, message: str, line_index: int | None = None) -> None:
        super().__init__(message)
        self.line_index = line_index


class QuestionDirective(SphinxDirective):
    has_content = True

    def populate_node(self, node: question) -> None:
        raise NotImplementedError

    @override
    def run(self) -> list[nodes.Node]:
        node = question(classes=["question"], data={})
        self.set_source_info(node)
        try:
            self.populate_node(node)
        except QuestionError as error:
            line_offset = (
                0 if error.line_index is None else self.content_offset + error.line_index + 1
            )
            source, line = self.get_source_info()
            report_diagnostic(
                self.env, "question", f"{{{self.name}}} {error}", (source, line + line_offset)
            )
            return []
        return [node]

    def parse_part(self, class_name: str, start: int, stop: int) -> question_part:
        node = question_part(classes=[class_name])
        self.state.nested_parse(self.content[start:stop], self.content_offset + start, node)
        return node


class AnswerDirective(QuestionDirective):
    """A numeric question. Its argument is a Python expression, evaluated at this position."""

    required_arguments = 1
    final_argument_whitespace = True
    option_spec: ClassVar[OptionSpec] = {
        "tolerance": directives.unchanged,
        "unit": directives.unchanged,
    }

    @override
    def populate_node(self, node: question) -> None:
        match = TOLERANCE.fullmatch(self.options.get("tolerance") or "")
        if not match:
            raise QuestionError(
                f"needs a :tolerance: such as 0.01 or 2%, got {self.options.get('tolerance')!r}"
            )
        value = get_inline_value(self.env, self.arguments[0], self.get_source_info())
        if value.number is None:
            raise QuestionError(f"needs a finite number, but `{self.arguments[0]}` is {value.text}")
        tolerance = float(match[1]) * (abs(value.number) / 100 if match[2] else 1)
        if match[2] and abs(value.number) < 1e-10 and value is not PLACEHOLDER:
            raise QuestionError("is zero, so its :tolerance: cannot be a percentage")
        unit = self.options.get("unit") or ""
        node["data"] = {
            "answer": f"{value.number:.12g}",
            "tolerance": f"{tolerance:.12g}",
            "unit": unit,
            "shown": format_answer(value.number, tolerance) + (unit if unit in "%" else f" {unit}"),
        }
        if self.content:
            node += self.parse_part("question-prompt", 0, len(self.content))


def format_answer(number: float, tolerance: float) -> str:
    """Format the number with just enough decimals to be accepted as an answer."""
    decimal_places = max(0, math.ceil(-math.log10(2 * tolerance))) if tolerance else None
    return format(number, "z.12g" if decimal_places is None else f"z.{decimal_places}f").replace(
        "-", "−"
    )


class ChoicesDirective(QuestionDirective):
    """An optional prompt, then a task list with the correct choice checked."""

    @override
    def populate_node(self, node: question) -> None:
        starts = [
            line_index for line_index, line in enumerate(self.content) if CHECKBOX.match(line)
        ]
        if len(starts) < 2:
            raise QuestionError("needs at least two choices, each starting `- [ ] ` or `- [x] `")
        if any(line.strip() for line in self.content[: starts[0]]):
            node += self.parse_part("question-prompt", 0, starts[0])
        stops = [*starts[1:], len(self.content)]
        items = [self.parse_choice(start, stop) for start, stop in zip(starts, stops, strict=True)]
        correct_count = sum("correct" in item["classes"] for item in items)
        if correct_count != 1:
            raise QuestionError(f"needs exactly one choice marked `[x]`, not {correct_count}")
        report_diagnostic(
            self.env, "choice-key", "the key of this multiple-choice question is not checked", node
        )
        node += choice_list("", *items, classes=["choices"])

    def parse_choice(self, start: int, stop: int) -> choice_item:
        is_correct = self.content[start][3] != " "
        self.content[start] = CHECKBOX.sub("", self.content[start], count=1)
        for line_index in range(start + 1, stop):
            if self.content[line_index][:2].strip():
                raise QuestionError(
                    "has a line that is neither a choice nor indented under one", line_index
                )
            self.content[line_index] = self.content[line_index][2:]
        blank_index = next(
            (
                line_index
                for line_index in range(start, stop)
                if not self.content[line_index].strip()
            ),
            stop,
        )
        feedback = self.parse_part("feedback", blank_index, stop)
        if not is_correct and not feedback.children:
            raise QuestionError(
                "needs a paragraph under this wrong choice to explain the mistake", start
            )
        choice = self.parse_part("choice", start, blank_index)
        return choice_item("", choice, feedback, classes=["correct"] * is_correct)


HTML_TAGS: dict[type[nodes.Element], str] = {
    question: "div",
    choice_list: "ol",
    choice_item: "li",
    question_part: "div",
}


def _visit_node(writer: HTML5Translator, node: nodes.Element) -> None:
    data: dict[str, Any] = node.get("data") or {}
    data = {f"data-{name}": value for name, value in data.items()}
    writer.body.append(writer.starttag(node, HTML_TAGS[type(node)], "", **data))


def _depart_node(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append(f"</{HTML_TAGS[type(node)]}>\n")


def setup(app: Sphinx) -> None:
    app.add_directive("answer", AnswerDirective)
    app.add_directive("choices", ChoicesDirective)
    for node_type in HTML_TAGS:
        app.add_node(node_type, html=(_visit_node, _depart_node))
