"""Watches the files of the book and of the package."""

import threading
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import watchfiles

from regbook.paths import PACKAGE_DIRECTORY

IGNORED_PREFIXES = (".", "#", "_build", "__pycache__")
IGNORED_SUFFIXES = ("~", ".swp", ".swx", ".tmp")


def watch_files(root: Path, stop_event: threading.Event) -> Iterator[set[Path]]:
    """Yield each batch of changed files, until `stop_event` is set."""

    def should_watch(path: Path) -> bool:
        base = PACKAGE_DIRECTORY if path.is_relative_to(PACKAGE_DIRECTORY) else root
        is_hidden = any(part.startswith(IGNORED_PREFIXES) for part in path.relative_to(base).parts)
        return not is_hidden and not path.name.endswith(IGNORED_SUFFIXES)

    known_files = set[Path]()
    for directory, subdirectories, filenames in chain(root.walk(), PACKAGE_DIRECTORY.walk()):
        subdirectories[:] = [name for name in subdirectories if should_watch(directory / name)]
        known_files |= {directory / name for name in filenames}
    for changes in watchfiles.watch(
        root,
        PACKAGE_DIRECTORY,
        watch_filter=lambda _, name: should_watch(Path(name)),
        step=15,
        stop_event=stop_event,
        ignore_permission_denied=True,
    ):
        # An editor that saves by renaming also reports temporary files that no longer exist.
        paths = {Path(name) for _, name in changes}
        if changed_files := {path for path in paths if path.is_file() or path in known_files}:
            known_files |= changed_files
            yield changed_files
