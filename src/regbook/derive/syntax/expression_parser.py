"""Parse an expression into a syntax tree with unresolved names."""

import re
from typing import NamedTuple

from regbook.derive.errors import DerivationError

TOKEN = re.compile(r"[A-Za-z][A-Za-z0-9_]*|[0-9]+(?:\.[0-9]+)?|\.T\b|:=|=>|~=|->|[<>!]=|\*\*|\S")
RELATIONS = ("=", ">=", "<=", ">", "<")
MAX_NESTING = 20
MAX_DIGITS = 12
HINTS = {
    "−": "write a minus sign as the ASCII -",
    "**": "write a power with ^",
    "'": "write a transpose as .T",
    "\\": "steps are not LaTeX: write beta1hat, Sum(x[i]), a/b",
}


class SyntaxNode(NamedTuple):
    op: str
    args: tuple[SyntaxNode, ...] = ()
    text: str = ""


class Parser:
    def __init__(self, text: str) -> None:
        self.tokens = ["", *reversed(TOKEN.findall(text))]
        self.depth = 0

    @property
    def next_token(self) -> str:
        return self.tokens[-1]

    def accept_token(self, *tokens: str) -> str:
        """Consume the next token if it is one of these, and return it."""
        return self.tokens.pop() if self.next_token in tokens else ""

    def expect_token(self, token: str) -> None:
        if self.next_token != token:
            raise self.create_syntax_error(f"`{token}`" if token else "the end of the line")
        self.tokens.pop()

    def create_syntax_error(self, expected: str) -> DerivationError:
        actual = f"`{self.next_token}`" if self.next_token else "the end of the line"
        message = f"syntax error: expected {expected} but found {actual}"
        if self.next_token in HINTS:
            message += f" ({HINTS[self.next_token]})"
        elif self.next_token.isalpha() and not self.next_token.isascii():
            message += " (spell a Greek letter in ASCII, as in beta)"
        elif self.next_token == "." or re.fullmatch(r"e\d*", self.next_token):
            message += " (write a number as 0.5 or 10^3, and every product with *)"
        elif self.next_token[:1].isalnum() or self.next_token == "(":
            message += " (write every product with *)"
        return DerivationError(message)

    def parse_sum(self) -> SyntaxNode:
        terms = [self._parse_product(self.accept_token("-"))]
        while sign := self.accept_token("+", "-"):
            terms.append(self._parse_product(sign))
        return _join_operands("add", terms)

    def parse_condition(self) -> SyntaxNode:
        """An expression, or a comparison such as `j != i`."""
        left = self.parse_sum()
        relation = self.accept_token("!=", *RELATIONS)
        return SyntaxNode("compare", (left, self.parse_sum()), relation) if relation else left

    def parse_items(self) -> tuple[SyntaxNode, ...]:
        nodes = [self.parse_condition()]
        while self.accept_token(","):
            nodes.append(self.parse_condition())
        return tuple(nodes)

    def _parse_product(self, sign: str) -> SyntaxNode:
        factors = [self._parse_factor()]
        while operator := self.accept_token("*", "/"):
            if operator == "*":
                factors.append(self._parse_factor())
            else:
                factors = [
                    SyntaxNode("div", (_join_operands("mul", factors), self._parse_factor()))
                ]
        product = _join_operands("mul", factors)
        return SyntaxNode("neg", (product,)) if sign == "-" else product

    def _parse_factor(self) -> SyntaxNode:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise DerivationError(f"this line nests more than {MAX_NESTING} levels deep")
        if self.accept_token("-"):
            node = SyntaxNode("neg", (self._parse_factor(),))
        else:
            node = self._parse_primary()
            while suffix := self.accept_token(".T", "["):
                if suffix == ".T":
                    node = SyntaxNode("transpose", (node,))
                else:
                    node = SyntaxNode("subscript", (node, *self._parse_items_until("]")))
            if self.accept_token("^"):
                node = SyntaxNode("pow", (node, self._parse_factor()))
        self.depth -= 1
        return node

    def _parse_primary(self) -> SyntaxNode:
        if self.accept_token("("):
            return _join_operands("tuple", list(self._parse_items_until(")")))
        if self.accept_token("["):
            return SyntaxNode("list", self._parse_items_until("]"))
        if not (self.next_token.isascii() and self.next_token[:1].isalnum()):
            raise self.create_syntax_error("a name, a number or a bracket")
        token = self.tokens.pop()
        if token[0].isdigit():
            if len(token.replace(".", "")) > MAX_DIGITS:
                raise DerivationError(f"number {token} has more than {MAX_DIGITS} digits")
            return SyntaxNode("number", text=token)
        if not self.accept_token("("):
            return SyntaxNode("name", text=token)
        arguments = self.parse_items()
        if self.accept_token("|"):
            arguments += (SyntaxNode("given", self.parse_items()),)
        self.expect_token(")")
        return SyntaxNode("call", arguments, token)

    def _parse_items_until(self, closing: str) -> tuple[SyntaxNode, ...]:
        nodes = self.parse_items()
        self.expect_token(closing)
        return nodes


def _join_operands(op: str, operands: list[SyntaxNode]) -> SyntaxNode:
    return operands[0] if len(operands) == 1 else SyntaxNode(op, tuple(operands))
