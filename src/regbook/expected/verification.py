"""Compares a book's executed pages with its expected outputs."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from regbook.errors import BookError, Diagnostic
from regbook.execute.page_execution import PageExecution
from regbook.execute.redaction import PathRedactor
from regbook.expected.blocks import OutputBlock, create_blocks, format_title
from regbook.expected.clocks import mask_clocks
from regbook.expected.comparison import compare_blocks
from regbook.expected.matching import Matcher, match_format1_lines, match_lines
from regbook.expected.storage import ExpectedFile, is_expected_file, read_expected_file
from regbook.files import read_text
from regbook.project.book import Book
from regbook.project.expressions import normalize_expression

EVAL_ROLE = re.compile(r"\{eval\}(`+)([^`]+)\1")
VARIATION_ADVICE = (
    "\n  If the change is rounding error, round the number. "
    "If an output differs in every run, tag its cell `skip-comparison`."
)


class OutputVerifier:
    """Compares a page again only if its execution or its file has changed, for the preview."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._previous: dict[Path, tuple[PageExecution, bytes, list[Diagnostic]]] = {}

    def compare_outputs(self, executions: list[PageExecution]) -> list[Diagnostic]:
        diagnostics = [*self._get_diagnostics(e) for e in executions if e.has_succeeded]
        if diagnostics and not self._book.expected_directory.is_dir():
            message = "there are no expected outputs yet; run `regbook accept` to record them"
            return [replace(diagnostics[0], message=message)]
        return diagnostics

    def _get_diagnostics(self, execution: PageExecution) -> list[Diagnostic]:
        path = self._book.get_expected_file(execution.page.path)
        content = path.read_bytes() if path.is_file() else b""
        previous = self._previous.get(path)
        if not (previous and previous[0] is execution and previous[1] == content):
            previous = self._previous[path] = (
                execution,
                content,
                _verify_page(self._book, execution),
            )
        return previous[2]


def _verify_page(book: Book, execution: PageExecution) -> list[Diagnostic]:
    page = execution.page.path
    path = book.get_expected_file(page)
    try:
        stored = read_expected_file(path)
    except BookError as error:
        return error.diagnostics
    matcher = match_format1_lines if stored.version == 1 else match_lines
    if not (changes := sorted(compare_page(book, stored, execution, matcher))):
        return []
    if not stored.blocks:
        changes = [replace(changes[0], message="this page has no expected outputs yet")]
    name = page.relative_to(book.root).as_posix()
    advice = f"\n  If the change is intended, run `regbook accept {name}`."
    advice += VARIATION_ADVICE * any(change.rule == "changed-output" for change in changes)
    return [*changes[:-1], replace(changes[-1], message=changes[-1].message + advice)]


def compare_page(
    book: Book, stored: ExpectedFile, execution: PageExecution, matcher: Matcher
) -> list[Diagnostic]:
    """Compare the page's outputs with `stored`, in the format that it has."""
    actual = create_blocks(execution.result.task_results, stored.version)
    skipped_titles = Counter(
        format_title(task.kind, task.source, task.label)
        for task in execution.plan
        if "skip-comparison" in task.tags
    )
    expected = stored.blocks
    if stored.version == 1:
        skipped_titles += _count_unevaluated_roles(execution)
        redact_paths = PathRedactor(book.root).redact_paths
        expected = [replace(b, lines=(*mask_clocks(redact_paths([*b.lines])),)) for b in expected]
    return compare_blocks(_drop_skipped_blocks(expected, actual, skipped_titles), actual, matcher)


def _count_unevaluated_roles(execution: PageExecution) -> Counter[str]:
    """Format 1 also stored the values of roles that are not published, as in a comment."""
    page = execution.page
    texts = [*(cell.source for cell in page.cells), *map(read_text, page.included_files)]
    texts += [*cell.figure_options.values() for cell in page.cells]
    written = [normalize_expression(m[2]) for text in texts for m in EVAL_ROLE.finditer(text)]
    unevaluated = Counter(written) - Counter(e.text for e in page.find_elements("expression"))
    return Counter(format_title("value", source) for source in unevaluated.elements())


def _drop_skipped_blocks(
    expected: list[OutputBlock], actual: list[OutputBlock], skipped_titles: Counter[str]
) -> list[OutputBlock]:
    """Remove the stored blocks of tasks that are no longer compared. Titles need not be unique."""
    surplus = Counter(b.title for b in expected) - Counter(b.title for b in actual)
    surplus &= skipped_titles
    retained: list[OutputBlock] = []
    for block in expected:
        counterparts = actual[len(retained) : len(retained) + 1]
        is_produced = any((b.title, b.lines) == (block.title, block.lines) for b in counterparts)
        if surplus[block.title] and not is_produced:
            surplus[block.title] -= 1
        else:
            retained.append(block)
    return retained


def list_orphan_files(book: Book) -> list[Path]:
    return list(filter(is_expected_file, book.find_orphan_expected_files()))


def find_orphan_expected_files(book: Book) -> list[Diagnostic]:
    message = "these outputs belong to no page of the book; run `regbook accept` to remove them"
    return [Diagnostic(path, 1, message, "orphan-outputs") for path in list_orphan_files(book)]
