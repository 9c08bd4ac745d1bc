"""Reports an unmatched gate, or a solution without an exercise, without aborting the build."""

from typing import override

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx_exercise.nodes import (
    exercise_end_node,
    solution_end_node,
    solution_node,
    solution_start_node,
)

from regbook.errors import format_suggestion
from regbook.publish.diagnostics import report_diagnostic
from regbook.publish.internals import get_exercise_labels, pop_gate_lines
from regbook.publish.priorities import Priority

END_GATES = (exercise_end_node, solution_end_node)


class MatchGates(SphinxTransform):
    default_priority = Priority.MATCH_GATES

    def apply(self, **kwargs: object) -> None:
        start_lines, end_lines = map(iter, pop_gate_lines(self.env))
        unmatched: list[tuple[nodes.Element, int]] = []
        for gate in self.document.findall(nodes.Element):
            if isinstance(gate, solution_start_node) or getattr(gate, "gated", False):
                gate["line"] = next(start_lines, 1)
                unmatched.append((gate, gate["line"]))
            elif isinstance(gate, END_GATES):
                line = next(end_lines, 1)
                if unmatched and _is_pair(unmatched[-1][0], gate):
                    unmatched.pop()
                else:
                    unmatched.append((gate, line))
        for gate, line in unmatched:
            kind = "solution" if type(gate).__name__.startswith("solution") else "exercise"
            message = f"`{kind}-start` and `{kind}-end` come in pairs, with no heading between them"
            report_diagnostic(self.env, "unmatched-gate", message, (self.document["source"], line))
            gate.parent.remove(gate)


def _is_pair(start: nodes.Element, end: nodes.Element) -> bool:
    is_same_kind = isinstance(start, solution_start_node) == isinstance(end, solution_end_node)
    return is_same_kind and start.parent is end.parent and not isinstance(start, END_GATES)


class MatchSolutions(SphinxPostTransform):
    default_priority = Priority.MATCH_SOLUTIONS

    @override
    def run(self, **kwargs: object) -> None:
        labels = get_exercise_labels(self.env)
        for solution in list(self.document.findall(solution_node)):
            if (label := solution["target_label"]) not in labels:
                message = f"no exercise has the label `{label}`{format_suggestion(label, labels)}"
                location = (self.document["source"], solution.get("line", solution.line))
                report_diagnostic(self.env, "orphan-solution", message, location)
                solution.parent.remove(solution)


def setup(app: Sphinx) -> None:
    app.add_post_transform(MatchSolutions)
    app.add_transform(MatchGates)
