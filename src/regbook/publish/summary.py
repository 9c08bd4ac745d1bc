"""The last line of a build: what it checked, and what it did not."""

from collections import Counter
from collections.abc import Iterable

from regbook.errors import Diagnostic, format_count
from regbook.execute.page_execution import PageExecution
from regbook.execute.results import CHART_MIME_TYPE
from regbook.project.expressions import is_literal_number
from regbook.project.policy import UNCHECKED_NOUNS

CHECKED_NOUNS = (
    "page",
    "cell",
    "value",
    "chart",
    "derivation",
    "step",
    "data comparison",
    "example",
)


def count_checked_results(executions: Iterable[PageExecution]) -> Counter[str]:
    counts = Counter[str]()
    for execution in executions:
        counts["page"] += 1
        for result in execution.result.task_results:
            task = result.task
            counts["example"] += result.example_count
            counts["value"] += task.kind == "value" and not is_literal_number(task.source)
            if task.kind == "cell" and "skip-comparison" not in task.tags:
                counts["cell"] += 1
                counts["chart"] += sum(CHART_MIME_TYPE in o.get("data", ()) for o in result.outputs)
    return counts


def format_summary(counts: Counter[str], unchecked: Iterable[Diagnostic]) -> str:
    checked = [format_count(counts[noun], noun) for noun in CHECKED_NOUNS if counts[noun]]
    rule_counts = Counter(diagnostic.rule for diagnostic in unchecked)
    not_checked = [
        f"{count} {nouns[count > 1]}"
        for rule, nouns in UNCHECKED_NOUNS.items()
        if (count := rule_counts[rule])
    ]
    summary = f"Checked {', '.join(checked)}."
    return f"{summary} Not checked: {', '.join(not_checked)}." if not_checked else summary
