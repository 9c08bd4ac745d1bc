"""Finds the Markdown elements that matter before rendering, also in directives and includes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from markdown_it.token import Token

from regbook.errors import BookError, Diagnostic
from regbook.files import read_text
from regbook.paths import CATALOGUE_PATH
from regbook.project.expressions import ROLE_IN_MATH
from regbook.project.markdown_tokens import (
    FENCE_TYPES,
    Tokenizer,
    enumerate_inline_lines,
    is_closed,
    split_directive_body,
    split_directive_header,
)

CODE_DIRECTIVES = ("code", "code-block", "sourcecode", "doctest")
MATH_DIRECTIVES = ("math", "given")
LITERAL_DIRECTIVES = ("literalinclude", "raw", "eval-rst", "raw-cell")


@dataclass(frozen=True)
class Element:
    kind: Literal["expression", "code", "directive", "label", "title", "include"]
    path: Path
    line: int
    text: str  # the expression, code, directive body, label, title or included text
    name: str = ""  # of the directive, or of the code's language
    argument: str = ""  # of the directive
    body_line: int = 0  # of the directive


@dataclass(frozen=True)
class Fragment:
    """Markdown text, and where it comes from."""

    text: str
    path: Path
    line: int
    parent_fence: str = ""  # describes the enclosing directive, for messages
    including_files: tuple[Path, ...] = ()


@dataclass
class ElementScanner:
    tokenizer: Tokenizer
    root: Path
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def scan_blocks(self, source: Fragment, tokens: list[Token] | None = None) -> Iterator[Element]:
        """Yield the elements of `source`, or of those of its block tokens that are given."""
        tokens = self.tokenizer.parse_blocks(f"{source.text}\n") if tokens is None else tokens
        line = source.line
        for index, token in enumerate(tokens):
            if token.map:
                line = source.line + token.map[0]
            block = replace(source, text=token.content, line=line)
            if token.type == "inline":
                yield from self.scan_inline(block)
            elif token.type == "heading_open" and token.tag == "h1":
                yield Element("title", source.path, line, tokens[index + 1].content)
            elif token.type == "myst_target":
                yield Element("label", source.path, line, token.content)
            elif token.type == "math_block_label":
                yield Element("label", source.path, line, token.info)
                yield from _scan_math(block)
            elif token.type in ("math_block", "amsmath"):
                yield from _scan_math(block)
            elif token.type == "code_block":
                yield Element("code", source.path, line, token.content)
            elif token.type in FENCE_TYPES:
                yield from self._scan_fence(token, block)
            elif token.type == "blockquote_open" and _starts_with_prompt(source, line):
                message = "a `>>>` example runs only in a fenced `pycon` block"
                self._report_error(block, "unfenced-doctest", message)

    def scan_inline(self, source: Fragment) -> Iterator[Element]:
        if "{eval}" not in source.text:  # inline parsing is the slow part
            return
        tokens = self.tokenizer.parse_inline(source.text)
        for line, token in enumerate_inline_lines(tokens, source.line):
            if token.type == "myst_role" and token.meta["name"] == "eval":
                yield Element("expression", source.path, line, token.content)
            elif token.type.startswith("math_"):
                yield from _scan_math(replace(source, text=token.content, line=line))

    def _scan_fence(self, token: Token, fence: Fragment) -> Iterator[Element]:
        name, argument = split_directive_header(token)
        content = replace(
            fence, line=fence.line + 1, parent_fence=f"the {token.markup} of line {fence.line}"
        )
        if not is_closed(token):
            advice = f", or {fence.parent_fence} needs to be longer than it"
            message = f"this {token.markup} has no closing {token.markup}"
            self._report_error(fence, "unclosed-fence", message + advice * bool(fence.parent_fence))
        elif name == "code-cell":
            self._report_error(fence, "nested-cell", _describe_nested_cell(fence.parent_fence))
        elif name:
            yield from self._scan_directive(token, name, argument, content)
        elif token.type == "fence":
            yield Element("code", fence.path, content.line, content.text, token.info.strip())
        else:
            yield from self.scan_blocks(content)

    def _scan_directive(
        self, token: Token, name: str, argument: str, content: Fragment
    ) -> Iterator[Element]:
        header, parsed = replace(content, line=content.line - 1), split_directive_body(token)
        body = replace(content, text="\n".join(parsed.body), line=content.line + parsed.body_offset)
        yield Element("directive", header.path, header.line, body.text, name, argument, body.line)
        for option in ("label", "name"):
            if label := parsed.options.get(option):
                yield Element("label", header.path, header.line, label)
        if name == "include":
            try:
                yield from self._scan_include(replace(header, text=argument), parsed.options)
            except BookError as error:
                self.diagnostics += error.diagnostics
        elif name == "data-sets":
            yield Element("include", self.root / CATALOGUE_PATH, 1, "")
        elif name in MATH_DIRECTIVES:
            yield from (*_scan_math(replace(header, text=argument)), *_scan_math(body))
        elif name in CODE_DIRECTIVES:
            language = "pycon" if name == "doctest" else argument
            yield Element("code", body.path, body.line, body.text, language)
        elif name not in LITERAL_DIRECTIVES:
            for text in (argument, *parsed.options.values()):
                yield from self.scan_inline(replace(header, text=text))
            yield from self.scan_blocks(body)

    def _scan_include(self, header: Fragment, options: dict[str, str]) -> Iterator[Element]:
        directory = self.root if header.text.startswith("/") else header.path.parent
        path = (directory / header.text.lstrip("/")).resolve()
        including_files = (*header.including_files, header.path)
        if not path.is_file():
            self._report_error(header, "include", f"there is no file `{header.text}` to include")
        elif path in including_files:
            self._report_error(header, "include", f"`{header.text}` includes itself")
        elif "literal" in options or "code" in options:
            yield Element("include", path, 1, "")
        else:
            text, line = _select_included_text(read_text(path), options)
            yield Element("include", path, line, text)
            yield from self.scan_blocks(Fragment(text, path, line, "", including_files))

    def _report_error(self, source: Fragment, rule: str, message: str) -> None:
        self.diagnostics.append(Diagnostic(source.path, source.line, message, rule))


def _scan_math(source: Fragment) -> Iterator[Element]:
    for match in ROLE_IN_MATH.finditer(source.text):
        if match[1] == "eval":
            line = source.line + source.text.count("\n", 0, match.start())
            yield Element("expression", source.path, line, match[2])


def _starts_with_prompt(source: Fragment, line: int) -> bool:
    text = source.text.split("\n")[line - source.line]
    return text.startswith(">>>") and bool(text[3:4].strip(">"))


def _describe_nested_cell(parent_fence: str) -> str:
    position = f"inside {parent_fence}" if parent_fence else "nested"
    return (
        f"this cell is {position}, so it would never run; a cell must be at the top level of a "
        "page (in a solution, between `solution-start` and `solution-end`)"
    )


def _select_included_text(text: str, options: dict[str, str]) -> tuple[str, int]:
    """Return the text that the options of `{include}` select, and its first line."""
    start, stop = (
        int(value) if (value := options.get(name, "")).removeprefix("-").isdecimal() else None
        for name in ("start-line", "end-line")
    )
    lines = text.splitlines()
    line = range(len(lines))[start:stop].start + 1
    text = "\n".join(lines[start:stop])
    if marker := options.get("start-after"):
        skipped, _, text = text.partition(marker)
        line += (skipped + marker).count("\n")
    if marker := options.get("end-before"):
        text = text.partition(marker)[0]
    return text, line
