"""The Sphinx extension for `{downloads}`, `{installation}`, the notebooks and the wheel."""

from html import escape
from pathlib import Path
from typing import Any, override
from urllib.parse import quote

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator

from regbook.formats.archive import create_zip
from regbook.formats.notebook.contents import DownloadContents, analyze_page
from regbook.formats.notebook.installation import ARCHIVE_FILENAME, create_instructions
from regbook.formats.notebook.markdown_writer import MarkdownWriter
from regbook.formats.notebook.notebook_writer import create_notebook
from regbook.publish.build_state import get_build_state
from regbook.publish.priorities import Priority


class download_list(nodes.General, nodes.Element):
    """The placeholder for `{downloads}`."""


class installation(nodes.General, nodes.Element):
    """The placeholder for `{installation}`."""


class DownloadsDirective(SphinxDirective):
    @override
    def run(self) -> list[nodes.Node]:
        return [download_list()]


class InstallationDirective(SphinxDirective):
    @override
    def run(self) -> list[nodes.Node]:
        node = installation()
        self.set_source_info(node)
        return [node]


def get_contents(env: BuildEnvironment) -> DownloadContents:
    return get_build_state(env).get_store(DownloadContents)


def record_page(app: Sphinx, doctree: nodes.document) -> None:
    contents, docname = get_contents(app.env), app.env.docname
    contents.pages[docname] = analyze_page(get_build_state(app.env).pages[docname])
    contents.installation_docnames.discard(docname)
    if doctree.next_node(installation) is not None:
        contents.installation_docnames.add(docname)


def get_notebook_path(docname: str) -> str:
    return f"notebooks/{docname}.ipynb"


def render_download_list(env: BuildEnvironment, docname: str, *, include_page: bool) -> str:
    """Return the HTML list of this build's downloads, with URLs relative to `docname`."""
    contents, formats = get_contents(env), get_build_state(env).formats
    links = []
    if "pdf" in formats:
        links.append(("regbook.pdf", "PDF", "The book, for print"))
    if "epub" in formats:
        links.append(("regbook.epub", "EPUB", "For e-readers"))
    if include_page and docname in contents.notebooks:
        links.append((get_notebook_path(docname), "This page as a notebook", "To run in Jupyter"))
    if contents.notebooks:
        links.append((ARCHIVE_FILENAME, "All notebooks", "To run in Jupyter"))
    if contents.wheel:
        links.append((contents.wheel.filename, "Python package", "For the notebooks"))
    root_url = "../" * docname.count("/")
    items = "".join(
        f'<li><a href="{escape(root_url + quote(path, safe="/+"))}" download>'
        f"{title} <small>{description}</small></a></li>"
        for path, title, description in links
    )
    return items and f'<ul class="downloads screen-only">{items}</ul>\n'


def visit_download_list(translator: HTML5Translator, node: download_list) -> None:
    env, docname = translator.builder.env, translator.builder.current_docname
    translator.body.append(render_download_list(env, docname, include_page=False))
    raise nodes.SkipNode


def add_download_links(
    app: Sphinx, docname: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    context["downloads"] = render_download_list(app.env, docname, include_page=True)


def resolve_installation(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    wheel = get_contents(app.env).wheel
    for node in list(doctree.findall(installation)):
        if wheel:
            node.replace_self(create_instructions(wheel.filename, app.config.html_baseurl))
        else:
            node.parent.remove(node)


def write_notebook(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    contents = get_contents(app.env)
    if not (notebook := contents.notebooks.get(docname)):
        return
    cell_lines = {index: cell.line for index, cell in notebook.code_cells.items()}
    writer = MarkdownWriter(app, docname, cell_lines)
    parts: list[nodes.Node] = [doctree]
    is_explained = docname in contents.installation_docnames
    if contents.wheel and "regbook" in notebook.packages and not is_explained:
        instructions = create_instructions(contents.wheel.filename, app.config.html_baseurl)
        parts.insert(0, nodes.container("", *instructions))
    blocks = [*writer.render_blocks(part) for part in parts]
    path = Path(app.outdir, get_notebook_path(docname))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(create_notebook(blocks, notebook.code_cells, has_charts=notebook.has_charts))


def write_archives(app: Sphinx, error: Exception | None) -> None:
    contents, site_directory = get_contents(app.env), Path(app.outdir)
    paths = map(get_notebook_path, contents.notebooks)
    files = {p: (site_directory / p).read_bytes() for p in paths if (site_directory / p).exists()}
    # `jupyter-book build` and the preview reuse the directory, and an old wheel has old data.
    for previous_wheel in site_directory.glob("regbook-*.whl"):
        previous_wheel.unlink()
    if error or not files:
        return
    if wheel := contents.wheel:
        files[wheel.filename] = wheel.create_archive()
        (site_directory / wheel.filename).write_bytes(files[wheel.filename])
    (site_directory / ARCHIVE_FILENAME).write_bytes(create_zip(files))


def setup(app: Sphinx) -> None:
    app.add_directive("downloads", DownloadsDirective)
    app.add_directive("installation", InstallationDirective)
    app.add_node(download_list, html=(visit_download_list, None))
    app.connect("doctree-read", record_page)
    app.connect("env-updated", lambda _, env: get_contents(env).update_wheel(env))
    app.connect("doctree-resolved", resolve_installation)
    app.connect("doctree-resolved", write_notebook, Priority.WRITE_NOTEBOOK)
    app.connect("html-page-context", add_download_links)
    app.connect("build-finished", write_archives)
