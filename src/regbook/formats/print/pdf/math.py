"""Converts MathML, as math-core writes it, to Typst.

Every symbol is written as an escape sequence, so that none is parsed as Typst syntax.
"""

import re
from collections.abc import Sequence

from lxml.html import HtmlElement

from regbook.formats.print.math_alt_text import INVISIBLE_OPERATORS, describe_math
from regbook.formats.print.pdf.literals import (
    UnsupportedMathError,
    escape_character,
    format_call,
    format_string,
)

ACCENTS = {
    **{"ˆ": "\u0302", "^": "\u0302", "˜": "\u0303", "~": "\u0303", "¯": "\u0304", "˘": "\u0306"},
    **{"˙": "\u0307", "¨": "\u0308", "˚": "\u030a", "ˇ": "\u030c", "´": "\u0301", "`": "\u0300"},
    **{"→": "\u20d7", "←": "\u20d6", "↔": "\u20e1"},
}
OVER_UNDER_SHAPES = {"\u0332": "line", "‾": "line", "_": "line", "⏞": "brace", "⏟": "brace"}
OVER_UNDER_SHAPES |= {"⎴": "bracket", "⎵": "bracket", "⏜": "paren", "⏝": "paren"}
FENCES = set("()[]{}|‖⟨⟩⌊⌋⌈⌉⟦⟧\u2063")
LARGE_OPERATORS = set("∑∏∐⋀⋁⋂⋃⨀⨁⨂⨄⨆∫∬∭∮")
PRIMES = {"′": 1, "″": 2, "‴": 3, "⁗": 4}
TEXT_STYLES = {"b": "strong", "i": "emph", "em": "emph", "code": "mono"}
SCRIPT_POSITIONS = {"msub": ["br"], "msup": ["tr"], "msubsup": ["br", "tr"]}
LIMIT_POSITIONS = {"munder": ["b"], "mover": ["t"], "munderover": ["b", "t"]}


def convert_math(math: HtmlElement) -> str:
    """Return the arguments of the template's equation functions: the equation and its alt text."""
    return f"${_convert_row(math) or '#none'}$,{format_string(describe_math(math))}"


def _convert_row(nodes: HtmlElement | Sequence[HtmlElement]) -> str:
    return "".join(map(_convert_node, nodes))


def _convert_argument(node: HtmlElement) -> str:
    return _convert_node(node) or '""'


def _convert_node(node: HtmlElement) -> str:
    match node.tag:
        case "mi" | "mn":
            body = _convert_identifier(node)
        case "mo":
            body = _convert_operator(node)
        case "mtext":
            body = f"#math-text({_convert_text(node)});"
        case "mspace":
            body = _convert_space(node.get("width") or _parse_style(node).get("margin-left"))
        case "mrow" | "mstyle":
            # An empty group is still an operand: it makes the + of {}+x a binary one.
            body = f"lr({_convert_row(node)})" if _is_fenced(node) else _convert_row(node) or '""'
        case "msub" | "msup" | "msubsup":
            base = _convert_argument(node[0])
            base = f"scripts({base})" if node[0].text in LARGE_OPERATORS else base
            body = _attach_scripts(base, SCRIPT_POSITIONS[str(node.tag)], node[1:])
        case "munder" | "mover" | "munderover":
            body = _convert_under_over(node)
        case "mfrac":
            has_no_bar = re.fullmatch(r"0[a-z]*", node.get("linethickness", ""))
            body = format_call("atop" if has_no_bar else "frac", *map(_convert_argument, node))
        case "msqrt":
            body = f"sqrt({_convert_row(node) or format_string('')})"
        case "mroot":
            body = f"root({_convert_argument(node[1])},{_convert_argument(node[0])})"
        case "mphantom":
            body = f"phantom({_convert_row(node) or format_string('')})"
        case "mpadded":
            body = _convert_padded(node)
        case "menclose":
            body = _convert_enclosed(node)
        case "mtable":
            body = _convert_table(node)
        case _:
            raise UnsupportedMathError(f"<{node.tag!s}>", node)
    return _apply_style(node, body) if body and node.attrib else body


def _parse_style(node: HtmlElement) -> dict[str, str]:
    return dict(re.findall(r"([\w-]+)\s*:\s*([^;]+)", node.get("style", "")))


def _apply_style(node: HtmlElement, body: str) -> str:
    if node.tag != "mtable" and (display := node.get("displaystyle")):
        size = {"1": "script", "2": "sscript"}.get(node.get("scriptlevel", ""), "inline")
        body = f"{'display' if display == 'true' else size}({body})"
    if colour := _parse_style(node).get("color"):
        body = f"colored(#{format_string(colour)},{body})"
    return body


def _convert_space(length: str | None) -> str:
    size = re.fullmatch(r"(-?[\d.]+)r?em", length or "")
    return f"#h({size[1]}em);" if size and float(size[1]) else ""


def _convert_identifier(node: HtmlElement) -> str:
    text = (node.text or "").rstrip("\ufe00\ufe01")
    if len(text) != 1:
        return f"upright({format_string(text)})"
    if node.get("mathvariant") == "normal":
        return f"upright({escape_character(text)})"
    # An identifier such as the ⊤ of a transpose is never spaced as an operator.
    return escape_character(text) if text.isalnum() else f'class("normal",{escape_character(text)})'


def _convert_text(node: HtmlElement) -> str:
    expressions = [format_string(node.text or "")]
    for child in node:
        sans = "sans-text" if "sans" in child.get("class", "") else ""
        expressions += [f"{TEXT_STYLES.get(str(child.tag), sans)}({_convert_text(child)})"]
        expressions += [format_string(child.tail or "")]
    return "{" + ";".join(expressions) + "}"


