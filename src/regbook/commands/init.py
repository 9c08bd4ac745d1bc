"""`regbook init`: copy the bundled book, or the one-chapter starter, to a new directory."""

import errno
import shlex
from pathlib import Path

from regbook.paths import BUNDLED_BOOK

STARTER_DIRECTORY = Path(__file__).parent / "starter"


def initialize_book(directory: Path, blank: bool) -> str:
    files = _read_files(STARTER_DIRECTORY, "README.md") | _read_files(
        BUNDLED_BOOK, ".python-version", "constraints.txt", "data"
    )
    files |= _read_files(
        STARTER_DIRECTORY if blank else BUNDLED_BOOK, "_config.yml", "_toc.yml", "book"
    )
    if not blank:
        files |= _read_files(BUNDLED_BOOK, "LICENSE-TEXT.md")
    files[Path(".gitignore")] = b".venv/\n_build/\n"

    for path in (directory / name for name in files):
        if path.exists() or path.is_symlink():
            raise FileExistsError(
                errno.EEXIST, "the file already exists, so nothing was written", str(path)
            )
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        with (directory / name).open("xb") as file:
            file.write(content)
    return f"Wrote a book. Preview it with: regbook serve {shlex.quote(str(directory))}"


def _read_files(root: Path, *names: str) -> dict[Path, bytes]:
    paths = [path for name in names for path in (root / name, *(root / name).rglob("*"))]
    return {path.relative_to(root): path.read_bytes() for path in paths if path.is_file()}
