"""Converts a resolved doctree to the Markdown dialect that Jupyter renders."""

import mimetypes
import re
import textwrap
from base64 import b64encode
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from urllib.parse import urljoin

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.nodes import traverse_parent

from regbook.formats.notebook.derivations import format_aligned
from regbook.publish.markup.derivation_layout import has_class
from regbook.publish.markup.derivations import derivation
from regbook.publish.markup.questions import choice_list

SPECIAL_CHARACTER = re.compile(r"[\\`*_#|~]|\](?=\()")
# Jupyter detects maths after it removes Markdown escapes, so a literal dollar needs a tag.
ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", "$": "<span>$</span>", "\n": " "})
HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
OMITTED_NODE_TYPES = (nodes.Invisible, nodes.system_message, nodes.label, addnodes.toctree)
OMITTED_CLASSES = {"print-only", "feedback", "sd-summary-state-marker"}
INLINE_TEMPLATES: dict[type, str] = {nodes.emphasis: "*{}*", nodes.strong: "**{}**"}
INLINE_TEMPLATES |= {nodes.superscript: "<sup>{}</sup>", nodes.subscript: "<sub>{}</sub>"}

type NotebookBlock = str | int  # Markdown, or the index of one of the page's code cells


class MarkdownWriter:
    def __init__(self, app: Sphinx, docname: str, cell_lines: dict[int, int]) -> None:
        self.pending_cell_lines = dict(cell_lines)
        self.app = app
        self.docname = docname
        self.page_url = app.config.html_baseurl and urljoin(
            app.config.html_baseurl.rstrip("/") + "/", app.builder.get_target_uri(docname)
        )

    def render_blocks(self, node: nodes.Node, depth: int = 0) -> Iterator[NotebookBlock]:
        if not isinstance(node, nodes.Element) or is_omitted(node):
            return
        match node:
            case _ if "cell_index" in node:
                yield node["cell_index"]
                for title in node.findall(lambda n: isinstance(n, nodes.caption | nodes.title)):
                    yield from self.render_blocks(title)
            case nodes.title() if isinstance(node.parent, nodes.section):
                yield f"{'#' * depth} {self.render_inline(node)}"
            case nodes.caption() | nodes.title() if node.parent.tagname in ("figure", "table"):
                number = self.format_number(node.parent)
                yield (f"**{number}** " if number else "") + self.render_inline(node)
            case nodes.title() | nodes.rubric() | nodes.term():
                title_text = f"{self.format_number(node.parent)} {self.render_inline(node).strip()}"
                yield f"**{title_text.strip()}**"
            case derivation():
                yield from self.render_derivation(node)
            case nodes.math_block():
                yield self.render_display_math(
                    node.astext(), node.get("number"), node.get("nowrap")
                )
            case nodes.literal_block() | nodes.doctest_block():
                fence = "`" * max(3, count_longest_backtick_run(node.astext()) + 1)
                language = node.get("language", "").replace("default", "")
                yield f"{fence}{language}\n{node.astext().rstrip()}\n{fence}"
            case nodes.bullet_list() | nodes.enumerated_list():
                yield self.render_list(node)
            case choice_list():
                for index, item in enumerate(node.children):
                    yield f"({chr(ord('a') + index)}) {self.render_text(item)}"
            case nodes.tgroup():
                yield self.render_table(node)
            case nodes.footnote():
                yield f"<sup>{node[0].astext()}</sup> {self.render_text(node)}"
            case nodes.block_quote():
                yield format_block_quote(self.render_text(node))
            case nodes.Admonition() if node.get("type") != "solution":
                yield from self.render_admonition(node, depth)
            case nodes.TextElement() | nodes.image():
                yield self.render_inline(node).strip()
            case _:
                yield from self.render_children(node, depth + isinstance(node, nodes.section))

    def render_children(self, node: nodes.Element, depth: int) -> Iterator[NotebookBlock]:
        is_top_level = isinstance(node, nodes.section) and bool(node["names"] or node["dupnames"])
        for child in node.children:
            # A cell that renders nothing has no node, so its line determines its position.
            if is_top_level and child.source == node.source:
                preceding_indices = [
                    i for i, line in self.pending_cell_lines.items() if line < (child.line or 0)
                ]
                for index in preceding_indices:
                    del self.pending_cell_lines[index]
                    yield index
            yield from self.render_blocks(child, depth)

    def render_text(self, node: nodes.Node) -> str:
        assert isinstance(node, nodes.Element)
        return "\n\n".join(str(block) for block in self.render_children(node, 3) if block)

    def render_admonition(self, node: nodes.Element, depth: int) -> Iterator[NotebookBlock]:
        if type(node).__module__ == nodes.__name__ and not isinstance(node, nodes.admonition):
            yield format_block_quote(f"**{node.tagname.title()}**\n\n{self.render_text(node)}")
        elif any(isinstance(block, int) for block in self.render_children(node, depth)):
            yield from self.render_children(node, depth)
        else:
            yield format_block_quote(self.render_text(node))

    def render_derivation(self, node: derivation) -> Iterator[str]:
        """A sentence ends a display, and the last display has the number."""
        steps, *notes = node.children
        last_part = [part for part in steps.children if not has_class(part, "step-text")][-1]
        for is_text, group in groupby(steps.children, lambda part: has_class(part, "step-text")):
            parts = list(group)
            if is_text:
                yield from (self.render_inline(part).strip() for part in parts)
            else:
                number = node.get("number") if parts[-1] is last_part else None
                yield self.render_display_math(format_aligned(parts), number)
        yield from (self.render_inline(note) for note in notes if has_class(note, "conditions"))

    def render_list(self, node: nodes.Element) -> str:
        items = []
        for number, item in enumerate(node.children, node.get("start", 1)):
            marker = f"{number}. " if isinstance(node, nodes.enumerated_list) else "- "
            items.append(
                marker + textwrap.indent(self.render_text(item), " " * len(marker)).lstrip()
            )
        return "\n".join(items)

    def render_table(self, group: nodes.tgroup) -> str:
        def render_entry(entry: nodes.Node) -> str:
            return re.sub(r"(?<!\\)\|", r"\\|", self.render_text(entry)).replace("\n", " ")

        rows = [[render_entry(entry) for entry in row.children] for row in group.findall(nodes.row)]
        column_count = max(map(len, rows), default=0)
        header = rows.pop(0) if group.next_node(nodes.thead) else [""] * column_count
        return "\n".join(
            f"| {' | '.join(row)} |" for row in (header, ["---"] * column_count, *rows)
        )

    def render_display_math(self, tex: str, number: object, is_environment: object = False) -> str:
        tex = re.sub(r"\n\s*\n", "\n", tex.strip())
        tag = f" \\tag{{{number}}}" if number and not is_environment else ""
        return f"$$\n{tex}{tag}\n$$"

    def format_number(self, node: nodes.Element) -> str:
        """Return a label such as `Figure 5.1`, or "" if `node` is not numbered."""
        for figure_type, numbers in self.app.env.toc_fignumbers.get(self.docname, {}).items():
            if node["ids"] and (number := numbers.get(node["ids"][0])):
                name = self.app.config.numfig_format.get(figure_type, "%s")
                name = f"{node['realtype'].title()} %s" if "realtype" in node else name
                return str(name % ".".join(map(str, number))).strip()
        return ""

    def render_inline(self, node: nodes.Node) -> str:
        if not isinstance(node, nodes.Element):
            return SPECIAL_CHARACTER.sub(r"\\\g<0>", node.astext()).translate(ENTITIES)
        if is_omitted(node):
            return ""
        match node:
            case nodes.math():
                tex = node.astext()
                if list(traverse_parent(node, nodes.entry)):  # `|` would end the table cell
                    tex = tex.replace("\\|", "\\Vert{}").replace("|", "\\vert{}")
                return f"${' '.join(tex.split())}$"
            case nodes.raw():
                is_html = "html" in node["format"].split()
                return HTML_COMMENT.sub("", node.astext()) if is_html else ""
            case nodes.literal():
                delimiter = "`" * (count_longest_backtick_run(node.astext()) + 1)
                space = " " * (len(delimiter) > 1)
                return f"{delimiter}{space}{node.astext()}{space}{delimiter}"
            case nodes.footnote_reference():
                return f"<sup>{node.astext()}</sup>"
            case nodes.image():
                alt_text = self.render_inline(nodes.Text(node.get("alt", "")))
                return f"![{alt_text}]({self.get_image_url(node)})"
        text = "".join(map(self.render_inline, node.children))
        if isinstance(node, nodes.reference):
            url = urljoin(self.page_url, node.get("refuri") or f"#{node.get('refid', '')}")
            # Without `html: baseurl`, the site's URL is unknown.
            return f"[{text}](<{url}>)" if re.match(r"\w+:", url) else text
        return INLINE_TEMPLATES.get(type(node), "{}").format(text)

    def get_image_url(self, node: nodes.image) -> str:
        path = Path(self.app.srcdir, node["uri"])
        if not path.is_file():
            return str(node["uri"])
        return (
            f"data:{mimetypes.guess_type(path)[0]};base64,{b64encode(path.read_bytes()).decode()}"
        )


def is_omitted(node: nodes.Element) -> bool:
    return isinstance(node, OMITTED_NODE_TYPES) or not OMITTED_CLASSES.isdisjoint(node["classes"])


def format_block_quote(text: str) -> str:
    """Quote `text`, unless it has display maths, where Jupyter would parse `>` as TeX."""
    return text if "$$" in text else "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def count_longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
