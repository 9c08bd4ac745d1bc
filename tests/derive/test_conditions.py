"""Which conditions a reader is shown, and the `stated`, `hide` and `text:` lines."""

import pytest

from regbook.derive import (
    BlockSource,
    DerivationError,
    PageScope,
    check_page,
    describe_block,
    mark_conditions_stated,
)


def list_conditions(*texts):
    """Read a chain of blocks, of which the first is hidden. Return each later one's conditions."""
    page, listed = PageScope(), []
    for index, text in enumerate(texts):
        using = (f"b{index - 1}",) if index else ()
        source = BlockSource(text.replace(" // ", "\n"), 1, f"b{index}", using, is_hidden=not index)
        block = page.read_block(source)
        conditions = mark_conditions_stated(block, describe_block(block, {}).conditions)
        listed.append([f"{condition.kind} {condition.name}" for condition in conditions])
    return listed[1:]


ERRORS = "positive sigma2 // eps[n] ~ (0, sigma2)"
MEAN = "real x[n] // xbar := 1/n*Sum(x[i])"
SIGNED = "sqrt(a^2)*E(u) = E(a*u)"


@pytest.mark.parametrize(
    ("hidden", "text", "expected"),
    [
        ("real x // random y", "Var(x + y) = Var(x) + Var(y)", ["fixed x"]),
        ("random u, v", "Cov(u, v) = Cov(v, u)", []),
        ("positive s1, s2", "(s1 + s2)^2 = s1^2 + 2*s1*s2 + s2^2", []),
        ("real X[n, p]", "(X.T*X)^-1*X.T*X = I", []),
        ("real x[n, 2]", "Sum(2*x[i, 1]) = 2*Sum(x[i, 1])", []),
        ("real x[n, 2]", "Sum(x[i, j], j) = x[i, 1] + x[i, 2]", ["size x"]),
        (ERRORS, "Sum(2*eps[i]) = 2*Sum(eps[i])", []),
        (ERRORS, "E(Sum(eps[i])) = 0", ["distribution eps"]),
        (ERRORS, "Var(Sum(eps[i])) = n*sigma2", ["distribution eps", "uncorrelated eps"]),
        (ERRORS, "stated eps // Var(Sum(eps[i])) = n*sigma2", []),
        ("real a", "u ~ (0, 1) // v ~ (0, 1) // E(u*v) = 0", ["uncorrelated u,v"]),
        ("real a", "u ~ (0, 1) // v ~ (0, 1) // stated u // E(u*v) = 0", ["uncorrelated u,v"]),
        ("real a", "u ~ (0, 1) // v ~ (0, 1) // stated u, v // E(u*v) = 0", []),
        ("real a", "u ~ (0, 1) // E(u) = 0", []),
        (
            "real a",
            "u[n] ~ (0, 1) // v ~ (0, 1) // Var(u) = I // Var(u[1] + v) = 2",
            ["uncorrelated u,v"],
        ),
        ("real a", "hide u ~ (0, 1) // E(u) = 0", ["distribution u"]),
        (MEAN, "Sum(x[i] - xbar) = 0", ["definition xbar"]),
        (f"{MEAN} // stated definitions", "Sum(x[i] - xbar) = 0", []),
        ("real x[n] // stated definitions // c := 2", "c*x = x + x", ["definition c"]),
        ("real a // assume A of a: a = 1", "a^2 = 1 # @A", ["assumption A"]),
        ("real a // assume A of a: a = 1 // stated A", "a^2 = 1 # @A", []),
        ("positive a // random u", SIGNED, ["fixed a", "positive a"]),
        ("positive a // random u // stated fixed a", SIGNED, ["positive a"]),
        ("real X[n, p]", "stated n > p // abs(n - p) = n - p", []),
    ],
)
def test_listed_conditions(hidden, text, expected):
    assert list_conditions(hidden, text) == [expected]


def test_inherited_condition_is_listed_once():
    steps = "E(a*u) = a*E(u)", "E(a + b*u) = a + b*E(u)"
    assert list_conditions("real a, b // random u", *steps) == [["fixed a"], ["fixed b"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stated b", "unknown name `b`"),
        ("stated tiny a", "cannot read `tiny a`"),
        ("hide a + a = 3*a", "`hide` takes only a declaration"),
        ("hide quote a ~ t(2)", "`hide` takes only a declaration"),
        ("hide u ~ (0, 1); a = 1", "`hide` takes only a declaration"),
        ("text:", "expected a sentence"),
        ("text: By @B.", "unknown assumption @B"),
    ],
)
def test_invalid_line(text, message):
    with pytest.raises(DerivationError, match=message) as error:
        PageScope().read_block(BlockSource(f"real a\n{text}"))
    assert error.value.line == 2


def test_keywords_remain_valid_names():
    text = "real hide, stated\ntext:= hide + stated\nhide + stated = text\nstated = text - hide"
    assert check_page([BlockSource(text)]) == []


def test_step_after_a_sentence_is_still_checked():
    (diagnostic,) = check_page([BlockSource("real a\na + a = 2*a\ntext: Then (see #1:\n= 3*a")])
    assert (diagnostic.line, diagnostic.message[:18]) == (4, "this step is false")
