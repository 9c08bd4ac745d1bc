"""Reads and parses the files that authors write, raising `BookError` with the line."""

import re
import tomllib
from pathlib import Path
from typing import Any

lazy import yaml

from regbook.errors import BookError, Diagnostic


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"byte {error.object[error.start]:#x} is not UTF-8; save the file as UTF-8"
        raise BookError([Diagnostic(path, line, message, "encoding")]) from None
    except OSError as error:
        message = f"cannot read this file: {error.strerror}"
        raise BookError([Diagnostic(path, 1, message, "unreadable-file")]) from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        message = f"invalid TOML: {error.msg}"
        raise BookError([Diagnostic(path, error.lineno, message, "toml-syntax")]) from None


def parse_yaml(text: str, path: Path, first_line: int = 1) -> dict[str, Any]:
    """Parse a YAML mapping that starts at `first_line` of `path`."""
    return parse_yaml_tree(text, path, first_line)[0]


def parse_yaml_tree(
    text: str, path: Path, first_line: int = 1
) -> tuple[dict[str, Any], yaml.Node | None]:
    """Return a YAML mapping and its syntax tree, which has the line of each key."""
    # Text pasted from a web page has no-break spaces, which YAML does not treat as spaces.
    text = re.sub(r"(?m)^[\xa0 -]+|:\xa0", lambda match: match[0].replace("\xa0", " "), text)
    try:
        loader = yaml.SafeLoader(text)
        tree = loader.get_single_node()
        mapping = tree and loader.construct_document(tree)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = first_line + (mark.line if mark else 0)
        message = f"invalid YAML: {getattr(error, 'problem', error)}"
        raise BookError([Diagnostic(path, line, message, "yaml-syntax")]) from None
    if not isinstance(mapping, dict | None):
        message = f"expected lines of the form `name: value`, got {str(mapping)[:60]!r}"
        raise BookError([Diagnostic(path, first_line, message, "yaml-syntax")])
    return mapping or {}, tree
