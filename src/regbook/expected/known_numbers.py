"""The numbers in a page's code and outputs, against which a typed decimal is matched."""

import bisect
import contextlib
import io
import re
import tokenize
from collections.abc import Iterable, Iterator
from decimal import Decimal

import lxml.html

from regbook.execute.results import Output, TaskResult
from regbook.project.expressions import is_literal_number, split_format_spec

NUMBER = re.compile(
    r"(?<![\w.])([-−] ?)?(\d+(?:,\d{3})+(?:\.\d+)?|\d*\.\d+|\d+)([eE][-−+]?\d{1,3})?(?!\w|\.\d)"
)
STRING_TOKENS = (tokenize.STRING, tokenize.FSTRING_MIDDLE)
EXACT = -1000  # the exponent of the last significant digit of a literal


class KnownNumbers:
    def __init__(self, results: Iterable[TaskResult]) -> None:
        numbers = set[tuple[Decimal, int]]()
        for result in results:
            task = result.task
            if task.kind == "docstring" or (
                task.kind == "value" and is_literal_number(task.source)
            ):
                continue
            source = split_format_spec(task.source)[0] if task.kind == "value" else task.source
            numbers |= {(number, EXACT) for number in _find_literals(source)}
            if "skip-comparison" not in task.tags:
                texts = [
                    *map(_extract_text, result.outputs),
                    result.value.text if result.value else "",
                ]
                printed = [*_find_numbers(text) for text in texts]
                numbers |= {(number, get_exponent(number)) for number in printed}
        self._numbers = sorted(numbers)

    def has_match(self, typed: Decimal) -> bool:
        """Return whether a known number rounds to `typed`, and has at least its digits."""
        exponent = get_exponent(typed)
        tolerance = Decimal(5).scaleb(exponent - 1)
        start = bisect.bisect_left(self._numbers, typed - tolerance, key=lambda item: item[0])
        stop = bisect.bisect_right(self._numbers, typed + tolerance, key=lambda item: item[0])
        return any(known_exponent <= exponent for _, known_exponent in self._numbers[start:stop])


def get_exponent(number: Decimal) -> int:
    return int(number.as_tuple().exponent)


def _find_numbers(text: str) -> Iterator[Decimal]:
    for sign, digits, exponent in NUMBER.findall(text):
        number = Decimal((digits + exponent).replace(",", "").replace("−", "-"))
        yield number.copy_negate() if sign else number
        if sign.endswith(" "):  # a subtraction, as in an equation
            yield number


def _find_literals(source: str) -> Iterator[Decimal]:
    """Yield the numbers in code and its strings, but not in its comments."""
    previous = ""
    with contextlib.suppress(tokenize.TokenError, SyntaxError):  # IPython's syntax is not Python
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.NUMBER:
                for number in _find_numbers(token.string.replace("_", "").removesuffix(".")):
                    yield from (number, number.copy_negate()) if previous == "-" else (number,)
            elif token.type in STRING_TOKENS:
                yield from _find_numbers(token.string)
            previous = token.string


def _extract_text(output: Output) -> str:
    """A chart's data is left out: among its many values, almost any short decimal would match."""
    data = output.get("data", {})
    if html := data.get("text/html"):
        fragment = lxml.html.fragment_fromstring(f"<div>{html}</div>", create_parent="div")
        return " ".join(fragment.xpath(".//text()[not(ancestor::style or ancestor::script)]"))
    forms = (data.get(f"text/{name}") for name in ("markdown", "latex", "plain"))
    return str(next(filter(None, forms), output.get("text", "")))
