"""Finds the fields and identifiers in Vega expressions and field names."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

type FieldPath = tuple[str, ...]  # the empty path is the whole row

STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
IDENTIFIER = r"(?:[^\W\d]|\$)[\w$]*"
TOKEN = re.compile(rf"{STRING}|(?P<dot>\.\s*)?(?P<name>{IDENTIFIER})")
MEMBER = re.compile(rf"\s*(?:\.\s*({IDENTIFIER})|\[\s*({STRING}|\d+)\s*\])")
COMPUTED_MEMBER = re.compile(rf"\s*\[\s*({IDENTIFIER})\s*\]")
PATH_SEGMENT = re.compile(rf"\[({STRING}|[^\]]*)\]|((?:[^.\[\\]|\\.)+)")
ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
CONTROL_CHARACTERS = {"n": "\n", "t": "\t", "r": "\r"}


def parse_field(field: str) -> FieldPath:
    """Split a field name at its unescaped dots and brackets."""
    return tuple(
        _parse_literal(subscript) if subscript else re.sub(r"\\(.)", r"\1", name)
        for subscript, name in PATH_SEGMENT.findall(field)
    ) or (field,)


def find_datum_paths(expression: str, options: Mapping[str, list[Any]]) -> Iterator[FieldPath]:
    """Yield what `expression` reads from `datum`. `options` has the parameters' values."""
    for token in TOKEN.finditer(expression):
        if token["name"] != "datum":
            continue
        path, position = list[str](), token.end()
        while member := MEMBER.match(expression, position):
            path.append(member[1] or _parse_literal(member[2]))
            position = member.end()
        computed = COMPUTED_MEMBER.match(expression, position)
        if computed and computed[1] in options:
            yield from ((*path, str(option)) for option in options[computed[1]])
        else:
            yield tuple(path)


def find_identifiers(expression: str) -> set[str]:
    """Return the names of the parameters and functions in `expression`."""
    return {token["name"] for token in TOKEN.finditer(expression) if not token["dot"]} - {None}


def find_values(value: Any, *keys: str) -> Iterator[Any]:
    """Yield what the JSON `value` holds under any of `keys`, at any depth, outside its data."""
    if isinstance(value, dict):
        for key, child in value.items():
            if key in keys:
                yield child
            if key not in ("data", "datasets"):
                yield from find_values(child, *keys)
    elif isinstance(value, list):
        for child in value:
            yield from find_values(child, *keys)


def find_expressions(value: Any) -> list[str]:
    """Return the expressions in part of a spec. A string under a logical operator is one too."""
    keys = ("expr", "signal", "calculate", "filter", "test", "not", "and", "or")
    items = [*as_list(found) for found in find_values(value, *keys)]
    return [item for item in items if isinstance(item, str)]


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _parse_literal(literal: str) -> str:
    def unescape_character(match: re.Match[str]) -> str:
        code = match[1] or match[2]
        return chr(int(code, 16)) if code else CONTROL_CHARACTERS.get(match[3], match[3])

    return ESCAPE.sub(unescape_character, literal[1:-1]) if literal[0] in "'\"" else literal
