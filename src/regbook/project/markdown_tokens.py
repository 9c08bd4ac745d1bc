"""Tokenises MyST text with the parser configuration that later renders it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import ClassVar

from docutils.parsers.rst import Directive, directives
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.directives import DirectiveParsingResult, parse_directive_text
from myst_parser.parsers.mdit import create_md_parser

FENCE_TYPES = ("fence", "colon_fence")


class Tokenizer:
    def __init__(self, config: MdParserConfig) -> None:
        self._parser = create_md_parser(config, RendererHTML)

    def parse_blocks(self, text: str) -> list[Token]:
        tokens: list[Token] = []
        self._parser.block.parse(text, self._parser, {}, tokens)
        return tokens

    def parse_inline(self, text: str) -> list[Token]:
        return self._parser.inline.parse(text, self._parser, {}, [])


def enumerate_inline_lines(tokens: list[Token], first_line: int) -> Iterator[tuple[int, Token]]:
    """Pair each inline token with its line; markdown-it records only the paragraph's."""
    line = first_line
    for token in tokens:
        yield line, token
        line += token.type.endswith("break") + token.content.count("\n")


def is_closed(fence: Token) -> bool:
    """Return whether a closing line ends the fence, rather than the end of its container."""
    first_line, end_line = fence.map or (0, 0)
    content_line_count = fence.content.removesuffix("\n").count("\n") + bool(fence.content)
    return end_line - first_line == content_line_count + 2


def split_directive_header(token: Token) -> tuple[str, str]:
    """Return a directive's name and argument. Any other token has an empty name."""
    name, argument, *_ = *token.info.split(maxsplit=1), "", ""
    if token.type in FENCE_TYPES and name.startswith("{") and name.endswith("}"):
        return name[1:-1].lower(), argument.strip()
    return "", ""


class _AnyDirective(Directive):
    """Accepts every option, since the extensions that define directives are not loaded yet."""

    has_content = True
    option_spec: ClassVar = defaultdict(lambda: directives.unchanged, name=directives.unchanged)


def split_directive_body(fence: Token) -> DirectiveParsingResult:
    content = fence.content.rstrip()
    if content.startswith(":::"):  # a nested directive, which would be parsed as options
        return DirectiveParsingResult([], {}, content.split("\n"), 0, [])
    return parse_directive_text(_AnyDirective, "", content)
