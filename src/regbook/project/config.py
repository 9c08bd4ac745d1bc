"""Reads and validates `_config.yml`."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from jupyter_book.config import PATH_YAML_DEFAULT, get_final_config
from myst_parser.config.main import MdParserConfig

from regbook.errors import BookError, Diagnostic, format_suggestion
from regbook.files import parse_yaml_tree, read_text
from regbook.project.limits import Limits
from regbook.project.policy import ALLOWABLE_RULES, Policy

REGBOOK_OPTIONS = dict.fromkeys(
    ["paper", "notation", "licence", "output_megabytes", "memory_gigabytes"]
) | {"strict": False, "allow": []}
PAPER_SIZES = ("a4", "letter")
# Jupyter Book reads these keys too, but its default configuration omits them.
UNLISTED_KEYS: dict[str, Any] = {
    **dict.fromkeys(["description", "project", "bibtex_bibfiles", "bibtex_reference_style"]),
    "execute": dict.fromkeys(["raise_on_error", "eval_regex", "show_tb"]),
    "parse": dict.fromkeys(["myst_substitutions"]),
    "html": dict.fromkeys(["navbar_footer_text", "extra_navbar", "google_analytics_id"]),
    "latex": dict.fromkeys(["latex_documents"]),
}
NUMBER_KEYS = ("timeout", "output_megabytes", "memory_gigabytes")
TEXT_KEYS = ("title", "author", "copyright", "description", "notation", "licence", "logo")


@dataclass(frozen=True)
class BookConfig:
    path: Path
    author: str
    copyright: str
    description: str
    licence: str
    paper: str
    notation_file: Path | None
    bibliography_files: list[Path]
    extension_directories: list[Path]
    exclude_patterns: list[str]
    allows_unlisted_pages: bool
    limits: Limits
    policy: Policy
    sphinx: dict[str, Any]  # as Jupyter Book translates the file
    markdown: MdParserConfig


def read_config(path: Path) -> BookConfig:
    values, tree = parse_yaml_tree(read_text(path), path)
    if tree and values and (errors := list(_validate_mapping(tree, values, _load_schema()))):
        raise BookError(Diagnostic(path, line, message, "config") for line, message in errors)
    values = _drop_empty_keys(values)
    options, root = values.get("regbook", {}), path.parent
    try:
        sphinx = _translate_for_sphinx(values, root)
        markdown = _create_markdown_config(sphinx)
    except (TypeError, ValueError) as error:
        raise BookError([Diagnostic(path, 1, str(error), "config")]) from None
    local_extensions = values.get("sphinx", {}).get("local_extensions", {})
    return BookConfig(
        path=path,
        author=str(values.get("author", "")),
        copyright=str(values.get("copyright", "")),
        description=str(values.get("description", "")),
        licence=str(options.get("licence", "")),
        paper=str(options.get("paper", "a4")).lower(),
        notation_file=root / str(options["notation"]) if options.get("notation") else None,
        bibliography_files=[root / name for name in sphinx.get("bibtex_bibfiles", [])],
        extension_directories=[root / name for name in local_extensions.values()],
        exclude_patterns=values.get("exclude_patterns", []),
        allows_unlisted_pages=bool(values.get("only_build_toc_files")),
        limits=Limits(
            values.get("execute", {}).get("timeout", Limits.timeout_seconds),
            options.get("output_megabytes", Limits.max_output_megabytes),
            options.get("memory_gigabytes", Limits.max_memory_gigabytes),
        ),
        policy=Policy(options.get("strict", False), frozenset(options.get("allow", []))),
        sphinx=sphinx,
        markdown=markdown,
    )


def _drop_empty_keys(values: dict[str, Any], depth: int = 2) -> dict[str, Any]:
    """Treat a section or a setting that has no value as absent."""
    return {
        key: _drop_empty_keys(value, depth - 1) if isinstance(value, dict) and depth > 1 else value
        for key, value in values.items()
        if value is not None
    }


def _translate_for_sphinx(values: dict[str, Any], root: Path) -> dict[str, Any]:
    overrides = {
        "external_toc_path": (root / "_toc.yml").as_posix(),
        "latex_individualpages": False,
    }
    sphinx: dict[str, Any] = get_final_config(
        user_yaml=copy.deepcopy(values), cli_config=overrides, sourcedir=root, validate=False
    )[0]
    return sphinx


def _create_markdown_config(sphinx: dict[str, Any]) -> MdParserConfig:
    names = [name for name, _, _ in MdParserConfig().as_triple() if f"myst_{name}" in sphinx]
    return MdParserConfig(**{name: sphinx[f"myst_{name}"] for name in names})


def _load_schema() -> dict[str, Any]:
    """Return the valid keys, each with a default value that shows its type."""
    schema: dict[str, Any] = yaml.safe_load(PATH_YAML_DEFAULT.read_bytes())
    for key, children in UNLISTED_KEYS.items():
        schema[key] = children and schema[key] | children
    return schema | {"regbook": REGBOOK_OPTIONS}


def _validate_mapping(
    tree: yaml.Node, values: dict[str, Any], schema: dict[str, Any]
) -> Iterator[tuple[int, str]]:
    visited = set()
    for key_node, value_node in tree.value:
        key, line = key_node.value, key_node.start_mark.line + 1
        value, default = values.get(key), schema.get(key)
        if key in visited:
            yield line, f"`{key}` is set twice"
        elif key not in schema:
            yield line, f"unknown setting `{key}`{format_suggestion(key, schema)}"
        elif isinstance(default, dict) and isinstance(value, dict):
            yield from _validate_mapping(value_node, value, default)
        elif value is not None and (expected := _describe_expected_type(key, value, default)):
            yield line, f"`{key}` must be {expected}, got {value!r}"
        visited.add(key)


def _describe_expected_type(key: str, value: Any, default: Any) -> str | None:
    """Return what `value` should have been, or None if it is valid."""
    if key == "paper":
        return None if str(value).lower() in PAPER_SIZES else " or ".join(PAPER_SIZES)
    if key == "strict":
        return None if isinstance(value, bool) else "true or false"
    if key == "allow":
        is_valid = isinstance(value, list) and {*map(str, value)} <= ALLOWABLE_RULES
        return None if is_valid else f"a list of some of {', '.join(sorted(ALLOWABLE_RULES))}"
    if key in NUMBER_KEYS:
        return None if type(value) in (int, float) and value > 0 else "a positive number"
    if key in TEXT_KEYS:
        return "text in quotes" if isinstance(value, dict | list | bool) else None
    if isinstance(default, dict):
        return "followed by indented lines of the form `name: value`"
    if isinstance(default, list) and not isinstance(value, list):
        return "a list, such as [first, second]"
    return None
