"""Split a block into lines, and parse each into a statement."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from regbook.derive.errors import DerivationError, locate_errors
from regbook.derive.syntax.expression_parser import RELATIONS, Parser, SyntaxNode

RESERVED_KEYWORDS = ("real", "positive", "indicator", "random")
# These start a declaration only before a name, so they remain valid as variable names.
CONTEXTUAL_KEYWORDS = ("probability", "symmetric", "covariance", "function")
DECLARATION_KEYWORDS = RESERVED_KEYWORDS + CONTEXTUAL_KEYWORDS
QUOTED_RELATIONS = ("~=", "->")
LINK_RELATIONS = (*RELATIONS, "propto", *QUOTED_RELATIONS)
QUOTE_PREFIX = re.compile(r"quote\s+(?!:=)")
MAX_LINES = 100
MAX_CHARACTERS = 600
SHOW_STATEMENT = re.compile(r"show\s+([A-Za-z]\w*)\s+as\s+(\S.*)")
SENTENCE_KEYWORD = "text:"
SENTENCE = re.compile(r"\s*text:(?!=)(.*)")
STATED_STATEMENT = re.compile(r"stated\s+([A-Za-z].*)")
HIDE_PREFIX = re.compile(r"hide\s+(?=[A-Za-z])")
CITATION = re.compile(r"(?<!\w)@([A-Za-z]\w*)")


class LogicalLine(NamedTuple):
    number: int
    code: str
    reason: str  # or the sentence, if `code` is SENTENCE_KEYWORD


class DataLine(NamedTuple):
    """`data x = ...` or `expect formula = ...`, with the value of its Python expression."""

    number: int
    keyword: str
    formula: str
    expression: str
    value: Any  # a number or nested lists of numbers; None if the page's code has not run


class Clause(NamedTuple):
    """`a = b >= c`. `first` is None when the clause continues the previous line."""

    first: SyntaxNode | None
    links: tuple[tuple[str, SyntaxNode], ...]
    condition: SyntaxNode | None  # `for i != j`
    variables: tuple[SyntaxNode, ...]  # `in mu`, after `propto`
    limit: tuple[SyntaxNode, ...]  # `as h -> 0`: the variable and its target


class Statement(NamedTuple):
    keyword: str  # a kind of variable, "solve", "assume", "=>", or nothing
    name: str  # of an assumption
    variables: tuple[SyntaxNode, ...]
    clauses: tuple[Clause, ...]
    is_quoted: bool


def split_lines(text: str, first_line: int) -> list[LogicalLine]:
    """Return the non-empty logical lines, with continuation lines joined."""
    lines: list[LogicalLine] = []
    for number, raw in enumerate(text.split("\n"), first_line):
        code, _, reason = (part.strip() for part in raw.partition("#"))
        if not code:
            continue
        if sentence := SENTENCE.match(raw):
            code, reason = SENTENCE_KEYWORD, sentence[1].strip()
        elif lines and _is_continuation(lines[-1].code, raw):
            previous = lines.pop()
            number, code = previous.number, f"{previous.code} {code}"
            reason = f"{previous.reason} {reason}".strip()
        lines.append(LogicalLine(number, code, reason))
        with locate_errors(number):
            if len(code) > MAX_CHARACTERS:
                raise DerivationError(f"this line is longer than {MAX_CHARACTERS} characters")
            if len(lines) > MAX_LINES:
                raise DerivationError(f"this derivation is longer than {MAX_LINES} lines")
    return lines


def _is_continuation(previous: str, raw: str) -> bool:
    if previous == SENTENCE_KEYWORD or SHOW_STATEMENT.fullmatch(previous):
        return False
    is_open = previous.count("(") + previous.count("[") > previous.count(")") + previous.count("]")
    return is_open or previous[-1] in "+-*/=,;:" or bool(re.match(r"\s*[+*/]|\s+-", raw))


@lru_cache(maxsize=1024)
def parse_statement(code: str) -> Statement:
    quote = QUOTE_PREFIX.match(code)
    parser = Parser(code[quote.end() :] if quote else code)
    is_declaration = re.match(r"\w+\s+[A-Za-z]", code)
    keywords = DECLARATION_KEYWORDS if is_declaration else RESERVED_KEYWORDS
    keyword = parser.accept_token(*keywords, "solve", "assume", "=>")
    if quote and keyword not in ("", "=>"):
        raise DerivationError(f"`quote` marks a step, and cannot precede `{keyword}`")
    name = ""
    variables: tuple[SyntaxNode, ...] = ()
    if parser.next_token == "show":
        raise DerivationError(r"syntax error: expected `show NAME as \LaTeX`")
    if keyword == "assume":
        if not parser.next_token[:1].isalpha():
            raise parser.create_syntax_error("a name for the assumption")
        name = parser.accept_token(parser.next_token)
    if keyword in (*DECLARATION_KEYWORDS, "solve") or (
        keyword == "assume" and parser.accept_token("of")
    ):
        variables = parser.parse_items()
    if keyword in ("solve", "assume"):
        parser.expect_token(":")
    clauses = (
        [] if keyword in DECLARATION_KEYWORDS else [_parse_clause(parser, may_continue=not keyword)]
    )
    while clauses and parser.accept_token(";"):
        clauses.append(_parse_clause(parser, may_continue=False))
    parser.expect_token("")
    return Statement(keyword, name, variables, tuple(clauses), bool(quote))


def _parse_clause(parser: Parser, may_continue: bool) -> Clause:
    first = None if may_continue and parser.next_token in LINK_RELATIONS else parser.parse_sum()
    relation = parser.accept_token(":=", "~", *LINK_RELATIONS)
    if not relation:
        raise parser.create_syntax_error("`=`, `:=`, `~`, `propto` or an inequality")
    links = [(relation, parser.parse_sum())]
    while relation := parser.accept_token(*LINK_RELATIONS):
        links.append((relation, parser.parse_sum()))
    variables = parser.parse_items() if parser.accept_token("in") else ()
    limit: tuple[SyntaxNode, ...] = ()
    if parser.accept_token("as"):
        variable = parser.parse_sum()
        parser.expect_token("->")
        limit = (variable, parser.parse_sum())
    condition = parser.parse_condition() if parser.accept_token("for") else None
    return Clause(first, tuple(links), condition, variables, limit)
