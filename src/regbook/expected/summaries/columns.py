"""Summarises a column so that any changed, moved or re-paired value changes the summary."""

import hashlib
import json
import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from regbook.expected.matching import append_tolerance

MAX_LISTED_VALUES = 8
MAX_LISTED_CHARACTERS = 1000
DIGITS_TO_LETTERS = str.maketrans("0123456789", "ghijkmnpqr")


def compute_digest(content: str | bytes) -> str:
    """The digest has only letters, so that no part of it is compared as a number."""
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:12].translate(DIGITS_TO_LETTERS)


def format_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def is_finite_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300  # so that sums cannot overflow


def summarize_column(
    name: str, values: Sequence[Any], *, is_logarithmic: bool = False
) -> list[str]:
    """With `is_logarithmic`, small values are compared as closely as large ones."""
    numbers: list[float] = []
    structure = [_extract_numbers(value, numbers) for value in values]
    lines = []
    if len(numbers) != len(values) or any(item != "<number>" for item in structure):
        lines.append(f"{name}: {_summarize_labels(structure)}")
    if numbers:
        lines.append(_summarize_numbers(name, numbers))
    if is_logarithmic and any(numbers):
        # The sign is included, and is offset beyond the range of the logarithms.
        logarithms = [math.log10(abs(x)) + 1000 * (x < 0) if x else 0.0 for x in numbers]
        checksum = f"{name}, logarithms: checksum {round(_compute_checksum(logarithms), 7) + 0.0}"
        lines.append(append_tolerance(checksum, 1e-6))
    return lines


def _extract_numbers(value: Any, numbers: list[float]) -> Any:
    """Move the finite numbers of a JSON value to `numbers`, and return what remains."""
    if is_finite_number(value):
        numbers.append(value)
        return "<number>"
    if isinstance(value, list):
        return [_extract_numbers(item, numbers) for item in value]
    if isinstance(value, dict):
        return {key: _extract_numbers(value[key], numbers) for key in sorted(value)}
    return value


def _summarize_labels(values: list[Any]) -> str:
    labels = [format_json(value).replace('"<number>"', "<number>") for value in values]
    counts = Counter(labels)
    # Counts say nothing about a column of names, so a short one is listed.
    is_listable = len(labels) <= MAX_LISTED_VALUES or len(counts) > MAX_LISTED_VALUES
    if is_listable and sum(map(len, labels)) < MAX_LISTED_CHARACTERS:
        return ", ".join(labels)
    listed = [f"{label[:60]} ({counts[label]})" for label in list(counts)[:MAX_LISTED_VALUES]]
    if len(counts) > MAX_LISTED_VALUES:
        listed.append(f"{len(counts) - MAX_LISTED_VALUES} more")
    return f"{', '.join(listed)}; digest {compute_digest(','.join(labels))}"


def _summarize_numbers(name: str, numbers: list[float]) -> str:
    minimum, maximum = min(numbers), max(numbers)
    magnitude, spread = max(-minimum, maximum), maximum - minimum
    if not magnitude:
        return f"{name}: all 0"
    # An axis spans the range of the values, however far they are from zero.
    scale = max(spread, 1e-3 * magnitude) if spread > 1e-11 * magnitude else magnitude
    exponent = max(math.floor(math.log10(float(f"{scale:.2e}"))) - 8, -320)
    if all(type(number) is int for number in numbers):
        exponent = min(exponent, -2)

    def format_number(number: float) -> str:
        return repr(round(number, 1 - exponent) + 0).removesuffix(".0")

    if len(numbers) <= MAX_LISTED_VALUES:
        text = ", ".join(map(format_number, numbers))
    else:
        mean = math.fsum(numbers) / len(numbers)
        checksum = _compute_checksum([number - minimum for number in numbers])
        statistics = {"min": minimum, "max": maximum, "mean": mean, "checksum": checksum}
        text = ", ".join(f"{key} {format_number(value)}" for key, value in statistics.items())
    return append_tolerance(f"{name}: {text}", 10.0**exponent)


def _compute_checksum(numbers: list[float]) -> float:
    """Unlike a hash, a weighted sum is continuous, so a tolerance applies to it."""
    return math.fsum(x * weight for x, weight in zip(numbers, _generate_weights(), strict=False))


def _generate_weights() -> Iterator[float]:
    """Magnitudes of 0.5 to 1.5 make every value count, and random signs make errors cancel."""
    generator = random.Random(2)  # Python guarantees this sequence in every version
    while True:
        uniform = 2 * generator.random() - 1
        yield uniform + math.copysign(0.5, uniform)
