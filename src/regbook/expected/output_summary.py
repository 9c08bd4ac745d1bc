"""Summarises an output as readable lines, which are stored and compared."""

import json
from typing import Any

from regbook.execute.results import CHART_MIME_TYPE, FIGURE_KEY, Output
from regbook.expected.summaries.charts import summarize_chart
from regbook.expected.summaries.images import summarize_bitmap, summarize_figure
from regbook.expected.summaries.markup import summarize_html, summarize_svg

GLUE_MIME_PREFIX = "application/papermill.record/"
IMAGE_MIME_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif")
MIME_TYPE_PRIORITY = (
    CHART_MIME_TYPE,
    *IMAGE_MIME_TYPES,
    "text/html",
    "text/markdown",
    "text/latex",
    "text/plain",
)


def select_mime_type(data: dict[str, Any]) -> str | None:
    """Return the MIME type under which an output is published."""
    return next((mime_type for mime_type in MIME_TYPE_PRIORITY if mime_type in data), None)


def select_content(data: dict[str, Any]) -> tuple[str, Any]:
    """Return the published MIME type and its content, or else all the types and None."""
    data = {mime_type.removeprefix(GLUE_MIME_PREFIX): value for mime_type, value in data.items()}
    mime_type = select_mime_type(data)
    return (mime_type, data[mime_type]) if mime_type else (", ".join(data), None)


def summarize_output(output: Output) -> list[str]:
    if output["output_type"] == "stream":
        return str(output["text"]).splitlines()
    if output["output_type"] == "error":
        return "\n".join(output["traceback"]).splitlines()
    mime_type, content = select_content(output["data"])
    metadata = output.get("metadata", {})
    if mime_type == CHART_MIME_TYPE:
        return summarize_chart(content)
    if FIGURE_KEY in metadata and mime_type in IMAGE_MIME_TYPES:
        return summarize_figure(metadata[FIGURE_KEY])
    if mime_type == "image/svg+xml":
        return summarize_svg(content)
    if mime_type in IMAGE_MIME_TYPES:
        size = json.dumps(metadata.get(mime_type, {}), sort_keys=True).strip("{}")
        return [f"{mime_type}: {summarize_bitmap(content)} {size}"]
    if mime_type == "text/html":
        return summarize_html(content)
    heading = [] if mime_type == "text/plain" else [f"({mime_type})"]
    return heading + ([] if content is None else str(content).splitlines())
