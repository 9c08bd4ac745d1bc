"""Reads a `{derivation}` directive into a block's source, with the values of its data lines."""

import re
from pathlib import Path

from sphinx.util.docutils import SphinxDirective

from regbook import derive
from regbook.project.expressions import find_data_lines
from regbook.publish.build_state import get_build_state
from regbook.publish.diagnostics import report_diagnostic


def read_block_source(directive: SphinxDirective) -> derive.BlockSource:
    env, options, lines = directive.env, directive.options, list(directive.content)
    path, fence_line = directive.get_source_info()
    first_line = fence_line + directive.content_offset + 1
    state = get_build_state(env)
    execution = state.pages[env.docname]
    data_lines = []
    for index, keyword, formula, expression in find_data_lines("\n".join(lines)):
        lines[index], line = "", first_line + index
        value = execution.arrays.get((state.cell_index, expression))
        data_lines.append(derive.DataLine(line, keyword, formula, expression, value))
        if value is None and execution.has_succeeded:
            message = f"`{keyword}` is supported only in a page's own or included Markdown"
            report_diagnostic(env, "derivation", message, (path, line))
        state.counts["data comparison"] += keyword == "expect" and value is not None
    if kind := options.get("given"):
        report_diagnostic(
            env, "given-formula", f"these definitions are given as {kind}", (path, fence_line)
        )
    return derive.BlockSource(
        text="\n".join(lines),
        line=first_line,
        name="".join(directive.arguments),
        using=tuple(re.findall(r"[^\s,]+", options.get("using", ""))),
        path=Path(path),
        is_hidden="hidden" in options,
        is_given="given" in options,
        data_lines=tuple(data_lines),
    )
