"""Reads and writes a page's file of expected outputs."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from regbook.errors import BookError, Diagnostic
from regbook.expected.blocks import CURRENT_FORMAT, SUMMARIZERS, OutputBlock
from regbook.files import read_text

HEADER_TEMPLATE = "# Expected outputs, format {}. Written by `regbook accept`."
HEADER = re.compile(HEADER_TEMPLATE.replace(".", r"\.").format(r"(\d+)"))
TITLE_PREFIXES = ("cell: ", "value: ", "doctest: ")


@dataclass(frozen=True)
class ExpectedFile:
    version: int
    blocks: list[OutputBlock]


def is_expected_file(path: Path) -> bool:
    """Return whether `regbook accept` wrote `path`. A merge conflict may precede its header."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = file.read(200).splitlines()
    except OSError:
        return False
    return any(
        HEADER.fullmatch(line.strip()) for line in lines[: 1 + "".join(lines).startswith("<<<<<<<")]
    )


def read_expected_file(path: Path) -> ExpectedFile:
    """A missing file, or one that `regbook accept` did not write, has no blocks."""
    if not is_expected_file(path):
        return ExpectedFile(CURRENT_FORMAT, [])
    version = CURRENT_FORMAT
    parsed_blocks: list[tuple[str, int, list[str]]] = []
    for line_number, line in enumerate(read_text(path).split("\n"), 1):
        if line.startswith(TITLE_PREFIXES):
            parsed_blocks.append((line.rstrip(), line_number, []))
        elif line.startswith("  |") and parsed_blocks:
            parsed_blocks[-1][2].append(line[4:].rstrip())
        elif header := HEADER.fullmatch(line.strip()):
            if (version := int(header[1])) not in SUMMARIZERS:
                message = f"this file has format {version}, which needs a newer regbook"
                raise BookError([Diagnostic(path, line_number, message, "expected-version")])
        elif line.strip():
            message = (
                f"invalid line {line[:60]!r}: expected a `cell:`, `value:` or `doctest:` header, "
                "or an indented output line; run `regbook accept` to regenerate the file"
            )
            raise BookError([Diagnostic(path, line_number, message, "expected-format")])
    blocks = [OutputBlock(title, tuple(lines), path, line) for title, line, lines in parsed_blocks]
    return ExpectedFile(version, blocks)


def write_expected_file(path: Path, blocks: list[OutputBlock]) -> None:
    if not blocks:
        if is_expected_file(path):
            path.unlink()
        return
    sections = [
        "\n".join([block.title, *(f"  | {line}".rstrip() for line in block.lines)])
        for block in blocks
    ]
    text = "\n\n".join([HEADER_TEMPLATE.format(CURRENT_FORMAT), *sections]) + "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as directory:
        temporary_file = Path(directory, "expected")
        temporary_file.write_text(text, newline="\n")
        temporary_file.replace(path)
