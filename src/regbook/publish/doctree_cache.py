"""Keeps a pruned copy of each doctree in memory, from which Sphinx assigns and resolves numbers.

Sphinx would otherwise unpickle a whole page for every `{numref}` that points to it, and every
page whenever the book is renumbered.
"""

from contextlib import AbstractContextManager, ExitStack

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from regbook.publish.build_state import get_build_state
from regbook.publish.internals import substitute_doctrees, wrap_numref_resolution
from regbook.publish.priorities import Priority

UNPRUNED_TYPES = (addnodes.toctree, nodes.caption, nodes.title)


class PrunedDoctrees(dict[str, nodes.Element]):
    """By docname."""


def _prune_tree(node: nodes.Element) -> nodes.Element:
    pruned = node.copy()
    for child in node.children:
        if isinstance(child, UNPRUNED_TYPES):
            pruned += child.deepcopy()
        elif isinstance(child, nodes.Element) and _has_numberable_node(child):
            pruned += _prune_tree(child)
    return pruned


def _has_numberable_node(node: nodes.Element) -> bool:
    if node["ids"] or isinstance(node, (nodes.literal_block, *UNPRUNED_TYPES)):
        return True
    return any(isinstance(c, nodes.Element) and _has_numberable_node(c) for c in node.children)


def _store_doctree(app: Sphinx, doctree: nodes.document) -> None:
    pruned = _prune_tree(doctree)
    assert isinstance(pruned, nodes.document)
    pruned.ids = {name: node for node in pruned.findall(nodes.Element) for name in node["ids"]}
    get_build_state(app).get_store(PrunedDoctrees)[app.env.docname] = pruned


def _use_pruned_doctrees(env: BuildEnvironment) -> AbstractContextManager[None]:
    return substitute_doctrees(env, get_build_state(env).get_store(PrunedDoctrees))


def setup(app: Sphinx) -> None:
    numbering = ExitStack()

    def begin_numbering(app: Sphinx, env: BuildEnvironment) -> list[str]:
        numbering.enter_context(_use_pruned_doctrees(env))
        return []

    def end_numbering(app: Sphinx, env: BuildEnvironment) -> list[str]:
        numbering.close()
        return []

    wrap_numref_resolution(app, _use_pruned_doctrees)
    app.connect("doctree-read", _store_doctree, Priority.CACHE_DOCTREE)
    app.connect("env-get-updated", begin_numbering, Priority.BEGIN_NUMBERING)
    app.connect("env-get-updated", end_numbering, Priority.END_NUMBERING)