def _convert_operator(node: HtmlElement) -> str:
    text = node.text or ""
    left, right = node.get("lspace"), node.get("rspace")
    if not text or text in INVISIBLE_OPERATORS:
        return _convert_space(left) + _convert_space(right)
    if text in PRIMES:
        return f"primes(#{PRIMES[text]})"
    symbol = escape_character(text) if len(text) == 1 else format_string(text)
    if size := node.get("minsize"):
        function = "lr" if text in FENCES else "stretch"
        symbol = f"{function}({symbol},size:#{float(size.removesuffix('em'))}em)"
    elif node.get("stretchy") == "true" and text in FENCES:
        return f"mid({symbol})"
    if form := {"prefix": "opening", "postfix": "closing"}.get(node.get("form", "")):
        return f'class("{form}",{symbol})' if text in FENCES else symbol
    if text == ".":
        left, right = left or "0.1667em", right or "0.1667em"
    elif text == "," and right == "0":
        left = "0"
    if left and right and text not in LARGE_OPERATORS:
        return f'{_convert_space(left)}class("normal",{symbol}){_convert_space(right)}'
    return symbol


def _is_fenced(row: HtmlElement) -> bool:
    return len(row) > 1 and all(
        end.tag == "mo" and end.text in FENCES and {"stretchy", "minsize"}.isdisjoint(end.keys())
        for end in (row[0], row[-1])
    )


def _attach_scripts(base: str, positions: list[str], scripts: Sequence[HtmlElement]) -> str:
    pairs = zip(positions, scripts, strict=True)
    arguments = (f"{position}:{_convert_argument(script)}" for position, script in pairs)
    return format_call("attach", base, *arguments)


def _convert_under_over(node: HtmlElement) -> str:
    base, mark = _convert_argument(node[0]), node[1].text or ""
    if node.get("accent") or node.get("accentunder"):
        if mark in OVER_UNDER_SHAPES:
            return f"{'over' if node.tag == 'mover' else 'under'}{OVER_UNDER_SHAPES[mark]}({base})"
        if node.tag == "mover":
            is_wide = node[1].get("stretchy", "true" if mark in "→←↔" else "") == "true"
            accent = format_string(ACCENTS.get(mark, mark))
            return f"accent({base},#{accent},size:#{'100%' if is_wide else '0%'})"
    if node[1].tag == "mspace" and len(node) == 2:
        return base
    if node[0].text in LARGE_OPERATORS and node[0].get("movablelimits") != "false":
        base = f"limits({base},inline:#false)"
    elif node[0].tag == "mo" and "←" <= (node[0].text or "") <= "⇿":
        base = f"limits(stretch({base}))"
    else:
        base = f"limits({base})"
    return _attach_scripts(base, LIMIT_POSITIONS[str(node.tag)], node[1:])


def _convert_padded(node: HtmlElement) -> str:
    body, style = _convert_row(node) or '""', _parse_style(node)
    for side in ("width", "height"):
        if node.get(side) == "0":
            body = f"zero-{side}({body})"
    return (
        _convert_space(style.get("padding-left"))
        + body
        + _convert_space(style.get("padding-right"))
    )


def _convert_enclosed(node: HtmlElement) -> str:
    body = _convert_row(node) or '""'
    for notation in node.get("notation", "").split():
        match notation:
            case "box":
                body = f"boxed({body})"
            case "updiagonalstrike":
                body = f"cancel({body})"
            case "downdiagonalstrike":
                body = f"cancel({body},inverted:#true)"
            case _:
                raise UnsupportedMathError(f"the menclose notation {notation!r}", node)
    return body


def _convert_table(table: HtmlElement) -> str:
    """Return a Typst matrix whose cells carry their own alignment, size and padding."""
    is_display, is_stack = table.get("displaystyle") == "true", table.get("scriptlevel") == "1"
    size = "display" if is_display else "script" if is_stack else "inline"
    column_count = max(map(len, table), default=0)
    rows, horizontal_lines, vertical_lines = [], set(), set()
    for y, row in enumerate(table):
        cells = []
        for x, cell in enumerate(row):
            style = _parse_style(cell)
            before = _convert_space(style.get("padding-left", "0.45em")) if x else ""
            after = (
                _convert_space(style.get("padding-right", "0.45em")) if x < column_count - 1 else ""
            )
            # A leading operator is binary in `aligned`, and unary in a matrix's centred cell.
            is_left_aligned = style.get("text-align") == "left"
            empty_operand = '""' if x and len(cell) and is_left_aligned else ""
            body = (
                f"{before}{size}({empty_operand}{_convert_row(cell) or format_string('')}){after}"
            )
            aligned = {"left": f"&{body}", "right": f"{body}&"}
            cells.append(aligned.get(style.get("text-align", ""), body))
            horizontal_lines |= {
                y + i for i, side in enumerate(("top", "bottom")) if f"border-{side}" in style
            }
            vertical_lines |= {
                x + i for i, side in enumerate(("left", "right")) if f"border-{side}" in style
            }
        rows.append(",".join(cells) or '""')
    gap = 0.65 if is_display else 0.1 if is_stack else 0.4
    lines = f"hline:{tuple(sorted(horizontal_lines))},vline:{tuple(sorted(vertical_lines))}"
    rules = f"augment:#({lines})," if horizontal_lines or vertical_lines else ""
    return f"mat(delim:#none,column-gap:#0em,row-gap:#{gap}em,{rules}{';'.join(rows)})"
