"""Find the derivation blocks of a MyST page without Sphinx."""

from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.colon_fence import colon_fence_plugin

from regbook.derive import BlockSource

PARSER = MarkdownIt().use(colon_fence_plugin)


def find_derivations(markdown, path=Path(), line_offset=0):
    """Return the blocks in document order, including those nested in other directives."""
    sources = []
    for token in PARSER.parse(markdown):
        if token.type not in ("fence", "colon_fence"):
            continue
        directive, _, argument = token.info.strip().partition(" ")
        fence_line = line_offset + token.map[0] + 1
        if directive == "{derivation}":
            sources.append(_create_source(token.content, fence_line, argument.strip(), path))
        elif directive.startswith("{") and directive != "{code-cell}":
            sources += find_derivations(token.content, path, fence_line)
    return sources


def _create_source(content, fence_line, name, path):
    lines, options = content.split("\n"), {}
    while lines[0].startswith(":"):
        key, _, value = lines.pop(0)[1:].partition(":")
        options[key] = value
    using = tuple(options.get("using", "").replace(",", " ").split())
    first_line = fence_line + len(options) + 1
    flags = "hidden" in options, "given" in options
    return BlockSource("\n".join(lines), first_line, name, using, path, *flags)
