"""Reports images without alt text, which take their caption instead, and remote content."""

import re
from collections.abc import Iterator
from typing import Any

import lxml.html
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util.nodes import traverse_parent

from regbook.publish.diagnostics import report_diagnostic
from regbook.publish.markup.charts import chart
from regbook.publish.priorities import Priority

REMOTE_URL = re.compile(r"(?i)\s*(https?:)?//")
LOADED_URLS = ".//@src | .//@poster | .//@data | .//link/@href"
CSS_URL = re.compile(r"""(?i)(?:url\(|@import)\s*["']?([^\s"')]+)""")


class KeepImageLines(SphinxTransform):
    default_priority = Priority.KEEP_IMAGE_LINES

    def apply(self, **options: Any) -> None:
        for image in self.document.findall(nodes.image):
            image.rawsource = image.rawsource or image["uri"]


def _validate_images(app: Sphinx, doctree: nodes.document) -> None:
    for node in doctree.findall(nodes.Element):
        for rule, message in _find_errors(node):
            report_diagnostic(app.env, rule, message, node)
        if isinstance(node, chart | nodes.image) and not node.get("alt", "").strip():
            node["alt"] = _find_caption(node)


def _find_caption(image: nodes.Element) -> str:
    captions = [*figure.findall(nodes.caption) for figure in traverse_parent(image, nodes.figure)]
    return captions[0].astext() if captions else ""


def _find_errors(node: nodes.Element) -> Iterator[tuple[str, str]]:
    urls = []
    if isinstance(node, chart) and not node["alt"].strip():
        yield "alt-text", "this chart has no alt text; give its cell an `:alt:` option"
    elif isinstance(node, nodes.image):
        if not node.get("alt", "").strip():
            yield "alt-text", "this image has no alt text; describe it with `:alt:`"
        urls = [node["uri"]]
    elif isinstance(node, nodes.raw):
        fragment = lxml.html.fragment_fromstring(f"<div>{node.astext()}</div>", create_parent="div")
        if fragment.xpath(".//img[not(normalize-space(@alt))]"):
            yield "alt-text", "this <img> has no alt text; give it an `alt` attribute"
        urls = fragment.xpath(LOADED_URLS) + [*s.split(",") for s in fragment.xpath(".//@srcset")]
        urls += CSS_URL.findall(" ".join(fragment.xpath(".//@style | .//style/text()")))
    for url in filter(REMOTE_URL.match, urls):
        message = f"{url.strip()} is loaded from another host; save it in the book, or link to it"
        yield "remote-content", message


def setup(app: Sphinx) -> None:
    app.add_transform(KeepImageLines)
    app.connect("doctree-read", _validate_images)
