"""The text of references: to a chapter, to an omitted page, to a title with maths, to a work."""

from typing import cast, override

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.domains.std import StandardDomain
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.nodes import clean_astext

from regbook.project.pages import read_page
from regbook.publish.build_state import get_build_state
from regbook.publish.priorities import Priority


class MathTitles(dict[str, dict[str, list[nodes.Node]]]):
    """The children of each title that contains maths, by docname and plain text."""


class OmittedTargets:
    """What the pages that this edition omits would have defined."""

    def __init__(self) -> None:
        self.title_by_label: dict[str, str] = {}
        self.terms: set[str] = set()


class NameChapters(SphinxPostTransform):
    """Makes `{numref}` say "Chapter 5", where Sphinx would say "Section 5"."""

    default_priority = Priority.NAME_CHAPTERS

    @override
    def run(self, **kwargs: object) -> None:
        labels = cast(StandardDomain, self.env.get_domain("std")).labels
        for link in self.document.findall(addnodes.pending_xref):
            if link["reftype"] == "numref" and not link["refexplicit"]:
                docname, anchor, title = labels.get(link["reftarget"], ("", "", ""))
                numbers = self.env.toc_secnumbers.get(docname, {})
                # Sphinx stores a page's own number under the empty anchor.
                is_page = len(numbers.get("", ())) == 1 and f"#{anchor}" not in numbers
                if is_page and title == self.env.titles[docname].astext():
                    link[:] = [nodes.inline("", "Chapter %s")]
                    link["refexplicit"] = True


class UnlinkOmittedPages(SphinxPostTransform):
    """Replaces each reference into an omitted page with plain text."""

    default_priority = Priority.UNLINK_OMITTED_PAGES

    @override
    def run(self, **kwargs: object) -> None:
        omitted = get_build_state(self.env).get_store(OmittedTargets)
        if not omitted.title_by_label and not omitted.terms:
            return
        for link in list(self.document.findall(addnodes.pending_xref)):
            target = link["reftarget"].lower()
            if link["reftype"] == "term":
                if target in omitted.terms:
                    link.replace_self(nodes.Text(link.astext()))
            elif title := omitted.title_by_label.get(target):
                link.replace_self(nodes.Text(f"“{title}” (not in this edition)"))


def _read_omitted_pages(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    state = get_build_state(app)
    omitted = state.get_store(OmittedTargets)
    for path in state.book.omitted_pages:
        page = read_page(state.book, path)
        title = next((element.text for element in page.find_elements("title")), path.stem)
        omitted.title_by_label |= {
            label.text.lower(): title for label in page.find_elements("label")
        }
        glossaries = [e.text for e in page.find_elements("directive") if e.name == "glossary"]
        lines = [*glossary.split("\n") for glossary in glossaries]
        omitted.terms |= {line.strip().lower() for line in lines if line[:1].strip()}


def _collect_math_titles(app: Sphinx, doctree: nodes.document) -> None:
    get_build_state(app).get_store(MathTitles)[app.env.docname] = {
        clean_astext(title): [
            child.deepcopy() if isinstance(child, nodes.math) else nodes.Text(child.astext())
            for child in title.children
        ]
        for title in doctree.findall(nodes.Element)
        if isinstance(title, nodes.title | nodes.caption) and title.next_node(nodes.math)
    }


def _restore_math_in_links(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Sphinx copies a title as plain text, which would show its maths as TeX."""
    titles = {**titles for titles in get_build_state(app).get_store(MathTitles).values()}
    for link in doctree.findall(nodes.reference) if titles else ():
        if link.get("internal") and (children := titles.get(link.astext())):
            link[:] = [child.deepcopy() for child in children]


def _remove_citation_labels(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """A book that cites by author and year does not need a [1] before each reference."""
    if getattr(app.config, "bibtex_reference_style", "") == "author_year":
        for citation in doctree.findall(nodes.citation):
            citation[:] = [child for child in citation if not isinstance(child, nodes.label)]


def setup(app: Sphinx) -> None:
    app.connect("env-before-read-docs", _read_omitted_pages)
    app.connect("doctree-read", _collect_math_titles)
    app.connect("doctree-resolved", _restore_math_in_links)
    app.connect("doctree-resolved", _remove_citation_labels)
    app.add_post_transform(UnlinkOmittedPages)
    app.add_post_transform(NameChapters)
