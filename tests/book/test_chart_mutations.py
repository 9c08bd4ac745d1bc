"""Mutates a seeded sample of the book's charts. Run with `-s` to see the counts."""

import copy
import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from regbook.execute.chart_renderer import apply_theme
from regbook.execute.page_execution import start_execution
from regbook.execute.results import CHART_MIME_TYPE, ChartError, TaskResult
from regbook.execute.runner import Runner
from regbook.execute.vega_lite.dataflow import Dataflow
from regbook.execute.vega_lite.pruning import prune_spec
from regbook.expected.blocks import create_blocks
from regbook.expected.comparison import compare_blocks
from regbook.project.book import Book
from regbook.project.pages import read_page

PAGE_COUNT, CHART_COUNT = 5, 20


@pytest.fixture(scope="module")
def book():
    return Book(Path(__file__).parents[2])


@pytest.fixture(scope="module")
def runner(book):
    with Runner(book.root, book.config.limits) as runner:
        yield runner


@pytest.fixture(scope="module")
def render_svg(runner):
    """Renders without pruning or checks, so that it is independent of the code under test."""

    def render_spec(spec):
        call = ("regbook.execute.kernel.vega:render_svg", json.dumps(apply_theme(spec)))
        [svg] = worker.stream_results(*call, timeout=120)
        return re.sub(r"(clip|gradient_)\d+", "", svg)

    with runner.open_worker() as worker:
        yield render_spec


@pytest.fixture(scope="module")
def charts(book, runner, render_svg):
    """The task, spec and SVG of each sampled chart."""
    rng = random.Random(13)
    paths = [path for path in book.pages.values() if path.read_text().count(":alt:") >= 5]
    pages = [read_page(book, path) for path in rng.sample(paths, PAGE_COUNT)]
    executions = [start_execution(page, runner) for page in pages]
    specs = [
        (result.task, output["data"][CHART_MIME_TYPE])
        for execution in executions
        for result in execution.result.task_results
        for output in result.outputs
        if CHART_MIME_TYPE in output.get("data", {})
    ]
    return [(task, spec, render_svg(spec)) for task, spec in rng.sample(specs, CHART_COUNT)]


def find_objects(value, key):
    """Yield each object in a spec that has `key`, outside the data and the theme."""
    if isinstance(value, dict):
        if key in value:
            yield value
        value = [child for name, child in value.items() if name not in ("datasets", "config")]
    for child in value if isinstance(value, list) else ():
        yield from find_objects(child, key)


def choose_channel(spec, rng):
    views = list(find_objects(spec, "encoding"))
    return rng.choice(
        [view["encoding"][c] for view in views for c in "xy" if c in view["encoding"]]
    )


def choose_column(spec, rng):
    tables = [rows for rows in spec.get("datasets", {}).values() if rows[0]]
    rows = rng.choice(tables or [[{"x": 0}]])  # some charts compute all their data
    return rows, rng.choice(list(rows[0]))


def change_value(spec, rng):
    rows, name = choose_column(spec, rng)
    row = rng.choice(rows)
    if isinstance(row[name], str):
        row[name] += "s"
    elif row[name] is not None:
        row[name] += rng.choice([1e-3, 1]) * max(abs(other[name] or 0) for other in rows)


def swap_values(spec, rng):
    rows, name = choose_column(spec, rng)
    first, second = rng.choices(rows, k=2)
    first[name], second[name] = second[name], first[name]


def reverse_column(spec, rng):
    rows, name = choose_column(spec, rng)
    for row, value in zip(rows, [row[name] for row in reversed(rows)], strict=True):
        row[name] = value


def change_title(spec, rng):
    rng.choice([spec, *find_objects(spec, "title")])["title"] = f"r = {rng.random():.2f}"


def change_encoding(spec, rng):
    encoding = rng.choice(list(find_objects(spec, "encoding")))["encoding"]
    definitions = list(find_objects(encoding, "field"))
    if definitions and rng.random() < 0.7:
        rng.choice(definitions)["field"] = choose_column(spec, rng)[1]
    elif {"x", "y"} <= encoding.keys():
        encoding["x"], encoding["y"] = encoding["y"], encoding["x"]


def change_scale(spec, rng):
    options = [{"reverse": True}, {"type": "sqrt"}, {"zero": True}, {"domain": [-7, 70]}]
    definition = choose_channel(spec, rng)
    definition["scale"] = (definition.get("scale") or {}) | rng.choice(options)


MUTATIONS = [change_value, swap_values, reverse_column, change_title, change_encoding, change_scale]


def create_chart_blocks(task, spec):
    output = {"output_type": "display_data", "data": {CHART_MIME_TYPE: spec}}
    return create_blocks([TaskResult(task, [output])])


@pytest.mark.parametrize("mutate", MUTATIONS)
def test_every_mutation_that_changes_the_svg_is_detected(charts, render_svg, mutate):
    rng, counts, survivors = random.Random(mutate.__name__), Counter(), []
    for task, spec, svg in charts * 2:
        mutant = copy.deepcopy(spec)
        mutate(mutant, rng)
        try:
            is_visible = mutant != spec and render_svg(mutant) != svg
        except ChartError:
            is_visible = True
        changes = compare_blocks(*(create_chart_blocks(task, s) for s in (spec, mutant)))
        counts.update(mutants=1, visible=is_visible, detected=is_visible and bool(changes))
        assert mutant != spec or not changes
        if is_visible and not changes:
            survivors.append(f"{task.path.name}:{task.line}")
    print(mutate.__name__, dict(counts))
    assert survivors == []
    assert counts["visible"] >= CHART_COUNT / 2


def test_pruning_does_not_change_the_svg(charts, render_svg):
    for task, spec, svg in charts:
        assert render_svg(prune_spec(Dataflow(spec))) == svg, task.label
