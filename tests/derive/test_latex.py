"""How particular things print."""

import re
from pathlib import Path

import pytest
from math_core import LatexToMathML

from regbook.derive import BlockSource, DerivationError, PageScope, typeset_block
from tests.derive.aligned_latex import format_aligned
from tests.derive.markdown_sources import find_derivations

DECLARATIONS = (
    "real a, b, c, x[n], y[n], X[n, p], beta[p]\npositive sigma2, RSS, TSS\nrandom u\nf(a) := a^2\n"
)
SUM = r"\sum_{i=1}^n"


def typeset_text(text, notation=None):
    return typeset_block(PageScope().read_block(BlockSource(text)), notation or {})


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("((a))*(b*c)", "a b c"),
        ("a - (b - c)", "a - (b - c)"),
        ("a + (-b)", "a - b"),
        ("a - -b", "a - (-b)"),
        ("(a + b)/(c)", r"\frac{a + b}{c}"),
        ("2*(1/2)*a*3", r"2 \cdot \frac{1}{2} a \cdot 3"),
        ("(a*(b + c))^2", "[a (b + c)]^2"),
        ("a^(-n/2)", "a^{-n/2}"),
        ("sigma2^2 + sigma2^a", r"\sigma^4 + (\sigma^2)^a"),
        ("Sum(x[i]*y[i])*a", rf"\left({SUM} x_i y_i\right) a"),
        ("Sum(x[i])^2 - Sum(x[i]^2)", rf"\left({SUM} x_i\right)^2 - {SUM} x_i^2"),
        ("log(a)*b + b*log(a)", r"\log(a) b + b \log a"),
        ("E(u)^2 + E(u^2)", r"(\operatorname{E}[u])^2 + \operatorname{E}[u^2]"),
        ("E(u*E(u))", r"\operatorname{E}\bigl[u \operatorname{E}[u]\bigr]"),
        ("RSS*TSS", r"\mathrm{RSS} \cdot \mathrm{TSS}"),
        ("f*(a + b) + f(a + b)", r"f \cdot (a + b) + f(a + b)"),
        ("D(f, sigma2, sigma2)", r"\frac{\partial^2 f}{\partial (\sigma^2)^2}"),
        ("D(a*b, a)*c", r"\left[\frac{\partial}{\partial a} (a b)\right] c"),
        ("X[1].T*beta + X[1, 2]", r"\mathbf{x}_1^{\top} \boldsymbol{\beta} + X_{12}"),
        ("Sum(x[i]*x[i - 1], i > 1)", r"\sum_{i=2}^n x_i x_{i-1}"),
        ("Sum(x[i + 1], i < n)", r"\sum_{i=1}^{n-1} x_{i+1}"),
        ("factorial(n - 1)*a + factorial(n)^2", r"(n - 1)!\,a + (n!)^2"),
        ("norm(x, 1)^2", r"\lVert \mathbf{x}\rVert_1^2"),
        ("Integral(a + b, a, 0, inf)*c", r"\left[\int_{0}^{\infty} (a + b) \, da\right] c"),
        ("lim(a/n, n, inf)*c", r"\left(\lim_{n \to \infty} \frac{a}{n}\right) c"),
        ("Pr(u <= a | b = 1)", r"\operatorname{Pr}(u \le a \mid b = 1)"),
        ("X.T*(X*beta)", r"\mathbf{X}^{\top} (\mathbf{X} \boldsymbol{\beta})"),
    ],
)
def test_brackets_are_minimal(text, latex):
    assert " ".join(typeset_text(f"{DECLARATIONS}g := {text}")[-1].right) == f"= {latex}"


def test_documented_names_typeset_as_documented():
    manual = (Path(__file__).parents[2] / "docs/derivations.md").read_text()
    table = re.findall(r"^\| `(\w+)` \| \$(.*?)\$ \|", manual, re.MULTILINE)
    assert len(table) > 8
    assert [(name, typeset_text(f"{name} := 1")[0].left[0]) for name, _ in table] == table


def test_show_accepts_indices_and_overrides_book_notation():
    notation = {"v": r"\sigma^2_{\mathrm{ML}}", "eps": r"\epsilon", "w": "W"}
    rows = typeset_text("show w as \\omega\nreal v[n], w\nepsbar := v[1]^3 + w", notation)
    assert rows[0].left + rows[0].right == [
        r"\bar{\epsilon}",
        r"= \sigma_{\mathrm{ML},1}^6",
        r"+ \omega",
    ]


@pytest.mark.parametrize("text", ["real eps, epsilon\na := eps", "real b[p], b1\na := b[1] + b1"])
def test_names_with_identical_latex_are_rejected(text):
    with pytest.raises(DerivationError, match="would both print as"):
        typeset_text(text)


@pytest.mark.parametrize(
    ("notation", "text", "latex"),
    [
        ("x + y", "a*b - a", "(x + y) b - (x + y)"),
        ("1-h", "a^2", "(1-h)^2"),
        ("x + y^2", "a^2", "(x + y^2)^2"),
        ("1-h", "b/a", r"\frac{b}{1-h}"),
        (r"\hat\beta", "a^2", r"\hat\beta^2"),
        ("xy", "a^2*a", "(xy)^2 xy"),
        (r"\frac{1}{k}", "a^2", r"\left(\frac{1}{k}\right)^2"),
        (r"\bar{x}_{t-1}", "a^2", r"\bar{x}_{t-1}^2"),
    ],
)
def test_compound_notation_is_bracketed(notation, text, latex):
    (row,) = typeset_text(f"real a, b\nshow a as {notation}\nc := {text}")
    assert " ".join(row.right) == f"= {latex}"


def test_s2_is_a_subscript_only_beside_s1():
    assert typeset_text("positive s1, s2\nc := s1*s2^2")[0].right == ["= s_1 s_2^2"]
    assert typeset_text("positive s2\nc := s2^2")[0].right == ["= s^4"]


def test_matrix_inequality_and_suffixes():
    rows = typeset_text("real X[n, p], h\nX.T*X >= 0\nh propto 2*h in h\nh = O(h) as h -> 0")
    assert [" ".join(row.right) for row in rows] == [
        r"\succeq \mathbf{0}",
        r"\propto 2 h \quad \text{in } h",
        r"= O(h) \quad \text{as } h \to 0",
    ]


def test_sides_are_split_at_top_level_summands():
    (row,) = typeset_text("real a, b\n(a + b)*b - a*b = a - (a - b^2) >= 0")
    assert (row.left, row.right) == (["(a + b) b", "- a b"], ["= a", "- (a - b^2)", r"\ge 0"])


@pytest.mark.parametrize("name", ["core.md", "syllabus.md"])
def test_fixture_pages_convert_to_mathml(name):
    page = PageScope()
    for source in find_derivations(Path(__file__).with_name(name).read_text()):
        rows = typeset_block(page.read_block(source), {})
        mathml = LatexToMathML().convert_with_local_state(format_aligned(rows), displaystyle=True)
        assert mathml.count("<mtr") >= len(rows)
