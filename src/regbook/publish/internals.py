"""Every private API of Sphinx, MyST and their extensions that regbook uses.

tests/publish/test_internals.py has a test for each, so that an upgrade fails there first.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, override

from docutils import nodes
from markdown_it.tree import SyntaxTreeNode
from myst_nb.core.execute.base import NotebookClientBase
from myst_nb.core.loggers import SphinxDocLogger
from myst_nb.core.nb_to_tokens import notebook_to_tokens
from myst_nb.core.render import NbElementRenderer
from myst_nb.sphinx_ import NbMetadataCollector, Parser, SphinxNbRenderer
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.domains.math import MathDomain
from sphinx.domains.std import StandardDomain
from sphinx.environment import BuildEnvironment
from sphinx.environment.collectors.toctree import TocTreeCollector
from sphinx.util.parallel import SerialTasks

# MyST-NB


class NotebookParser(Parser):
    def render_notebook(
        self,
        notebook: NotebookNode,
        document: nodes.document,
        config: MdParserConfig,
        renderer_type: type[NotebookRenderer],
        output_renderer_type: type[NbElementRenderer],
    ) -> None:
        """Do what MyST-NB's `Parser.parse` does after it has read and executed a notebook."""
        env, logger = document.settings.env, SphinxDocLogger(document)
        parser = create_md_parser(config, renderer_type)
        renderer: Any = parser.renderer
        parser.options.update(document=document, nb_config=env.mystnb_config)
        document["nb_renderer"] = output_renderer = output_renderer_type(renderer, logger)
        parser_state: dict[str, Any] = {}
        renderer.setup_render(parser.options, parser_state)
        tokens = notebook_to_tokens(notebook, parser, parser_state, logger)
        with NotebookClientBase(notebook, None, env.mystnb_config, logger) as client:
            parser.options["nb_client"] = client
            renderer.render(tokens, parser.options, parser_state)
        del document["nb_renderer"]
        if client.glue_data:  # other pages paste from this file
            path, content = f"{env.docname}.glue.json".split("/"), json.dumps(client.glue_data)
            output_renderer.write_file(path, content.encode(), overwrite=True)
            NbMetadataCollector.set_doc_data(env, env.docname, "glue", list(client.glue_data))


class NotebookRenderer(SphinxNbRenderer):
    """MyST-NB's renderer, with MyST's line numbers inside directives corrected."""

    _padding_line_count = 0
    _is_including = False

    def find_included_line(self, text: str) -> int | None:
        """Return the line of its own file on which an included `text` starts."""
        return None

    def get_cell_outputs(self, cell_index: int) -> list[NotebookNode]:
        return self.nb_client.code_cell_outputs(cell_index)[1]

    @override
    def render_directive(self, token: SyntaxTreeNode, name: str, *args: Any, **kwargs: Any) -> None:
        outer = self._padding_line_count, self._is_including
        if token.token and token.map:
            # MyST prepends a line to a body that starts with a colon fence, and then counts it.
            is_padded = token.content.count("\n") == token.map[1] - token.map[0] - 1
            self._padding_line_count = int(is_padded and token.content.startswith("\n:::"))
            # It also counts a trailing blank line as a line of options.
            token.token = token.token.copy(content=token.content.rstrip() + "\n")
        self._is_including = name == "include"
        try:
            super().render_directive(token, name, *args, **kwargs)
        finally:
            self._padding_line_count, self._is_including = outer

    @override
    def nested_render_text(
        self, text: str, lineno: int, inline: bool = False, *args: Any, **kwargs: Any
    ) -> None:
        if self._is_including and (first_line := self.find_included_line(text)):
            lineno = first_line - 1  # MyST adds a character offset to the line
        else:  # inline text is on the given line, and MyST would put it on the next
            lineno -= 1 if inline else self._padding_line_count
        outer = self._padding_line_count, self._is_including
        self._padding_line_count, self._is_including = 0, False
        try:
            super().nested_render_text(text, lineno, inline, *args, **kwargs)
        finally:
            self._padding_line_count, self._is_including = outer


# Sphinx's numbering


@contextmanager
def substitute_doctrees(env: BuildEnvironment, doctrees: Mapping[str, Any]) -> Iterator[None]:
    """Make `env.get_doctree` return these trees, instead of loading pickles."""
    vars(env)["get_doctree"] = doctrees.__getitem__
    try:
        yield
    finally:
        del vars(env)["get_doctree"]


def wrap_numref_resolution(
    app: Sphinx, create_context: Callable[[BuildEnvironment], AbstractContextManager[None]]
) -> None:
    class WrappedDomain(StandardDomain):
        @override
        def _resolve_numref_xref(self, env: BuildEnvironment, *args: Any) -> nodes.Element | None:
            with create_context(env):
                return super()._resolve_numref_xref(env, *args)

    app.add_domain(WrappedDomain, override=True)


def register_numbered_display(node_type: type[nodes.Element]) -> None:
    """Number this node as an equation; `add_enumerable_node` serves only the standard domain."""
    MathDomain.enumerable_nodes[node_type] = ("displaymath", None)


# sphinx-exercise


def pop_gate_lines(env: BuildEnvironment) -> tuple[list[int], list[int]]:
    """Return the lines of the page's start and end gates, and disable the check that reads them."""
    registry = getattr(env, "sphinx_exercise_gated_registry", {})
    lines = registry.pop(env.docname, {"start": [], "end": []})
    return lines["start"], lines["end"]


def get_exercise_labels(env: BuildEnvironment) -> list[str]:
    return list(getattr(env, "sphinx_exercise_registry", {}))


# Sphinx's build loop


class IncrementalBuild:
    """The phases of `Builder.build`, which the preview runs one page at a time."""

    def __init__(self, app: Sphinx) -> None:
        assert isinstance(app.builder, StandaloneHTMLBuilder)
        self._app, self._builder = app, app.builder
        self._builder.finish_tasks = SerialTasks()
        self._has_assets = False

    def read_pages(self) -> None:
        env = self._app.env
        env._pickled_doctree_cache.clear()
        self._builder.read()
        # sphinx-external-toc never resets its chapter counters.
        for listener in self._app.events.listeners["env-get-updated"]:
            if isinstance(
                collector := getattr(listener.handler, "__self__", None), TocTreeCollector
            ):
                type(collector).__init__(collector)
        list(env.check_dependents(self._app, set()))
        self._builder.prepare_writing(set(env.found_docs))
        if not self._has_assets:
            self._builder.copy_assets()
            self._has_assets = True

    def check_consistency(self) -> None:
        self._app.env.check_consistency()

    def write_page(self, docname: str) -> None:
        doctree = self._app.env.get_and_resolve_doctree(docname, self._builder)
        self._builder.write_doc_serialized(docname, doctree)
        self._builder.write_doc(docname, doctree)
        self._builder.copy_image_files()

    def finish_site(self) -> None:
        self._builder.copy_download_files()
        self._builder.finish()
        self._app.events.emit("build-finished", None)


def get_current_docname(env: BuildEnvironment) -> str:
    """Return the page that is being read or written, or "", where `env.docname` would raise."""
    return str(env.temp_data.get("docname", ""))
