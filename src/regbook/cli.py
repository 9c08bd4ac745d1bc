"""The `regbook` command. It exits 0 on success, 1 if the book fails, and 2 on a usage error."""

import argparse
import io
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
lazy import subprocess

from regbook.errors import BookError, format_count
from regbook.execute.worker import start_fork_server

# These load on first use, while the fork server does its own imports.
lazy from regbook.commands.accept import accept_outputs
lazy from regbook.commands.build import build_book, check_book
lazy from regbook.commands.init import initialize_book
lazy from regbook.commands.serve.preview import serve_book
lazy from regbook.project.book import Book

FORMATS = ("html", "pdf", "epub")


class UsageError(Exception):
    pass


def main(argv: Sequence[str] | None = None) -> int:
    if not sys.flags.utf8_mode:  # PYTHONUTF8=0; every file is read and written as UTF-8
        command = [sys.executable, "-X", "utf8", "-m", "regbook", *(argv or sys.argv[1:])]
        return subprocess.call(command)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    parser = _create_parser()
    arguments = parser.parse_args(argv)
    try:
        arguments.handler(arguments)
    except UsageError as error:
        parser.error(str(error))
    except BookError as error:
        error_count = format_count(len(error.diagnostics), "error")
        print(f"{error}\n\nFailed with {error_count}.", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"{error.filename or 'regbook'}: {error.strerror or error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    return 0


def _create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("regbook", description="Check a book and publish it.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(
        name: str, handler: Callable[[argparse.Namespace], None]
    ) -> argparse.ArgumentParser:
        subparser = subparsers.add_parser(name, help=handler.__doc__, description=handler.__doc__)
        subparser.set_defaults(handler=handler)
        return subparser

    build, check = add_command("build", _run_build), add_command("check", _run_check)
    accept, serve = add_command("accept", _run_accept), add_command("serve", _run_serve)
    initialize = add_command("init", _run_init)
    for subparser in (build, serve):
        subparser.add_argument("directory", nargs="?", type=Path, default=".", metavar="DIR")
    for subparser in (check, accept):
        subparser.add_argument("paths", nargs="*", type=Path, metavar="DIR or PAGE")
    build.add_argument(
        "--format", action="append", choices=FORMATS, help="may be repeated (default: all three)"
    )
    check.add_argument(
        "--unchecked", action="store_true", help="list each claim and cell that is not checked"
    )
    serve.add_argument("--port", type=int, default=8000, metavar="N")
    initialize.add_argument("directory", type=Path, metavar="DIR")
    initialize.add_argument("--blank", action="store_true", help="a one-chapter starter")
    return parser


def _run_build(arguments: argparse.Namespace) -> None:
    """Run and check every page, then write the site, the PDF and the EPUB to _build/."""
    [(book, docnames)] = _load_books([arguments.directory])
    if docnames:
        raise UsageError(
            f"DIR must be a book's directory, got {arguments.directory}; "
            "to check some pages, use `regbook check`"
        )
    print(build_book(book, arguments.format or FORMATS))


def _run_check(arguments: argparse.Namespace) -> None:
    """Run the checks, and publish nothing."""
    for book, docnames in _load_books(arguments.paths):
        print(check_book(book, docnames, arguments.unchecked))


def _run_accept(arguments: argparse.Namespace) -> None:
    """Run the pages, show what has changed, and record it as expected."""
    for book, docnames in _load_books(arguments.paths):
        print(accept_outputs(book, docnames))


def _run_serve(arguments: argparse.Namespace) -> None:
    """Preview the site on 127.0.0.1, and reload it whenever a file is saved."""
    if not 0 <= arguments.port <= 65535:
        raise UsageError(f"--port must be from 0 to 65535, got {arguments.port}")
    serve_book(_find_book_root(arguments.directory), arguments.port)


def _run_init(arguments: argparse.Namespace) -> None:
    """Write an editable copy of the book."""
    print(initialize_book(arguments.directory, arguments.blank))


def _load_books(paths: Sequence[Path]) -> Iterator[tuple[Book, list[str] | None]]:
    """Yield each book that contains one of `paths`, with the selected docnames or None for all."""
    paths_by_root: dict[Path, list[Path]] = {}
    for path in paths or [Path()]:
        paths_by_root.setdefault(_find_book_root(path), []).append(path.resolve())
    start_fork_server()
    for root, selected_paths in paths_by_root.items():
        book = Book(root)
        if {root, book.content_directory} & {*selected_paths}:
            yield book, None
            continue
        docnames = []
        for path in selected_paths:
            matches = [name for name, page in book.pages.items() if page.is_relative_to(path)]
            if not matches:
                raise UsageError(f"{book.toc_file} lists no page at {path}")
            docnames += matches
        yield book, list(dict.fromkeys(docnames))


def _find_book_root(path: Path) -> Path:
    if not path.exists():
        raise UsageError(f"{path} does not exist")
    for directory in (path.resolve(), *path.resolve().parents):
        if (directory / "_config.yml").is_file() or (directory / "_toc.yml").is_file():
            return directory
    raise UsageError(f"{path} is not in a book: there is no _config.yml or _toc.yml")
