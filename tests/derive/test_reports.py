"""The data that accompanies a block: conditions, variables, tests, quotes and free definitions."""

import subprocess
import sys

import pytest

from regbook.derive import (
    BlockSource,
    PageScope,
    audit_page,
    check_page,
    describe_block,
    summarize_conditions,
    typeset_block,
)

MODEL = BlockSource(
    "real x[n], beta, unused\npositive sigma2\neps[n] ~ (0, sigma2)\n"
    "y[i] := beta*x[i] + eps[i]\nspare := 1\nassume A of x: Sum(x[i]) = 0",
    name="model",
    is_hidden=True,
)
STEP = BlockSource("total := Sum(y[i])\nE(total) = 0 # by @A", 10, using=("model",))


def read_last_block(*sources):
    page = PageScope()
    return [page.read_block(source) for source in sources][-1]


def test_conditions_are_in_words():
    conditions = describe_block(read_last_block(MODEL, STEP), {}).conditions
    assert summarize_conditions(conditions) == [
        r"$\beta$ and $\mathbf{x}$ are fixed, not random",
        r"each $\varepsilon_i$ has mean $0$ and variance $\sigma^2$",
        r"$\sum_{i=1}^n x_i = 0$ (A)",
        r"$y_i = \beta x_i + \varepsilon_i$",
    ]
    assert not any(condition.is_printed for condition in conditions)


def test_visible_premises_are_marked_as_printed():
    description = describe_block(read_last_block(MODEL._replace(is_hidden=False), STEP), {})
    assert [c.name for c in description.conditions if c.is_printed] == ["eps", "A"]
    assert description.inherited_definitions[0].is_printed


def test_smooth_identity_has_no_conditions():
    block = read_last_block(BlockSource("positive a\nreal X[n, p]\n(a*X).T = a*X.T"))
    assert describe_block(block, {}).conditions == []


def test_only_used_variables_and_inherited_definitions_are_listed():
    description = describe_block(read_last_block(MODEL, STEP), {"beta": "b"})
    assert [variable.text for variable in description.variables[:3]] == [
        r"$\mathbf{x}$ is any vector of length $n$",
        "$b$ is any number",
        r"$\sigma^2$ is a positive number",
    ]
    assert description.inherited_definitions == [("y", r"y_i = b x_i + \varepsilon_i", False)]


def find_untested_definitions(*sources):
    diagnostics = audit_page(sources)
    assert {diagnostic.rule for diagnostic in diagnostics} <= {"untested-definition"}
    return [(diagnostic.message.split("`")[1], diagnostic.line) for diagnostic in diagnostics]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c := a + a", ["c"]),
        ("c := a + a\nc = 2*a", []),
        ("c := a + a = 2*a", []),
        ("c := a + a\n= 2*a", []),
        ("c := a - a\n= 0", ["c"]),
        ("c := a + a\nc + c = 2*c", ["c"]),
        ("c := a^2\nd := c + 1\nd - 1 = a*a", []),
        ("Q := (a - 1)^2\nsolve a: D(Q, a) = 0\n=> a = 1", ["Q"]),
        ("c := 3\nsolve a: a = c\n=> a = 3", []),
        ("c := a + a\nquote c = 2*a", ["c"]),
    ],
)
def test_unconstrained_definitions(text, expected):
    actual = find_untested_definitions(BlockSource(f"real a\n{text}"))
    assert actual == [(name, 2) for name in expected]


def test_later_block_constrains_a_definition_and_hidden_ones_are_not_listed():
    first = BlockSource("real a\nc := a + a\nd := 5", name="first")
    second = BlockSource("c = 2*a", using=("first",))
    assert find_untested_definitions(first, second) == [("d", 3)]
    assert find_untested_definitions(first._replace(is_hidden=True)) == []


def test_identical_definition_in_an_unrelated_block_constrains_nothing():
    sources = [BlockSource("real a\nc := a + a"), BlockSource("real a\nc := a + a\nc = 2*a", 9)]
    assert find_untested_definitions(*sources) == [("c", 2)]


def test_quoted_steps_are_counted_apart_and_remove_the_mark():
    source = BlockSource(
        "real x[n], y[n]\nrandom z\nquote Sum(x[i]*y[i])^2 <= Sum(x[i]^2)*Sum(y[i]^2) # Cauchy\n"
        "= Sum(y[i]^2)*Sum(x[i]^2)\nquote z ~ t(n - 2)\nquote z ~= 2 -> 3"
    )
    block = read_last_block(source)
    assert check_page([source]) == []
    assert (block.step_count, block.quoted_step_count, block.is_checked) == (1, 3, False)
    assert [(row.is_quoted, row.reason) for row in typeset_block(block, {})[:3]] == [
        (True, "Cauchy (quoted without proof)"),
        (False, ""),
        (True, "quoted without proof"),
    ]


def test_step_after_a_quoted_one_is_tested(check_text):
    (diagnostic,) = check_text("real a // quote a^2 ~= a + a // = 3*a")
    assert diagnostic.startswith("3: this step is false")


def test_typesetting_imports_no_numerical_library():
    code = (
        "import sys; from regbook import derive as d;"
        "block = d.PageScope().read_block(d.BlockSource('real a\\nexp(a) > 0'));"
        "d.typeset_block(block, {}); d.describe_block(block, {});"
        "print([name for name in ('numpy', 'mpmath') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
