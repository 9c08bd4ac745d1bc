"""Decides whether two lines of output are the same, apart from rounding error."""

import math
import re
from collections.abc import Callable

type Matcher = Callable[[str, str], bool]

NUMBER = re.compile(r"([-−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-−+]?\d+)?)")
TOLERANCE_SUFFIX = re.compile(r" \[tolerance (1e[-+]\d+)\]$")
FULL_PRECISION_DIGITS = 15
FULL_PRECISION_TOLERANCE = 1e-10


def append_tolerance(line: str, tolerance: float) -> str:
    """Mark the numbers after the last colon of `line` as having an absolute tolerance."""
    return f"{line} [tolerance {tolerance:.0e}]"


def match_lines(expected: str, actual: str) -> bool:
    if expected == actual:
        return True
    expected_suffix, actual_suffix = map(TOLERANCE_SUFFIX.search, (expected, actual))
    if not (expected_suffix and actual_suffix):
        return _match_tokens(expected, actual, _match_printed_numbers)
    tolerance = min(float(expected_suffix[1]), float(actual_suffix[1]))
    expected_name, _, expected_numbers = expected[: expected_suffix.start()].rpartition(":")
    actual_name, _, actual_numbers = actual[: actual_suffix.start()].rpartition(":")
    return expected_name == actual_name and _match_tokens(
        expected_numbers,
        actual_numbers,
        lambda a, b: abs(parse_number(a) - parse_number(b)) <= tolerance,
    )


def match_format1_lines(expected: str, actual: str) -> bool:
    return expected == actual or _match_tokens(expected, actual, _match_format1_numbers)


def match_migrated_lines(expected: str, actual: str) -> bool:
    """Apply format 2's tolerance to the lines of a format 1 file, except its rounded statistics."""
    is_chart_line = re.search(r", row-weighted |^  .*: all |^\w+: \w+=", expected)
    return (match_format1_lines if is_chart_line else match_lines)(expected, actual)


def parse_number(text: str) -> float:
    return float(text.replace("−", "-"))


def _match_tokens(expected: str, actual: str, match_numbers: Matcher) -> bool:
    expected_parts, actual_parts = NUMBER.split(expected), NUMBER.split(actual)
    # A change in the last digit of a number can change the padding around it.
    tokens = [[text.split() for text in parts[::2]] for parts in (expected_parts, actual_parts)]
    return (
        len(expected_parts) > 1
        and tokens[0] == tokens[1]
        and all(map(match_numbers, expected_parts[1::2], actual_parts[1::2], strict=True))
    )


def _match_printed_numbers(expected: str, actual: str) -> bool:
    """Every digit counts, unless a float is printed in full and so ends in rounding error."""
    if expected == actual:
        return True
    a, b = parse_number(expected), parse_number(actual)
    if a == b == 0:  # only the sign may differ
        return expected.lstrip("-−") == actual.lstrip("-−")
    is_full_precision = any(
        "." in text and _count_significant_digits(text) >= FULL_PRECISION_DIGITS
        for text in (expected, actual)
    )
    return (
        is_full_precision
        and math.isfinite(a)
        and math.isclose(a, b, rel_tol=FULL_PRECISION_TOLERANCE)
    )


def _count_significant_digits(number: str) -> int:
    return len(re.sub(r"[eE].*|\D", "", number).strip("0"))


def _match_format1_numbers(expected: str, actual: str) -> bool:
    a, b = parse_number(expected), parse_number(actual)
    if not re.search("[.eE]", expected + actual) or math.isinf(a):
        return expected == actual or a == b == 0
    return math.isclose(a, b, rel_tol=1e-8, abs_tol=1e-10)
