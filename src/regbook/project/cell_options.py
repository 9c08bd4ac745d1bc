"""The options and tags of a cell."""

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from regbook.errors import BookError, Diagnostic, format_suggestion
from regbook.files import parse_yaml

# These values are taken literally, unlike MyST's, so that a caption needs no YAML quoting.
TEXT_OPTIONS = ("label", "caption", "alt")
OPTIONS = (*TEXT_OPTIONS, "tags", "load", "mystnb", "format")
JUPYTER_OPTIONS = (
    *("id", "collapsed", "scrolled", "deletable", "editable", "jupyter", "slideshow", "execution"),
)
TAGS = (
    *("hide-cell", "hide-input", "hide-output", "remove-cell", "remove-input", "remove-output"),
    *("remove-stdout", "remove-stderr", "allow-stderr", "raises-exception", "skip-execution"),
    "skip-comparison",
)
YAML_BLOCK = re.compile(r"---+\n(.*?)^---+ *\n", re.DOTALL | re.MULTILINE)
OPTION_WITH_CONTINUATION = re.compile(r"\s*:([\w-]+):(.*\n(?:[ \t]+\S.*\n)*)")
QUOTED_TEXT = re.compile("'[^']*'" + '|"[^"]*"')


def split_cell_options(content: str, path: Path, line: int) -> tuple[dict[str, Any], str]:
    """Separate `:name: value` lines, or YAML between `---` lines, from the code below them."""
    if block := YAML_BLOCK.match(content):
        options, end = parse_yaml(block[1], path, line + 1), block.end()
    else:
        options, end = {}, 0
        while match := OPTION_WITH_CONTINUATION.match(content, end):
            name, value = match.groups()
            if name in TEXT_OPTIONS:
                text = " ".join(value.split())
                options[name] = text[1:-1] if QUOTED_TEXT.fullmatch(text) else text
            else:
                option_line = line + content.count("\n", 0, match.start(1))
                options |= parse_yaml(f"{name}: {value}", path, option_line)
            end = match.end()
    validate_cell_options(options, path, line, allow_unknown=False)
    return options, re.sub(r"\A\s*\n", "", content[end:])


def validate_cell_options(
    options: dict[str, Any], path: Path, line: int, *, allow_unknown: bool
) -> None:
    """`allow_unknown` is for notebooks, to which editors add keys; misspellings still fail."""
    if messages := list(_find_errors(options, allow_unknown)):
        raise BookError(Diagnostic(path, line, message, "cell-option") for message in messages)


def _find_errors(options: dict[str, Any], allow_unknown: bool) -> Iterator[str]:
    for name in map(str, options):
        is_known = name in (*OPTIONS, *JUPYTER_OPTIONS)
        if not is_known and (not allow_unknown or _resembles_any(name, OPTIONS)):
            yield f"unknown cell option `{name}`{format_suggestion(name, OPTIONS)}"
    if not isinstance(options.get("mystnb", {}), dict):
        yield f"`mystnb` must be a mapping, got {options['mystnb']!r}"
    tags = options.get("tags", [])
    if not isinstance(tags, list) or not all(isinstance(tag, str) for tag in tags):
        yield f"`tags` must be a list, such as [hide-input], got {tags!r}"
        return
    # Authors may invent tags, so only near misses are errors.
    for tag in tags:
        if tag.replace("_", "-") not in TAGS and _resembles_any(tag, TAGS):
            yield f"unknown cell tag `{tag}`{format_suggestion(tag, TAGS)}"


def _resembles_any(name: str, valid_names: Sequence[str]) -> bool:
    return bool(difflib.get_close_matches(name.lower(), valid_names, n=1, cutoff=0.8))
