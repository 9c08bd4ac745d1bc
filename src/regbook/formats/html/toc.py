"""The table of contents in every page's sidebar, rendered once per build."""

from html import escape
from typing import cast

from docutils import nodes
from sphinx import addnodes
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.domains.index import IndexDomain

# Replaced by the relative URL of the site's root. No title can contain it.
ROOT_PLACEHOLDER = "\0"


class TableOfContents:
    def __init__(self, builder: StandaloneHTMLBuilder) -> None:
        self.builder = builder
        self.env = builder.env
        self.links: dict[str, str] = {}
        self.page_labels: dict[str, str] = {}
        root_docname = self.env.config.root_doc
        root_link = self._render_link(root_docname, None)
        self.html = f"<ul><li>{root_link}</li></ul>{self._render_children(root_docname)}"
        index_entries = cast(IndexDomain, self.env.get_domain("index")).entries
        if "genindex" not in self.links and any(index_entries.values()):
            index_link = self._render_link("genindex", "Index")
            self.html = f"{self.html.removesuffix('</ul>')}<li>{index_link}</li></ul>"

    def render_for_page(self, docname: str, root_url: str, outline: str) -> str:
        """Return the HTML with `docname` marked as the current page, and `outline` under it."""
        html = self.html
        if link := self.links.get(docname):
            current_link = link.replace("<a ", '<a aria-current="page" ', 1)
            html = html.replace(link, current_link + outline, 1)
        return html.replace(ROOT_PLACEHOLDER, escape(root_url))

    def get_locators(self, links: list[tuple[str, str]]) -> list[tuple[str, str, str]]:
        """Return (is_main, URL, label) for the first of `links` to each page, in book order."""
        first_links = {url.partition("#")[0]: (is_main, url) for is_main, url in reversed(links)}
        return [
            (*first_links[page], label)
            for page, label in self.page_labels.items()
            if page in first_links
        ]

    def _render_children(self, docname: str) -> str:
        parts = []
        for toctree in self.env.tocs.get(docname, nodes.Element()).findall(addnodes.toctree):
            if toctree.get("caption"):
                parts.append(f'<p class="part">{escape(toctree["caption"])}</p>')
            items = "".join(
                self._render_item(target, title) for title, target in toctree["entries"]
            )
            parts.append(f"<ul>{items}</ul>")
        return "".join(parts)

    def _render_item(self, target: str, title: str | None) -> str:
        if "://" in target:
            return f'<li><a href="{escape(target)}">{escape(title or target)}</a></li>'
        if target in self.links:
            return ""
        return f"<li>{self._render_link(target, title)}{self._render_children(target)}</li>"

    def _render_link(self, docname: str, title: str | None) -> str:
        heading = self.env.titles.get(docname, nodes.title(text=docname))
        if title or all(isinstance(child, nodes.Text) for child in heading.children):
            title_html = escape(title or heading.astext())
        else:
            title_html = self.builder.render_partial(heading.deepcopy())["title"]
        number = ".".join(map(str, self.env.toc_secnumbers.get(docname, {}).get("") or ()))
        label = f'<span class="number">{number}</span> ' if number else ""
        url = self.builder.get_target_uri(docname)
        self.page_labels[url] = f"Chapter\N{NO-BREAK SPACE}{number}" if number else heading.astext()
        self.links[docname] = (
            f'<a href="{ROOT_PLACEHOLDER}{url}">{label}<span>{title_html}</span></a>'
        )
        return self.links[docname]
