"""Summarises HTML and SVG: the text, and the tags and attributes that affect what is shown."""

import re
from collections.abc import Iterator

import lxml.html
from lxml import etree

from regbook.expected.summaries.columns import compute_digest

BLOCK_TAGS = ("div", "p", "br", "table", "thead", "tbody", "tfoot", "tr", "caption")
CELL_TAGS = ("td", "th")
# The classes and styles that pandas and statsmodels add to every table.
DEFAULT_CLASS = re.compile(
    r"dataframe|simpletable|data|blank|index_name|(row|col)_heading|(row|col|level)\d+"
)
DEFAULT_ATTRIBUTES = {("tr", "style", "text-align: right;"), ("table", "border", "1")}
DEFAULT_STYLE_PREFIX = ".dataframe tbody tr th:only-of-type"
RANDOM_NAME = re.compile(
    r"T_[0-9a-f]{5}(?![0-9a-z])|[0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){3}[-_]?[0-9a-f]{12}"
)
DATA_URL = re.compile(r"(data:[\w/+.-]+;base64,)([\w+/=\s]+)")
ID_REFERENCE = re.compile(r"(?<=#)[\w.:-]+")


def summarize_html(html: str) -> list[str]:
    fragment = lxml.html.fragment_fromstring(
        f"<div>{_normalize_names(html)}</div>", create_parent="div"
    )
    styles = " ".join(fragment.xpath(".//style/text()"))
    selectors = {*re.findall(r"[#.][\w-]+", styles)} - {".dataframe"}
    lines = "".join(_serialize_element(fragment, selectors)).split("\n")
    # In preformatted text, NUL stands for a space that must not be collapsed.
    return [" ".join(line.split()).replace("\0", " ") for line in lines if line.strip()]


def _normalize_names(markup: str) -> str:
    indices: dict[str, int] = {}
    markup = DATA_URL.sub(lambda match: match[1] + compute_digest(match[2]), markup)

    def renumber_name(match: re.Match[str]) -> str:
        return f"T_{indices.setdefault(match[0], len(indices) + 1)}"

    # Only in tags, styles and scripts: an identifier in the text is a result.
    code = re.compile(r"(?is)<(style|script)\b.*?(?:</\1>|\Z)|<[^<>]*>")
    return code.sub(lambda match: RANDOM_NAME.sub(renumber_name, match[0]), markup)


def _serialize_element(
    element: lxml.html.HtmlElement, selectors: set[str], is_preformatted: bool = False
) -> Iterator[str]:
    tag, text = element.tag, element.text or ""
    if not isinstance(tag, str):  # a comment
        return
    if tag in ("style", "script"):
        if text.strip() and not text.strip().startswith(DEFAULT_STYLE_PREFIX):
            rules = " ".join(text.split()).replace("} ", "}\n") if tag == "style" else text
            yield f"\n<{tag}>\n{rules}\n</{tag}>\n"
        yield _format_attributes(element, selectors) if "src" in element.attrib else ""
        return
    attributes = _format_attributes(element, selectors)
    is_shown = bool(attributes) or tag not in (*BLOCK_TAGS, *CELL_TAGS)
    separator = "\n" if tag in (*BLOCK_TAGS, "pre", "li") else ""
    is_preformatted = is_preformatted or tag == "pre"
    yield separator + f"<{tag}{attributes}>" * is_shown + _escape_text(text, is_preformatted)
    for child in element:
        yield from _serialize_element(child, selectors, is_preformatted)
        yield _escape_text(child.tail or "", is_preformatted)
    yield f"</{tag}>" * is_shown + separator
    if tag in CELL_TAGS and element.getnext() is not None:
        yield " | "


def _format_attributes(element: lxml.html.HtmlElement, selectors: set[str]) -> str:
    attributes = dict(element.attrib)
    names = attributes.pop("class", "").split()
    if names := [n for n in names if f".{n}" in selectors or not DEFAULT_CLASS.fullmatch(n)]:
        attributes["class"] = " ".join(names)
    if (name := attributes.get("id", "")).startswith("T_") and f"#{name}" not in selectors:
        del attributes["id"]
    return "".join(
        f' {name}="{" ".join(value.split())}"'
        for name, value in sorted(attributes.items())
        if (element.tag, name, value) not in DEFAULT_ATTRIBUTES and name not in ("halign", "valign")
    )


def _escape_text(text: str, is_preformatted: bool) -> str:
    text = re.sub(r"[|\\]|<(?=[a-z/])", r"\\\g<0>", text)
    return text.replace(" ", "\0") if is_preformatted else text.replace("\n", " ")


def summarize_svg(svg: str) -> list[str]:
    parser = etree.XMLParser(recover=True, remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        root = etree.fromstring(_normalize_names(svg).strip().encode(), parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None:
        return svg.splitlines()
    etree.strip_elements(root, "{*}metadata", with_tail=False)  # it has the date of creation
    # Libraries generate identifiers at random.
    ids = {name: f"id{index}" for index, name in enumerate(root.xpath("//@id"), 1)}

    def rename_ids(text: str) -> str:
        return ID_REFERENCE.sub(lambda match: ids.get(match[0], match[0]), text)

    lines = []
    for element in root.iter(etree.Element):
        tag, text = etree.QName(element).localname, element.text or ""
        attributes = [
            f'{name.rpartition("}")[2]}="{ids[value] if name == "id" else rename_ids(value)}"'
            for name, value in sorted(element.items())
        ]
        text = rename_ids(text) if tag == "style" else text
        tail = f"</{tag}> {element.tail}" if (element.tail or "").strip() else ""
        indent = "  " * sum(1 for _ in element.iterancestors())
        lines.append(indent + " ".join(f"<{' '.join([tag, *attributes])}> {text} {tail}".split()))
    return lines
