"""Collects the terms that each chapter defines, for the glossary and the index."""

from typing import override

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.domains.std import Glossary
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.docutils import SphinxDirective

from regbook.publish.build_state import get_build_state
from regbook.publish.priorities import Priority


class all_terms(nodes.General, nodes.Element):
    """The placeholder for the book's glossary."""


class Definitions(dict[str, list[nodes.Element]]):
    """Each page's glossary entries, by docname."""


class AllTermsDirective(SphinxDirective):
    @override
    def run(self) -> list[nodes.Node]:
        return [all_terms()]


class LineNumberedGlossary(Glossary):
    @override
    def run(self) -> list[nodes.Node]:
        # MyST counts the lines of a directive's body from zero.
        first_line = self.lineno + self.content_offset + 1
        self.content.items = [(source, first_line + line) for source, line in self.content.items]
        return super().run()


class IndexDefinitions(SphinxTransform):
    """Adds an index entry for each term in bold, which marks its definition."""

    default_priority = Priority.INDEX_DEFINITIONS

    def apply(self, **kwargs: object) -> None:
        # A term that opens a sentence is indexed as the glossary spells it.
        spellings = {t.astext().lower(): t.astext() for t in self.document.findall(nodes.term)}
        for link in list(self.document.findall(addnodes.pending_xref)):
            if link["reftype"] == "term" and isinstance(link.parent, nodes.strong):
                term = spellings.get(link["reftarget"].lower(), link["reftarget"])
                anchor = f"index-{self.env.new_serialno('index')}"
                link.parent["ids"].append(anchor)
                link.parent += addnodes.index(entries=[("single", term, anchor, "main", None)])


class ExpandGlossary(SphinxPostTransform):
    default_priority = Priority.EXPAND_GLOSSARY

    @override
    def run(self, **kwargs: object) -> None:
        for placeholder in list(self.document.findall(all_terms)):
            entries = [
                _create_entry(item, docname, self.env)
                for docname, items in get_build_state(self.env).get_store(Definitions).items()
                for item in items
            ]
            entries.sort(key=lambda entry: entry[0].astext().casefold())
            placeholder.replace_self(nodes.definition_list("", *entries, classes=["glossary"]))


def _create_entry(item: nodes.Element, docname: str, env: BuildEnvironment) -> nodes.Element:
    entry = item.deepcopy()
    for node in list(entry.findall(nodes.Element)):
        node["ids"] = []
        if isinstance(node, addnodes.index):
            node.parent.remove(node)
        elif isinstance(node, addnodes.pending_xref):
            node["refdoc"] = env.docname
    number = ".".join(map(str, env.toc_secnumbers.get(docname, {}).get("") or ()))
    chapter = addnodes.pending_xref(
        "",
        nodes.inline("", f"Chapter\N{NO-BREAK SPACE}{number}"),
        refdomain="std",
        reftype="doc",
        reftarget=f"/{docname}",
        refexplicit=bool(number),  # or else the page's title
    )
    paragraphs = list(entry.findall(nodes.paragraph))
    for paragraph in paragraphs[-1:]:
        paragraph += [nodes.Text(" See "), chapter, nodes.Text(".")]
    return entry


def _collect_definitions(app: Sphinx, doctree: nodes.document) -> None:
    items = [
        item.deepcopy()
        for glossary in doctree.findall(addnodes.glossary)
        for item in glossary.findall(nodes.definition_list_item)
    ]
    for node in [*item.findall() for item in items]:
        node.document = None  # type: ignore[assignment]  # or the whole doctree would stay in memory
    get_build_state(app).get_store(Definitions)[app.env.docname] = list(items)


def setup(app: Sphinx) -> None:
    app.add_directive_to_domain("std", "glossary", LineNumberedGlossary, override=True)
    app.add_directive("all-terms", AllTermsDirective)
    app.add_transform(IndexDefinitions)
    app.add_post_transform(ExpandGlossary)
    app.connect("doctree-read", _collect_definitions, Priority.COLLECT_DEFINITIONS)
