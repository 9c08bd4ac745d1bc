"""The search index: the text of every section, which `search.js` ranks and excerpts.

Sphinx's own search fetches whole pages for its excerpts, which fails from `file://`, and it is
case-insensitive for acronyms.
"""

import json
from pathlib import Path
from typing import Any, cast

from lxml.html import HtmlElement
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder

from regbook.formats.html.plain_text import extract_plain_text
from regbook.publish.build_state import get_build_state

INDEX_PREFIX = "const regbookIndex = "
HEADING_XPATH = "h1 | h2 | h3 | h4 | h5 | h6"


class SearchIndex(dict[str, dict[str, Any]]):
    """Each written page's entry, by docname. It persists across a preview's partial rebuilds."""


def disable_sphinx_search(app: Sphinx) -> None:
    cast(StandaloneHTMLBuilder, app.builder).search = False


def index_page(app: Sphinx, docname: str, title: str, body: HtmlElement) -> None:
    index = get_build_state(app).get_store(SearchIndex)
    if {"nosearch", "no-search"} & app.env.metadata[docname].keys():
        index.pop(docname, None)
        return
    # Unnumbered pages, such as the glossary, rank below the chapters that teach a term.
    is_numbered = bool(app.env.toc_secnumbers.get(docname))
    sections = []
    for section in body.xpath(f".//section[{HEADING_XPATH}]"):
        heading = extract_plain_text(section.xpath(HEADING_XPATH)[0])
        text = extract_plain_text(section, skip_tag="section")
        terms = section.xpath("p/strong | dl/dt | div/dl/dt")
        sections.append(
            {
                "id": section.get("id"),
                "heading": heading,
                "text": text.removeprefix(heading).strip(),
                "terms": "; ".join(map(extract_plain_text, terms)),
                "isReference": not is_numbered,
            }
        )
    url = app.builder.get_target_uri(docname)
    index[docname] = {"url": url, "title": title, "sections": sections}


def write_index(app: Sphinx, error: Exception | None) -> None:
    index = get_build_state(app).get_store(SearchIndex)
    if not error:
        pages = sorted(index.values(), key=lambda page: page["url"])
        source = INDEX_PREFIX + json.dumps(pages, ensure_ascii=False)
        Path(app.outdir, "searchindex.js").write_text(source)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", disable_sphinx_search)
    app.connect("build-finished", write_index)
