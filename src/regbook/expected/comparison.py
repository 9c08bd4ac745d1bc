"""Compares a page's actual outputs with its expected ones."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from regbook.errors import Diagnostic
from regbook.expected.alignment import align_items
from regbook.expected.blocks import OutputBlock
from regbook.expected.matching import NUMBER, Matcher, match_lines, parse_number

MAX_DIFF_LINES = 40
MAX_LINE_LENGTH = 300

type BlockPair = tuple[OutputBlock | None, OutputBlock | None]


def align_blocks(
    expected: list[OutputBlock], actual: list[OutputBlock], matcher: Matcher = match_lines
) -> Iterator[BlockPair]:
    """Pair the blocks so that an insertion or a removal does not shift the other pairs."""
    if len(expected) == len(actual):
        pairs = list(zip(expected, actual, strict=True))
        if all(a.title == b.title or match_blocks(a, b, matcher) for a, b in pairs):
            return iter(pairs)
    return align_items(
        expected,
        actual,
        lambda block: (block.title, *map(_round_numbers, block.lines)),
        lambda block: (*map(_round_numbers, block.lines),),
        lambda block: block.title,
    )


def match_blocks(
    expected: OutputBlock, actual: OutputBlock, matcher: Matcher = match_lines
) -> bool:
    return len(expected.lines) == len(actual.lines) and all(
        map(matcher, expected.lines, actual.lines, strict=True)
    )


def compare_blocks(
    expected: list[OutputBlock], actual: list[OutputBlock], matcher: Matcher = match_lines
) -> list[Diagnostic]:
    return [
        describe_change(pair, matcher)
        for pair in align_blocks(expected, actual, matcher)
        if not (pair[0] and pair[1] and match_blocks(pair[0], pair[1], matcher))
    ]


def describe_change(pair: BlockPair, matcher: Matcher) -> Diagnostic:
    expected, actual = pair
    block = actual or expected
    assert block
    if expected and actual:
        change, rule = "has changed", "changed-output"
    elif actual:
        change, rule = "is new", "new-output"
    else:
        change, rule = "is expected, but the page no longer produces it", "missing-output"
    lines = list(
        _diff_lines(expected.lines if expected else (), actual.lines if actual else (), matcher)
    )
    if len(lines) > MAX_DIFF_LINES:
        lines[MAX_DIFF_LINES:] = [f"and {len(lines) - MAX_DIFF_LINES} more lines"]
    task_kind, _, name = block.title.partition(": ")
    subject = f"the {'value' if task_kind == 'value' else 'output'} of `{name}`"
    return Diagnostic(block.path, block.line, "\n    ".join([f"{subject} {change}", *lines]), rule)


def _diff_lines(expected: Sequence[str], actual: Sequence[str], matcher: Matcher) -> Iterator[str]:
    """Yield each changed line, after the unchanged line that precedes it."""
    context = None
    for old, new in align_items(
        expected, actual, _round_numbers, lambda line: NUMBER.sub("", line)
    ):
        if old is not None and new is not None and matcher(old, new):
            context = new
            continue
        if context:
            yield f"  {_truncate_line(context, 0)}"
        context = None
        pairs = enumerate(zip_longest(old or "", new or ""))
        column = next((index for index, (a, b) in pairs if a != b), 0)
        for sign, line in (("-", old), ("+", new)):
            if line is not None:
                yield f"{sign} {_truncate_line(line, column)}"


def _truncate_line(line: str, column: int) -> str:
    """Keep the part of a long line around `column`."""
    start = max(0, column - MAX_LINE_LENGTH // 2) if len(line) > MAX_LINE_LENGTH else 0
    end = start + MAX_LINE_LENGTH
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))


def _round_numbers(line: str) -> str:
    """Return a key that rounding error rarely changes."""
    rounded = NUMBER.sub(lambda m: f"{parse_number(m[0]) + 0:.7g}" if "." in m[0] else m[0], line)
    return " ".join(rounded.split())
