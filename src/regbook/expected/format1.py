"""Summarises outputs as format 1 did. Stored files depend on every detail, so do not change it."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import lxml.html

from regbook.execute.results import CHART_MIME_TYPE, TRUNCATED_DATA_KEY, Output
from regbook.expected.output_summary import IMAGE_MIME_TYPES, select_content

SUBVIEW_KEYS = ("layer", "hconcat", "vconcat", "concat")
SEMANTIC_ENCODING_KEYS = ("aggregate", "field", "bin", "timeUnit", "datum")


def summarize_output(output: Output) -> list[str]:
    if output["output_type"] == "stream":
        return str(output["text"]).splitlines()
    if output["output_type"] == "error":
        return "\n".join(output["traceback"]).splitlines()
    mime_type, content = select_content(
        output.get("metadata", {}).get(TRUNCATED_DATA_KEY, output["data"])
    )
    if mime_type == CHART_MIME_TYPE:
        return list(_summarize_chart(content))
    if mime_type == "text/html":
        return _summarize_html(content)
    if content is None or mime_type in IMAGE_MIME_TYPES:
        return [f"({mime_type})"]
    return str(content).splitlines()


def _summarize_html(html: str) -> list[str]:
    fragment = lxml.html.fragment_fromstring(html, create_parent="div")
    for invisible_element in fragment.xpath(".//style | .//script"):
        invisible_element.drop_tree()
    for element in fragment.iter():
        if element.tag in ("td", "th"):
            element.tail = "" if element.getnext() is None else " | "
        elif element.tag == "tr":
            element.text, element.tail = "", "\n"
        elif element.tag in ("caption", "p", "br", "li", "div"):
            element.tail = "\n" + (element.tail or "")
    return [" ".join(line.split()) for line in fragment.text_content().split("\n") if line.strip()]


def _summarize_chart(spec: dict[str, Any]) -> Iterator[str]:
    tables: list[Any] = []
    yield from dict.fromkeys(_summarize_views(spec, spec.get("datasets", {}), tables))
    for rows in tables:
        if not isinstance(rows, list):
            yield f"data: {_format_json(rows)}"
            continue
        yield f"data: {len(rows)} rows"
        records = [row if isinstance(row, dict) else {"value": row} for row in rows]
        for name in dict.fromkeys(name for record in records for name in record):
            yield f"  {name}: {_summarize_column([record.get(name) for record in records])}"


def _summarize_views(
    view: dict[str, Any], datasets: dict[str, Any], tables: list[Any]
) -> Iterator[str]:
    lookups = [transform["from"] for transform in view.get("transform", []) if "from" in transform]
    for data in filter(None, [owner.get("data") for owner in (view, *lookups)]):
        rows = datasets.get(data.get("name"), data.get("values", data))
        if rows not in tables:
            tables.append(rows)
    for parameter in view.get("params", []):
        if "value" in parameter:
            yield f"parameter: {_format_json(parameter['value'])}"
    for transform in view.get("transform", []):
        if "from" not in transform:
            yield f"transform: {_format_json(transform)}"
    if mark := view.get("mark"):
        channels = [
            f"{channel}="
            + " ".join(_format_json(settings[k]) for k in SEMANTIC_ENCODING_KEYS if k in settings)
            for channel, settings in view.get("encoding", {}).items()
            if isinstance(settings, dict) and any(key in settings for key in SEMANTIC_ENCODING_KEYS)
        ]
        yield f"{mark['type'] if isinstance(mark, dict) else mark}: {', '.join(channels)}"
    children = [child for key in SUBVIEW_KEYS for child in view.get(key, [])]
    for child in [*children, *([view["spec"]] if "spec" in view else [])]:
        yield from _summarize_views(child, datasets, tables)


def _format_json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _summarize_column(values: list[Any]) -> str:
    present = [value for value in values if value is not None]
    missing = f", {len(values) - len(present)} missing" if len(present) < len(values) else ""
    if present and all(type(value) in (int, float) and math.isfinite(value) for value in present):
        return _summarize_numbers(present) + missing
    counts = Counter(map(_format_json, present))
    listed = [f"{text} ({count})" for text, count in list(counts.items())[:12]]
    return ", ".join(listed) + f" and {len(counts) - 12} more" * (len(counts) > 12) + missing


def _summarize_numbers(values: list[float]) -> str:
    n, mean = len(values), math.fsum(values) / len(values)
    statistics = {
        "min": min(values),
        "max": max(values),
        "mean": mean,
        "sd": math.hypot(*(value - mean for value in values)) / math.sqrt(n),
        # Unlike the others, this statistic changes when values are reordered.
        "row-weighted": math.fsum(i * x for i, x in enumerate(values, 1)) / (n * (n + 1) / 2),
    }
    # Ten digits of the column's largest magnitude exclude rounding error.
    digits = 9 - math.floor(math.log10(max(map(abs, values)) or 1))
    rounded = {name: round(float(value), digits) + 0.0 for name, value in statistics.items()}
    if rounded["min"] == rounded["max"]:
        return f"all {rounded['min']!r}"
    return ", ".join(f"{name} {value!r}" for name, value in rounded.items())
