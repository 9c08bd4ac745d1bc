"""Seeded random input gets a verdict, never an exception, and an identity is never called false."""

import random
from pathlib import Path

import pytest
from math_core import LatexToMathML

from regbook.derive import (
    BlockSource,
    DerivationError,
    PageScope,
    audit_page,
    describe_block,
    typeset_block,
)
from regbook.derive.syntax.expression_parser import TOKEN
from tests.derive.aligned_latex import format_aligned
from tests.derive.markdown_sources import find_derivations

DECLARATIONS = """real a, v[n], w[1], X[n, p], A[p, p], g[q]
positive c
probability theta
indicator d[n]
covariance S[p, p]
function G
random x, y
u[n] ~ (a, 1)
z ~ N(0, c)
b ~ Bernoulli(theta)
o ~ Poisson(c)
f(a) := a^2
h[i] := v[i]
"""
LEAVES = [*"aaaccxyzbo012nivwXAgduSfhpjI", "theta", "0.5", "pi", "v[i]"]
FORMS = """
    {}+{} {}-{} {}*{} {}/{} {}^{} ({})^2 ({})^-1 -{} {}.T {}[{}] {}[{},{}] {}[-i] {}[i-1] {}[j,1]
    [{},{}] [[{},{}],[0,{}]] Sum({}) Sum({},{}) Sum({},j!={}) Sum({},i>1) Sum({},d[i]=1) Prod({})
    D({},{}) D({},a) E({}) E({}|{}) E({}|x) E({}|b={}) Var({}) Var({}|{}) Cov({},{}) Corr({},{})
    Pr({}<{}) Pr({}={}|{}) tr({}) det({}) diag({}) norm({}) sqrt({}) log({}) exp({}) abs({})
    Phi({}) factorial({}) sign({}) max({},{}) f({}) G({}) I({}) Columns({},{}) argmin({},{})
    lim({},{},{}) lim({},n,inf) Integral({},c,0,1)
"""
IDENTITY = "{0} = 2*({0}) - ({0})"
LINES = [
    *[IDENTITY] * 4,
    "{} = {}",
    "{} >= {}",
    "e[i] := {} = {}",
    "e ~ ({}, {})\nVar(e) = 1",
    "e[p] ~ N({}, {})\nE(e) = 0",
    "solve a: {0} = a*({0})\n=> a = {1}",
    "solve a: a = {} = {}",
    "assume M of y: E(y*({})) = 0\n{} = 0 # @M",
    "assume M: {} > {}\nn = 1 # @M",
    "{} = 0 for {} != j",
    "{} propto {} in a",
    "{} = {} + O(a) as a -> 0",
    "quote {} ~= {}",
]


def generate_expression(rng, depth):
    if depth == 0 or rng.random() < 0.25:
        return rng.choice(LEAVES)
    return rng.choice(FORMS.split()).format(*(generate_expression(rng, depth - 1) for _ in "abc"))


def describe_and_convert(source):
    try:
        block = PageScope().read_block(source)
        rows = typeset_block(block, {})
    except DerivationError as error:
        assert error.line >= 1
        return
    describe_block(block, {})
    latex = format_aligned(rows)
    LatexToMathML().convert_with_local_state(latex, displaystyle=True)


def check_generated_line(rng):
    line = rng.choice(LINES)
    text = line.format(*(generate_expression(rng, 2) for _ in "ab"))
    source = BlockSource(DECLARATIONS + text)
    for diagnostic in audit_page([source]):
        if diagnostic.rule == "untested-definition":
            continue
        assert diagnostic.line > DECLARATIONS.count("\n"), text
        assert line != IDENTITY or "is false" not in diagnostic.message, text
    describe_and_convert(source)


@pytest.mark.parametrize("seed", range(4))
def test_generated_line_gets_a_verdict(seed):
    rng = random.Random(seed)
    for _ in range(150):
        check_generated_line(rng)


def test_corrupted_text_is_typeset_or_rejected():
    sources = find_derivations(Path(__file__).with_name("course.md").read_text())
    tokens = sorted({*TOKEN.findall(source.text) for source in sources} | {"\n", "", "quote "})
    rng = random.Random(0)
    for source in sources * 40:
        token = rng.choice(list(TOKEN.finditer(source.text)))
        head, tail = source.text[: token.start()], source.text[rng.choice(token.span()) :]
        describe_and_convert(BlockSource(head + rng.choice(tokens) + tail))
