"""A wrong digit in the real book's text fails the check, unless the page has that number too."""

import random
import re
import shutil
from collections import Counter
from decimal import Decimal
from pathlib import Path

from regbook.execute.page_execution import start_execution
from regbook.execute.runner import Runner
from regbook.project.book import Book
from regbook.project.pages import read_page

ROOT = Path(__file__).parents[2]
PAGES = ("book/least-squares", "book/terms")
SAMPLE_SIZE = 20  # the maximum per page, for typed and for computed decimals

# These patterns are independent of the product's, which they test.
DECIMAL = re.compile(r"\d+\.\d+")
NUMBER = re.compile(r"\d*\.?\d+(?:e[-+]?\d+)?")
TEXT_TOKEN = re.compile(r"\{eval\}`(?P<expression>[^`]+)`|`[^`]*`|(?P<typed>\d+\.\d+)")
DIAGNOSTIC = re.compile(r"(book/[\w-]+)\.md:\d+: [-−]?([\d.]+).* matches nothing")


def find_text_tokens(source):
    """Yield the decimals and roles in prose, maths, captions and alt text."""
    is_fenced = False
    for line in re.finditer(r".+", source):
        if line[0].startswith("```"):
            is_fenced = not is_fenced
        elif line[0].startswith((":alt:", ":caption:")) or not (is_fenced or line[0][0] == ":"):
            yield from TEXT_TOKEN.finditer(source, *line.span())


def find_mutation_targets(source, results):
    """Return (match, displayed text) pairs for the typed decimals, and for the computed ones."""
    values = {}
    for result in results:
        if result.value:
            values.setdefault(result.task.source, set()).add(result.value.text)
    typed, computed = [], []
    for token in find_text_tokens(source):
        if token["typed"]:
            typed.append((token, token["typed"]))
        elif len(texts := values.get(token["expression"], ())) == 1:
            computed += [(token, text) for text in texts if DECIMAL.fullmatch(text.lstrip("−"))]
    return typed, computed


def mutate_digit(text, generator):
    index = generator.choice([index for index, digit in enumerate(text) if digit.isdigit()])
    return (
        text[:index] + generator.choice("0123456789".replace(text[index], "")) + text[index + 1 :]
    )


def collect_magnitudes(results, removed_expressions):
    """Return the absolute values in the code and the non-chart outputs of the mutated page."""
    removed_counts = Counter(removed_expressions)
    texts = []
    for result in results:
        if result.value and removed_counts[result.task.source]:
            removed_counts[result.task.source] -= 1
            continue
        texts.append(re.sub(r"  # .*|:[+,z]*\.\d[f%]$", "", result.task.source))
        texts.append(result.value.text if result.value else "")
        for output in result.outputs:
            data = output.get("data", {})
            texts += [output.get("text", ""), *(data[key] for key in data if key[:5] == "text/")]
    return {Decimal(number) for number in NUMBER.findall(" ".join(texts))}


def has_equal_number(mutant, is_percentage, magnitudes):
    number = Decimal(mutant)
    tolerance = Decimal("0.5").scaleb(number.as_tuple().exponent)
    scales = (1, 100) if is_percentage else (1,)
    return any(abs(other * scale - number) <= tolerance for other in magnitudes for scale in scales)


def test_check_reports_each_mutant_that_equals_no_other_number(make_book):
    mutated_book = make_book({})
    for name in ("book", "data"):
        shutil.copytree(ROOT / name, mutated_book.root / name)
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(ROOT / name, mutated_book.root)
    book = Book(ROOT)
    with Runner(book.root, book.config.limits) as runner:
        executions = [start_execution(read_page(book, book.pages[page]), runner) for page in PAGES]
        assert all(execution.has_succeeded for execution in executions)

    generator = random.Random(13)
    all_mutants, detectable_mutants, detectable_kinds = Counter(), Counter(), set()
    for page, execution in zip(PAGES, executions, strict=True):
        source, results = book.pages[page].read_text(), execution.result.task_results
        sample = [
            *generator.sample(targets, min(SAMPLE_SIZE, len(targets)))
            for targets in find_mutation_targets(source, results)
        ]
        magnitudes = collect_magnitudes(results, [token["expression"] for token, _ in sample])
        for token, text in sorted(sample, key=lambda target: target[0].start(), reverse=True):
            mutant, remainder = mutate_digit(text, generator), source[token.end() :]
            source = source[: token.start()] + mutant + remainder
            digits = mutant.lstrip("−")
            all_mutants[page, digits] += 1
            is_percentage = bool(re.match(r"\\?%| per cent", remainder))
            if not has_equal_number(digits, is_percentage, magnitudes):
                detectable_mutants[page, digits] += 1
                detectable_kinds.add(token.lastgroup)
        (mutated_book.root / f"{page}.md").write_text(source)

    result = mutated_book.run("check", *(f"{page}.md" for page in PAGES))

    reported_mutants = Counter(DIAGNOSTIC.findall(result.stdout))
    assert result.returncode == 1
    assert detectable_kinds == {"typed", "expression"}
    assert not detectable_mutants - reported_mutants, result.stdout
    assert not reported_mutants - all_mutants, result.stdout
