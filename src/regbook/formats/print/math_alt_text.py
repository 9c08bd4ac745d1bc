"""Alt text for MathML, for screen readers that cannot navigate its structure."""

from lxml.html import HtmlElement

INVISIBLE_OPERATORS = set("\u2061\u2062\u2063\u2064")
TEMPLATES = {
    "msub": "{} sub {}",
    "msup": "{} super {}",
    "msubsup": "{} sub {} super {}",
    "munder": "{} below {}",
    "mover": "{} above {}",
    "munderover": "{} from {} to {}",
    "mfrac": "fraction {} over {} end fraction",
    "mroot": "root {1} of {0} end root",
}
ACCENT_NAMES = {
    "ˆ": "hat",
    "\u0302": "hat",
    "¯": "bar",
    "\u0332": "bar",
    "˜": "tilde",
    "~": "tilde",
}


def describe_math(math: HtmlElement) -> str:
    return " ".join(_describe_node(math).split()) or "blank"


def _describe_node(node: HtmlElement) -> str:
    if node.tag in ("mi", "mn", "mo", "mtext"):
        text = node.text_content() if len(node) else node.text or ""
        return "" if text in INVISIBLE_OPERATORS else text
    if node.tag == "mphantom":
        return ""
    parts = [_describe_node(child) for child in node]
    if node.get("accent") and parts[1] in ACCENT_NAMES:
        return f"{parts[0]} {ACCENT_NAMES[parts[1]]}"
    if node.tag == "mfrac" and node.get("linethickness") == "0":
        return " choose ".join(parts)
    if node.tag in TEMPLATES:
        return TEMPLATES[str(node.tag)].format(*parts)
    if node.tag == "msqrt":
        return f"square root of {' '.join(parts)} end root"
    return ("; " if node.tag == "mtable" else " ").join(parts)
