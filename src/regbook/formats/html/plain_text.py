"""Extracts plain text from HTML, for titles, descriptions and the search index."""

import unicodedata

from lxml.html import HtmlElement

EXCLUDED_TAGS = {"script", "style", "svg", "summary", "annotation"}
EXCLUDED_CLASSES = {
    *("headerlink", "section-number", "footnote-reference", "print-only", "crossing", "downloads"),
    *("eqno", "label", "backrefs"),
    *("cell_input", "output", "highlight", "feedback", "chart-controls"),
    *("step", "step-group", "conditions", "derivation-details"),
}
LINE_BREAK = "\0"
SEPARATORS = dict.fromkeys(
    ("p", "li", "dd", "tr", "label", "h1", "h2", "h3", "h4", "h5", "h6"), LINE_BREAK
)
SEPARATORS |= {"dt": ": ", "td": " · ", "th": " · ", "div": " "}
MAX_MATH_LENGTH = 16
SCRIPT_DIGITS = {
    "msub": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"),
    "msup": str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"),
}
ACCENTS = dict.fromkeys("^ˆ\u0302", "\u0302") | dict.fromkeys("¯‾\u0304\u0305", "\u0304")
LINEAR_TAGS = {
    "math",
    "mrow",
    "mstyle",
    "semantics",
    "mi",
    "mn",
    "mo",
    "mtext",
    "mspace",
    *EXCLUDED_TAGS,
}


def extract_plain_text(element: HtmlElement, *, skip_tag: str = "") -> str:
    """Return the text of `element`, with one line for each paragraph, list item and table row.

    Excludes code, outputs, SVG, display math and elements whose tag is `skip_tag`.
    """
    fragments: list[str] = []

    def collect_text(node: HtmlElement) -> None:
        fragments.append(node.text or "")
        for child in node:
            if child.tag == "math":
                fragments.append(abbreviate_math(child))
            elif child.tag != skip_tag and not is_excluded_from_text(child):
                collect_text(child)
            separator = (
                ""
                if child.tag == "p" and node.tag in ("td", "th")
                else SEPARATORS.get(str(child.tag), "")
            )
            fragments.append(separator + (child.tail or ""))

    collect_text(element)
    lines = (" ".join(line.split()).strip("· ") for line in "".join(fragments).split(LINE_BREAK))
    return "\n".join(filter(None, lines))


def is_excluded_from_text(element: HtmlElement) -> bool:
    if not isinstance(element.tag, str) or element.tag in EXCLUDED_TAGS:
        return True
    return not EXCLUDED_CLASSES.isdisjoint(element.get("class", "").split())


def abbreviate_math(math: HtmlElement) -> str:
    """Return short, linear inline `math` as text. Other inline math becomes an ellipsis."""
    if math.get("display") == "block":
        return ""
    text = convert_mathml_to_text(math)
    return "…" if "…" in text or len(text) > MAX_MATH_LENGTH else text


def convert_mathml_to_text(node: HtmlElement) -> str:
    parts = [convert_mathml_to_text(child) for child in node if child.tag != "annotation"]
    if node.tag in SCRIPT_DIGITS and (node.tag == "msub" or parts[1].isdigit()):
        return parts[0] + parts[1].translate(SCRIPT_DIGITS[node.tag])
    if node.tag == "mover":
        return parts[0] + ACCENTS.get(node[1].text or "", "…") if len(parts[0]) == 1 else "…"
    if node.tag not in LINEAR_TAGS:
        return "…"
    visible = "".join(
        character for character in node.text or "" if unicodedata.category(character) != "Cf"
    )
    return unicodedata.normalize("NFKC", visible) + "".join(parts)
