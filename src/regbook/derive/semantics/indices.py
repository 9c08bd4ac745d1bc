"""Resolve subscripts: `i`, `-i`, `t - 1`, `2`, `n` and `n - 1`."""

from collections.abc import Mapping

from regbook.derive.errors import DerivationError
from regbook.derive.semantics.sizes import add_sizes
from regbook.derive.semantics.terms import Term, intern_term
from regbook.derive.syntax.expression_parser import SyntaxNode

INDEX_NAMES = ("i", "j", "k", "l", "s", "t")


def is_index_name(node: SyntaxNode, names: Mapping[str, Term]) -> bool:
    """`k` is an index unless a declaration has made it a size."""
    is_size = node.text in names and names[node.text].op == "size"
    return node.op == "name" and node.text in INDEX_NAMES and not is_size


def get_index_size(index_name: str, *terms: Term) -> str:
    """Return the size of the free index `index_name` in `terms`; the default is n."""
    sizes = (index.kind for term in terms for index in term.indices if index.name == index_name)
    return next(filter(None, sizes), "n")


def get_definition_key(name: str, subscripts: tuple[SyntaxNode, ...]) -> str:
    """The key of a definition: `b[-i]` is defined apart from `b`."""
    pattern = "".join("-" if subscript.op == "neg" else "." for subscript in subscripts)
    return f"{name}[{pattern}]" if "-" in pattern else name


def resolve_index(node: SyntaxNode, size: str, names: Mapping[str, Term]) -> Term:
    if node.op == "neg" and node.args[0].op not in ("neg", "add"):
        return intern_term("omit", resolve_index(node.args[0], size, names))
    base, offset = _split_offset(node)
    if is_index_name(base, names):
        index = intern_term("index", name=base.text, kind=size)
        return intern_term("shift", index, name=f"{offset:+}") if offset else index
    if node.op == "number" and node.text.isdigit() and int(node.text) > 0:
        return intern_term("position", name=node.text, kind=size)
    if base.op == "name" and base.text == size:
        return intern_term("position", name=add_sizes(size, str(offset)), kind=size)
    raise DerivationError(
        f"an index here is {', '.join(INDEX_NAMES)}, {size}, one of those plus or minus "
        "a whole number, or a whole number from 1"
    )


def _split_offset(node: SyntaxNode) -> tuple[SyntaxNode, int]:
    if node.op == "add" and len(node.args) == 2:
        base, offset = node.args
        sign, literal = (-1, offset.args[0]) if offset.op == "neg" else (1, offset)
        if literal.op == "number" and literal.text.isdigit():
            return base, sign * int(literal.text)
    return node, 0
