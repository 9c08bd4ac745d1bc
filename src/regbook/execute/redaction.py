"""Removes the paths of the author's machine from outputs."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from regbook.paths import PACKAGE_DIRECTORY

SYSTEM_PREFIXES = ("/usr", "/usr/local")


class PathRedactor:
    def __init__(self, book_root: Path) -> None:
        names = {Path.home(): "~", Path(sys.base_prefix): "PYTHON", Path(sys.prefix): "PYTHON"}
        names |= {PACKAGE_DIRECTORY: "regbook", book_root: "."}
        self._replacements = {
            spelling: name
            for path, name in names.items()
            if path.parent != path and str(path) not in SYSTEM_PREFIXES
            for spelling in (str(path), path.as_posix(), json.dumps(str(path))[1:-1])
        }
        paths = "|".join(map(re.escape, sorted(self._replacements, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![\w.+~-])({paths})(?![\w+=-]|\.\w)")

    def redact_paths(self, value: Any) -> Any:
        """Return a JSON value with each directory replaced by a short name."""
        text = json.dumps(value, default=str)  # far faster than walking a chart's data
        has_path = any(json.dumps(spelling)[1:-1] in text for spelling in self._replacements)
        return self._replace_paths(value) if has_path else value

    def _replace_paths(self, value: Any) -> Any:
        match value:
            case str():
                return self._pattern.sub(lambda match: self._replacements[match[1]], value)
            case dict():
                return {self._replace_paths(k): self._replace_paths(v) for k, v in value.items()}
            case list():
                return [self._replace_paths(item) for item in value]
        return value
