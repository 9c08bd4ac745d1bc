import random
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regbook.errors import BookError
from regbook.expected.alignment import align_items
from regbook.expected.blocks import OutputBlock
from regbook.expected.comparison import compare_blocks
from regbook.expected.matching import match_format1_lines, match_lines
from regbook.expected.storage import HEADER_TEMPLATE, read_expected_file, write_expected_file


def create_block(*lines):
    return OutputBlock("cell: x", lines, Path("page.md"), 1)


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        ("slope 3.0605280543869338", "slope 3.060528054386912"),
        ("p 2.2400000000000013e-58", "p 2.24e-58"),
        ("[ 0.  1.]", "[-0.  1.]"),
        ("a 2.4999999999999996 b", "a                2.5 b"),
        ("x: mean 1.000000004 [tolerance 1e-08]", "x: mean 1 [tolerance 1e-08]"),
    ],
)
def test_rounding_error_matches(expected, actual):
    assert match_lines(expected, actual) and match_lines(actual, expected)


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        ("3.0605280", "3.0605281"),
        ("1.0e-12", "1.0e-30"),
        ("2.8e-13", "-2.8e-13"),
        ("1e-400", "1e-500"),
        ("1234567890.12", "1234567890.13"),
        ("12345678901234567890", "12345678901234567891"),
        ("58", "58.0"),
        ("−0.53", "0.53"),
        ("1 apple", "1 pear"),
        ("1.0", "nan"),
        ("inf", "-inf"),
        ("1 2", "12"),
        ("a b", "a  b"),
        ("x1: 500 [tolerance 1e+01]", "x2: 500 [tolerance 1e+01]"),
        ("x: 1e-12 [tolerance 1e-20]", "x: 0.5 [tolerance 1e+00]"),
    ],
)
def test_a_changed_line_does_not_match(expected, actual):
    assert not match_lines(expected, actual) and not match_lines(actual, expected)


def test_format1_keeps_its_absolute_tolerance():
    assert match_format1_lines("sum -2.8e-13", "sum 3.6e-13")
    assert not match_format1_lines("1e-9", "2e-9")


def test_each_insertion_or_removal_is_one_difference():
    rng = random.Random(1)
    for _ in range(200):
        numbers = [rng.random() for _ in range(rng.randint(1, 12))]
        expected = [create_block(repr(number)) for number in numbers]
        actual = [create_block(repr(number * (1 + 1e-14))) for number in numbers]
        actual.insert(rng.randint(0, len(actual)), create_block("inserted"))
        assert len(compare_blocks(expected, actual)) == len(compare_blocks(actual, expected)) == 1


@settings(derandomize=True, deadline=None)
@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_alignment_keeps_every_item_in_order(expected, actual):
    pairs = list(align_items(expected, actual, str))
    assert "".join(item or "" for item, _ in pairs) == expected
    assert "".join(item or "" for _, item in pairs) == actual


def test_the_diff_shows_the_changed_part_of_a_long_line():
    expected, actual = (create_block("x" * 5000 + word + "y" * 5000) for word in ("up", "down"))
    [change] = compare_blocks([expected], [actual])
    assert "xupy" in change.message and "xdowny" in change.message and len(change.message) < 700


@pytest.mark.parametrize("unit", ["lines", "blocks"])
def test_time_is_linear_in_size(unit):
    def measure_cpu_time(size):
        rng = random.Random(size)
        sides = [[f"{rng.randrange(3)}.5" for _ in range(size + extra)] for extra in (0, 1)]
        if unit == "lines":
            expected, actual = ([create_block(*lines)] for lines in sides)
        else:
            expected, actual = ([create_block(line) for line in lines] for lines in sides)
        start = time.process_time()
        assert compare_blocks(expected, actual)
        return time.process_time() - start

    assert measure_cpu_time(32_000) < 64 * measure_cpu_time(2_000)  # quadratic would be 256


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(min_size=1), min_size=1, max_size=4))
def test_any_output_round_trips_through_the_file(tmp_path_factory, texts):
    blocks = [create_block(*(line.rstrip() for line in f"x{text}".splitlines())) for text in texts]
    path = tmp_path_factory.getbasetemp() / "page.txt"
    write_expected_file(path, blocks)
    assert [b.lines for b in read_expected_file(path).blocks] == [b.lines for b in blocks]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER_TEMPLATE.format(2)}\ncell: x\n<<<<<<< HEAD\n", r"page\.txt:3: invalid line"),
        (f"<<<<<<< HEAD\n{HEADER_TEMPLATE.format(1)}\n", r"page\.txt:1: invalid line"),
        (HEADER_TEMPLATE.format(3), "format 3, which needs a newer regbook"),
    ],
)
def test_an_invalid_file_is_reported_with_its_line(tmp_path, text, message):
    (tmp_path / "page.txt").write_text(text)
    with pytest.raises(BookError, match=message):
        read_expected_file(tmp_path / "page.txt")
