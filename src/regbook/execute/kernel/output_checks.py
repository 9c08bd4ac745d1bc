"""Finds output that should not reach readers."""

import re
import textwrap
from collections.abc import Iterator

from regbook.errors import Diagnostic
from regbook.execute.progress_bars import is_progress_output
from regbook.execute.results import TaskResult

MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+(?=>)")


def check_outputs(result: TaskResult) -> Iterator[Diagnostic]:
    """Also removes memory addresses from reprs, since they differ in every run."""
    task = result.task
    for output in result.outputs:
        is_stderr = output.get("name") == "stderr" and not is_progress_output(output["text"])
        if is_stderr and not {"allow-stderr", "remove-stderr"} & {*task.tags}:
            advice = "; fix the cause, or tag the cell `allow-stderr` or `remove-stderr`"
            text = textwrap.indent(output["text"].strip()[:2000], "    ")
            message = f"unexpected output on stderr{advice * (task.kind == 'cell')}\n{text}"
            yield task.create_diagnostic("stderr", message)
        data = output.get("data", {})
        holder, key = (data, "text/plain") if data else (output, "text")
        if MEMORY_ADDRESS.search(holder.get(key, "")):
            text = holder[key] = MEMORY_ADDRESS.sub("", holder[key])
            if len(data) <= 1 and not task.is_output_removed:
                advice = "; end the line with `;` to hide it" * bool(data)
                message = f"the output contains the repr `{' '.join(text.split())[:200]}`{advice}"
                yield task.create_diagnostic("object-repr", message)
