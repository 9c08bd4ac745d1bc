"""The summarised outputs of one task: the unit that is stored and compared."""

import re
from dataclasses import dataclass
from pathlib import Path

from regbook.execute.results import TaskResult
from regbook.expected import format1, output_summary
from regbook.expected.clocks import mask_clocks

CURRENT_FORMAT = 2
SUMMARIZERS = {1: format1.summarize_output, 2: output_summary.summarize_output}


@dataclass(frozen=True)
class OutputBlock:
    title: str  # identifies the block in a diff; only `lines` is compared
    lines: tuple[str, ...]
    path: Path
    line: int


def create_blocks(results: list[TaskResult], version: int = CURRENT_FORMAT) -> list[OutputBlock]:
    blocks = []
    for result in results:
        task = result.task
        if task.kind == "docstring" or "skip-comparison" in task.tags:
            continue
        if result.value:
            lines = result.value.text.splitlines()
        else:
            removed_stream = "stderr" if "remove-stderr" in task.tags else ""
            outputs = [output for output in result.outputs if output.get("name") != removed_stream]
            lines = [*SUMMARIZERS[version](output) for output in outputs]
        lines = [line.rstrip() for line in "\n".join(lines).splitlines()]
        if text := "\n".join(mask_clocks(lines)).strip("\n"):
            title = format_title(task.kind, task.source, task.label)
            blocks.append(OutputBlock(title, tuple(text.split("\n")), task.path, task.line))
    return blocks


def format_title(task_kind: str, source: str, label: str = "") -> str:
    statements = [line for line in source.splitlines() if re.match(r"[^\s)\]}#]", line)]
    return f"{task_kind}: {label or ''.join(statements[-1:])[:90].rstrip()}"
