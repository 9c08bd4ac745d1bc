"""Builds the context for the theme's templates."""

import textwrap
from collections.abc import Iterator
from copy import deepcopy
from html import escape
from typing import Any, cast
from urllib.parse import quote

from docutils import nodes
from lxml import html
from lxml.html import HtmlElement
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment

from regbook.formats.html.live_charts import add_live_charts
from regbook.formats.html.plain_text import extract_plain_text
from regbook.formats.html.postprocess import get_inner_html, postprocess_body
from regbook.formats.html.search import index_page
from regbook.formats.html.toc import TableOfContents
from regbook.formats.math_line_breaks import add_math_line_breaks
from regbook.publish.build_state import get_build_state
from regbook.publish.priorities import Priority

MAX_DESCRIPTION_LENGTH = 200
# The default size limit truncates a page that has a large embedded image.
PARSER = html.HTMLParser(huge_tree=True)


class TocCache:
    toc: TableOfContents | None = None


def get_toc(app: Sphinx) -> TableOfContents:
    cache = get_build_state(app).get_store(TocCache)
    cache.toc = cache.toc or TableOfContents(cast(StandaloneHTMLBuilder, app.builder))
    return cache.toc


def invalidate_toc(app: Sphinx, env: BuildEnvironment) -> None:
    get_build_state(app).get_store(TocCache).toc = None


def update_page_context(
    app: Sphinx,
    pagename: str,
    template: str,
    context: dict[str, Any],
    doctree: nodes.document | None,
) -> None:
    options, toc = context["book_options"], get_toc(app)
    context |= {
        "author": app.config.author,
        "base_url": app.config.html_baseurl and app.config.html_baseurl.rstrip("/") + "/",
        "description": get_build_state(app).book.config.description or app.config.html_title,
        "extra_footer": options.get("extra_footer", ""),
        "outline": "",
        "locators": toc.get_locators,
        "repository_links": list(get_repository_links(app, options, pagename)),
    }
    if doctree is not None:
        body = html.fragment_fromstring(context["body"], create_parent="div", parser=PARSER)
        postprocess_body(body)
        add_live_charts(app, pagename, body)
        if (heading := body.find(".//h1")) is not None:
            context["plain_title"] = extract_plain_text(heading)
        paragraphs = (extract_plain_text(paragraph) for paragraph in body.iterfind("section/p"))
        if first_paragraph := next(filter(None, paragraphs), None):
            context["description"] = textwrap.shorten(
                first_paragraph, MAX_DESCRIPTION_LENGTH, placeholder=" …"
            )
        index_page(app, pagename, context.get("plain_title", pagename), body)
        add_math_line_breaks(body)
        context |= {"body": get_inner_html(body), "outline": render_outline(body)}
    context["contents"] = toc.render_for_page(pagename, context["content_root"], context["outline"])


def render_outline(body: HtmlElement) -> str:
    """Return a list of links to the page's `h2` sections, or "" if there are fewer than two."""
    items = []
    for section in body.iterfind("section/section[h2]"):
        heading = deepcopy(section.findall("h2")[0])
        for decoration in heading.find_class("section-number") + heading.find_class("headerlink"):
            decoration.drop_tree()
        for link in heading.findall(".//a"):
            link.drop_tag()
        target = escape(section.get("id", ""))
        items.append(f'<li><a href="#{target}"><span>{get_inner_html(heading)}</span></a></li>')
    return f'<ul class="outline">{"".join(items)}</ul>' if len(items) > 1 else ""


def get_repository_links(
    app: Sphinx, options: dict[str, Any], pagename: str
) -> Iterator[tuple[str, str]]:
    """Yield the label and URL for each of Jupyter Book's `html: use_..._button` settings."""
    url = options.get("repository_url", "").rstrip("/")
    if options.get("use_edit_page_button") and pagename in app.env.all_docs:
        source = str(app.env.doc2path(pagename, base=False)).replace("\\", "/")
        segments = (options["repository_branch"], options["path_to_docs"].strip("/"), source)
        yield "Edit this page", f"{url}/edit/{quote('/'.join(filter(None, segments)))}"
    if options.get("use_issues_button"):
        yield "Report a problem", f"{url}/issues/new"
    if options.get("use_repository_button"):
        yield "Repository", url


def collect_extra_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    pages = {"404": "404.html", "index": "redirect.html", "search": "search.html"}
    for pagename, template in pages.items():
        if pagename not in app.env.all_docs:
            yield pagename, {}, template


def setup(app: Sphinx) -> None:
    app.connect("env-updated", invalidate_toc)
    app.connect("html-page-context", update_page_context, Priority.FILL_PAGE)
    app.connect("html-collect-pages", collect_extra_pages)
