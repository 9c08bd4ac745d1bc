"""`regbook accept`: record the pages' actual outputs as their expected outputs."""

from collections.abc import Sequence
from dataclasses import replace

from regbook.errors import BookError, Diagnostic, format_count
from regbook.execute.page_execution import PageExecution, start_execution
from regbook.execute.runner import Runner
from regbook.expected.blocks import CURRENT_FORMAT, OutputBlock, create_blocks
from regbook.expected.comparison import align_blocks, match_blocks
from regbook.expected.matching import match_lines, match_migrated_lines
from regbook.expected.storage import (
    ExpectedFile,
    is_expected_file,
    read_expected_file,
    write_expected_file,
)
from regbook.expected.verification import compare_page, list_orphan_files
from regbook.project.book import Book
from regbook.project.pages import read_page


def accept_outputs(book: Book, docnames: Sequence[str] | None) -> str:
    with Runner(book.root, book.config.limits) as runner:
        executions = [
            start_execution(read_page(book, book.pages[docname]), runner)
            for docname in docnames or book.pages
        ]
        if errors := [*execution.result.errors for execution in executions]:
            raise BookError(errors)
    # Every file is read before any is written, so that an error leaves all of them unchanged.
    pages = [(e, create_blocks(e.result.task_results)) for e in executions]
    stored_files = [_read_replaceable_file(book, *page) for page in pages]
    change_count = sum(
        _accept_page(book, *page, stored) for page, stored in zip(pages, stored_files, strict=True)
    )
    for path in [] if docnames else list_orphan_files(book):
        print(f"Removed {path.relative_to(book.root)}, which belonged to no page.")
        path.unlink()
        change_count += 1
    if change_count:
        return f"Accepted {format_count(change_count, 'change')}."
    is_migrated = any(stored.version != CURRENT_FORMAT for stored in stored_files)
    return "Nothing that format 1 recorded has changed." if is_migrated else "Nothing has changed."


def _read_replaceable_file(
    book: Book, execution: PageExecution, actual: list[OutputBlock]
) -> ExpectedFile:
    path = book.get_expected_file(execution.page.path)
    if actual and path.exists() and path.stat().st_size and not is_expected_file(path):
        message = (
            f"the expected outputs of {execution.page.path.name} belong here, but "
            "`regbook accept` did not write this file; move or delete it"
        )
        raise BookError([Diagnostic(path, 1, message, "expected-conflict")])
    try:
        return read_expected_file(path)
    except BookError as error:
        if error.diagnostics[0].rule == "expected-version":
            raise
        print(f"Regenerating {path.relative_to(book.root)}, which is invalid.")
        return ExpectedFile(CURRENT_FORMAT, [])


def _accept_page(
    book: Book, execution: PageExecution, actual: list[OutputBlock], stored: ExpectedFile
) -> int:
    path, is_current = book.get_expected_file(execution.page.path), stored.version == CURRENT_FORMAT
    matcher = match_lines if is_current else match_migrated_lines
    changes = compare_page(book, stored, execution, matcher)
    for change in changes:
        print(change)
    # Matching blocks keep their stored digits, so that another processor causes no diff.
    blocks = [
        replace(block, lines=previous.lines)
        if previous and match_blocks(previous, block)
        else block
        for previous, block in align_blocks(stored.blocks if is_current else [], actual)
        if block
    ]
    write_expected_file(path, blocks)
    if not is_current:
        print(
            f"Migrated {path.relative_to(book.root)} to format {CURRENT_FORMAT}. "
            "Review its diff, which has details that were not compared before."
        )
    elif changes and not stored.blocks:
        print(f"Recorded the outputs of {execution.page.path.relative_to(book.root)}.")
    return len(changes)
