import contextlib
import io
import random

import pytest

from regbook.formats.notebook.cell_selection import select_cells
from regbook.project.cells import Cell

PREAMBLE = """
import numpy as np
import pandas as pd
np.random.seed(0)
rng = np.random.default_rng(0)
items, total = [3, 1, 2], 0
frame = pd.DataFrame({"a": [2, 1]})
def simulate():
    return rng.normal()
def check(value):
    assert value
def read_global():
    return late
"""
REPORT = "print(items, total, frame.to_dict(), rng.normal(), np.random.normal())"


def select_sources(*sources, displaying=()):
    """A source that starts with `-` is tagged `remove-cell`."""
    cells = {
        index: Cell(
            "code",
            source.removeprefix("-"),
            1,
            1,
            {"tags": ["remove-cell"] * source.startswith("-")},
        )
        for index, source in enumerate(sources)
    }
    return [cell.source for cell in select_cells(cells, displaying).values()]


def capture_output(sources):
    namespace = {}
    with contextlib.redirect_stdout(io.StringIO()) as stdout:
        for source in sources:
            exec(source, namespace)
    return stdout.getvalue()


NEEDED = [
    "total = 1",
    "total += 1",
    "assert (total := 5)",
    "for total in range(3): pass",
    "match 4:\n    case total: pass",
    "items.sort()",
    "assert items.pop() == 2",
    "items[0] = 9",
    "del items[0]",
    "alias = items\nalias += [4]",
    "alias = []\nalias = items\nalias.append(4)",
    "holder = [items]\nholder[0].append(4)",
    "frame['b'] = 1",
    "frame.columns = ['b']",
    "frame.clip(upper=1, inplace=True)",
    "np.random.seed(1)",
    "assert np.random.rand() < 1",
    "assert rng.gamma(1) > 0",
    "assert simulate() < 100",
    "assert len(frame.sample(1)) == 1",
    "rng = np.random.default_rng(1)",
    "other = np.random.default_rng(rng)\nassert other.normal() < 100",
    "def update_total():\n    global total\n    total = 7\nupdate_total()",
    "globals()['total'] = 3",
]
UNNEEDED = [
    "assert len(items) == 3",
    "token = 'private'",
    "mean = frame['a'].mean()\nassert mean == 1.5",
    "assert all(total > 0 for total in items)",
    "np.testing.assert_allclose(items, [3, 1, 2])",
    "check(items)",
    "assert np.random.default_rng(1).normal() < 100",
    "own = np.random.default_rng(1)\nassert own.normal() < 100",
    "squares = []\nfor item in items:\n    squares.append(item**2)",
    "copied = frame.copy()\ncopied['b'] = 1",
]


@pytest.mark.parametrize("source", NEEDED)
def test_a_cell_that_changes_a_later_output_is_retained(source):
    assert capture_output([PREAMBLE, source, REPORT]) != capture_output([PREAMBLE, REPORT])
    assert source in select_sources(PREAMBLE, f"-{source}", REPORT)
    assert select_sources(PREAMBLE, f"-{source}") == [PREAMBLE]


@pytest.mark.parametrize("source", [*UNNEEDED, "print(items)", "frame"])
def test_a_cell_that_changes_no_later_output_is_omitted(source):
    assert select_sources(PREAMBLE, f"-{source}", REPORT) == [PREAMBLE, REPORT]


@pytest.mark.parametrize(
    ("removed", "later"),
    [
        ("import json", "1"),
        ("late = 1", "read_global()"),
        ("limit = 1", "frame.query('a > @limit')"),
        ("size = 1", "size = size + 1"),
        ("size = 1", "if items:\n    size = 2\nprint(size)"),
        ("size = 1", "%time print(size)"),
        ("size = 1", "globals()['si' + 'ze']"),
        ("%precision 3", "1.23456"),
        ("!touch file", "1"),
        ("pd.set_option('display.width', 20)", "frame"),
    ],
)
def test_an_indirect_dependency_is_retained(removed, later):
    assert removed in select_sources(PREAMBLE, f"-{removed}", later)


def test_dependencies_are_transitive_and_end_at_an_assignment():
    sources = ["-a = 1", "-b = a", "-c = 2", "-assert c", "c = 3\nprint(b, c)"]
    assert select_sources(*sources) == ["a = 1", "b = a", sources[-1]]


def test_a_call_is_a_side_effect_unless_its_value_is_displayed():
    sources = [PREAMBLE, "-frame.head()", REPORT]
    assert len(select_sources(*sources, displaying={1})) == 2
    assert len(select_sources(*sources)) == 3


@pytest.mark.parametrize("seed", range(5))
def test_random_pages_print_the_same_without_the_omitted_cells(seed):
    generator = random.Random(seed)
    repeatable = [s for s in NEEDED + UNNEEDED if "items" not in s and "frame" not in s]
    for _ in range(20):
        removed = [f"-{source}" for source in generator.sample(repeatable, 5)]
        body = generator.sample([*removed, REPORT, "total = 2"], 7)
        sources = [PREAMBLE, *body, REPORT]
        expected = capture_output(source.removeprefix("-") for source in sources)
        assert capture_output(select_sources(*sources)) == expected, body
