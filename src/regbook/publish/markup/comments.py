"""Removes comments, which Sphinx would copy into the HTML."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

from regbook.publish.priorities import Priority

# A raw node may hold half an element, which an HTML parser would close.
HTML_COMMENT = re.compile(
    r"(<(script|style)\b.*?</\2\s*>)|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE
)


class RemoveComments(SphinxTransform):
    default_priority = Priority.REMOVE_COMMENTS

    def apply(self, **options: Any) -> None:
        for node in list(self.document.findall(nodes.Element)):
            if isinstance(node, nodes.comment):
                node.parent.remove(node)
            elif isinstance(node, nodes.raw) and "<!--" in (html := node.astext()):
                node[:] = [nodes.Text(HTML_COMMENT.sub(lambda match: match[1] or "", html))]


def setup(app: Sphinx) -> None:
    app.add_transform(RemoveComments)
