"""Read a `stated` line, which lists the conditions that the surrounding text gives."""

import re

from regbook.derive.errors import DerivationError
from regbook.derive.semantics.scope import Scope
from regbook.derive.semantics.sizes import COLUMN_SIZES, ROW_SIZES

KINDS = ("fixed", "positive", "square", "symmetric", "distribution", "uncorrelated", "size")
ITEM = re.compile(rf"(?:({'|'.join(KINDS)})\s+)?(\w+)")


def resolve_stated_item(item: str, scope: Scope) -> list[tuple[str, str]]:
    """Return the (kind, name) pairs that one comma-separated `item` stands for."""
    if item == "definitions":
        return [("definition", term.name) for term in scope.names.values()]
    rows, _, columns = (part.strip() for part in item.partition(">"))
    if rows in ROW_SIZES and columns in COLUMN_SIZES:
        return [("size", f"{rows}>{columns}")]
    if not (match := ITEM.fullmatch(item)):
        raise DerivationError(
            f"cannot read `{item}`: after `stated` write a name, `definitions`, an order of "
            f"sizes such as `n > p`, or a name after one of {', '.join(KINDS)}"
        )
    kind, name = match.groups("")
    if name not in {*scope.assumptions, *(term.name for term in scope.names.values())}:
        raise DerivationError(f"unknown name `{name}`: `stated` must follow its declaration")
    return [(kind, name)]
