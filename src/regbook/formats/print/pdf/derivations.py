"""Converts a derivation to a call of the template's `derivation`."""

from lxml.html import HtmlElement

from regbook.formats.dom import find_by_class, get_classes
from regbook.formats.print.pdf.inline import InlineWriter, list_nodes
from regbook.formats.print.pdf.literals import format_array, format_boolean, format_call
from regbook.formats.print.pdf.math import convert_math


def convert_derivation(
    element: HtmlElement, writer: InlineWriter, number: str, anchors: str
) -> str:
    (steps,) = find_by_class(element, "derivation-steps")
    parts = format_array(_convert_part(part, writer) for part in steps)
    mark = writer.write_inline(find_by_class(element, "checked")[:1]) or "none"
    conditions = _write_content(element, "conditions", writer)
    return format_call("derivation", parts, number, mark, conditions, anchors)


def _write_content(parent: HtmlElement, class_name: str, writer: InlineWriter) -> str:
    nodes = [*list_nodes(element) for element in find_by_class(parent, class_name)]
    return writer.write_inline(nodes) or "none"


def _convert_part(part: HtmlElement, writer: InlineWriter) -> str:
    if part.tag == "p":
        return f'(kind:"text",body:{writer.write_inline(list_nodes(part)) or "[]"})'
    kind = next((name for name in ("system", "side-by-side") if find_by_class(part, name)), "step")
    left_sides, right_sides = (
        [
            format_array(f"({convert_math(math)})" for math in side.iter("math"))
            for side in find_by_class(part, class_name)
        ]
        for class_name in ("step-left", "step-right")
    )
    rows = (f"({left},{right})" for left, right in zip(left_sides, right_sides, strict=True))
    fields = {
        "kind": f'"{kind}"',
        "lead": _write_content(part, "step-lead", writer),
        "rows": format_array(rows),
        "reason": _write_content(part, "step-reason", writer),
        "is-apart": format_boolean("set-apart" in get_classes(part)),
    }
    return f"({','.join(f'{name}:{value}' for name, value in fields.items())})"
