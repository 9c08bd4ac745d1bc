"""Invalid input gets one diagnostic at its line, and is never executed."""

import pytest

from regbook.derive import (
    BlockSource,
    DerivationError,
    check_page,
    parse_notation,
)

DEFINITION_CHAIN = " // ".join(f"a{k + 1} := a{k}*a{k}" for k in range(40))
INVALID_INPUTS = [
    ("Sxx = Sxx", "two sides are the same"),
    ("Sxx = (Sxx)", "two sides are the same"),
    ("Sxx = Sxz", "unknown name `Sxz`"),
    ("Sxx := Syy", "`Sxx` is already defined"),
    ("real x", "`x` is already defined"),
    ("Sxx = 2 Syy", "write every product with *"),
    ("Sxx = b0(1 + b1)", "`b0` is not a function"),
    ("Sxx = ln(Syy)", "unknown function `ln`: use sqrt, exp, log"),
    ("Sxx = Syy**2", "write a power with ^"),
    (r"Sxx = \frac{1}{2}", "not LaTeX"),
    ("Sxx = (Syy", "expected `)`"),
    ("Sxx = β", "found `β`"),
    ("Sxx", "expected `=`"),
    ("= Sxx", "no previous line"),
    ("=> b0 = 1", "must follow a `solve`"),
    ("solve b0: b0 = 1 // => b0 = 1", "repeats the previous line"),
    ("solve b0, b1: b0 = 1", "`b1` is not in these equations"),
    ("solve Sxx: Sxx = 1", "declared `real` or `positive`"),
    ("assume U: b0 = 1", "assume U of NAME"),
    ("Sxx = Syy # by @U", "unknown assumption @U"),
    ("c := x[i]", "index i is missing"),
    ("Sum(x[i]*y[j]) = 0", "which index"),
    ("x[0] = 0", "whole number from 1"),
    ("x + b0 = y", "cannot add a vector of length n and a number"),
    ("x*y = 1", "cannot multiply"),
    ("x >= y", "an inequality is between numbers"),
    ("real b[p] // x[i] = b[i]", "runs to both n and p"),
    ("real z[rows]", "give one or two sizes"),
    ("tr(I) = n", "write I(n)"),
    ("D(Sxx, xbar) = 0", "by a declared variable"),
    ("Sxx = Syy + O(b0)", "as h -> 0"),
    ("Sxx ~= Syy", "start the line with `quote`"),
    ("Sxx propto Syy", "name the variables"),
    ("Sxx = inf", "only a bound"),
    ("quote c := 1", "cannot share a line"),
    ("quote solve b0: b0 = 1", "cannot precede `solve`"),
    ("quote Sxx ~= Sxz", "unknown name `Sxz`"),
    ("u ~ t(n)", "needs `quote`"),
    ("real t // Sum(t*x[t]) = t*Sum(x[t])", "both a variable and"),
    ("b0 + t = t + b0", "unknown name `t`"),
    ("symmetric A[n, p]", "declares a square matrix"),
    ("[[x, b0]] = x", "this block must be a vector of length n"),
    ("Sxx = −Syy", "ASCII -"),
    ("Sxx = 1e3", "0.5 or 10^3"),
    ("show Sxx", "show NAME as"),
    ("Sxx = __import__('os').getcwd()", "syntax error"),
    ("Sxx = " + "(" * 50 + "1" + ")" * 50, "nests more than 20"),
    ("Sxx = " + "-" * 500 + "1", "nests more than 20"),
    ("Sxx = 1" + "/1" * 250, "nests over 80"),
    ("Sxx = 1" + " + 1" * 100_000, "longer than 600 characters"),
    ("Sxx = " + "9" * 13, "more than 12 digits"),
    (" // ".join(f"real a{k}" for k in range(101)), "longer than 100 lines"),
]


@pytest.mark.parametrize(("text", "cause"), INVALID_INPUTS, ids=lambda text: text[:30])
def test_invalid_input_reports_line_and_cause(check_text, text, cause):
    (diagnostic,) = check_text(text, "data")
    assert diagnostic.startswith(f"{text.count(' // ') + 1}: ")
    assert cause in diagnostic


def test_deeply_nested_definitions_are_rejected(check_text):
    assert "nests over 80" in check_text(f"real a0 // {DEFINITION_CHAIN}")[0]


def test_block_level_errors(check_text):
    assert check_text("") == ["1: this derivation is empty"]
    assert check_text("1 = 2/2", "nothing") == [
        "1: no valid preceding derivation is named `nothing`"
    ]
    assert check_text("1 = 2/2", "data model") == [
        "1: the blocks in :using: define `y` differently"
    ]
    (diagnostic,) = check_page([BlockSource("real a", name="a"), BlockSource("real b", 9, "a")])
    assert (diagnostic.line, diagnostic.message) == (
        9,
        "this page already has a derivation named `a`",
    )


def test_block_inherits_only_from_using():
    first = BlockSource("real b\nsolve b: 2*b = 6", name="first")
    assert check_page([first, BlockSource("=> b = 3", using=("first",))]) == []
    assert "unknown name `b`" in check_page([first, BlockSource("b + b = 2*b")])[0].message


def test_notation_file_is_parsed():
    assert parse_notation("# note\n\nshow a as \\alpha  # why\n") == {"a": r"\alpha"}
    for text in ("show a as b\nreal x", "show a as b\nshow a as c"):
        with pytest.raises(DerivationError) as caught:
            parse_notation(text)
        assert caught.value.line == 2
