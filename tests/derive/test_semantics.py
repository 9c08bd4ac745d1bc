"""The typeset formula has the value that the checker evaluates.

Random expressions are converted to LaTeX and evaluated by an independent LaTeX parser that
follows mathematical convention. Python's `eval` is the oracle for operator precedence.
"""

import decimal
import re

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from regbook.derive import BlockSource, PageScope
from regbook.derive.checking.size_selection import REGULAR_SIZES
from regbook.derive.errors import UncheckableError
from regbook.derive.numerics.evaluate import create_point
from regbook.derive.numerics.sampling import DECIMAL_CONTEXT, Instance
from regbook.derive.typesetting.latex import LatexPrinter

DECLARATIONS = "real a, b, x[n], A[p, p], B[p, p]\npositive c, sigma2\n"
SCOPE = PageScope().read_block(BlockSource(DECLARATIONS)).scope
POINT = create_point(Instance(0, REGULAR_SIZES[0]))
VALUES = {
    name: np.array(POINT.evaluate_term(term, {}), float)[()] for name, term in SCOPE.names.items()
}
TOKEN = re.compile(
    r"\\sum_\{i=1\}\^n|\\prod_\{i=1\}\^n|\\mathbf\{.\}|\\sigma\^\d+|\^\{\\top\}|x_i|\\[a-z]+|\d+|\S"
)
CLOSING = {"(": ")", "[": "]", "{": "}", r"\lvert": r"\rvert"}
TERMINATORS = {"+", "-", "/", "", *CLOSING.values()}


def multiply_values(left, right):
    return left @ right if np.ndim(left) and np.ndim(right) else left * right


def raise_to_power(base, exponent):
    return np.linalg.matrix_power(base, int(exponent)) if np.ndim(base) else base**exponent


class LatexParser:
    """Each method returns a function of the index i."""

    def __init__(self, latex):
        latex = re.sub(r"\\left|\\right|\\big[lr]|\\,", " ", latex)
        latex = re.sub(r"(?<=\d) +(?=\d)", "", latex)  # LaTeX ignores spaces
        assert not re.search(r"(?<![\^\d])\d+ *\\frac\{\d+\}\{\d+\}", latex), "a mixed number"
        self.tokens = ["", *reversed(TOKEN.findall(latex))]

    def accept_token(self, token):
        return self.tokens[-1] == token and self.tokens.pop()

    def parse_sum(self):
        terms = [(-1 if self.accept_token("-") else 1, self.parse_quotient())]
        while sign := self.accept_token("+") or self.accept_token("-"):
            terms.append((int(f"{sign}1"), self.parse_quotient()))
        return lambda i: sum(sign * term(i) for sign, term in terms)

    def parse_quotient(self):
        numerator = self.parse_product()
        if not self.accept_token("/"):
            return numerator
        denominator = self.parse_factor()
        assert self.tokens[-1] in TERMINATORS, "a/bc is ambiguous"
        return lambda i: numerator(i) / denominator(i)

    def parse_product(self):
        first = self.parse_factor()
        if not self.accept_token(r"\cdot") and self.tokens[-1] in TERMINATORS:
            return first
        rest = self.parse_product()
        return lambda i: multiply_values(first(i), rest(i))

    def parse_factor(self):
        base = self.parse_atom()
        if self.accept_token(r"^{\top}"):
            return lambda i: base(i).T
        if self.accept_token("^"):
            exponent = self.parse_atom()
            return lambda i: raise_to_power(base(i), exponent(i))
        return base

    def parse_atom(self):
        token = self.tokens.pop()
        if token in CLOSING:
            inside = self.parse_sum()
            assert self.accept_token(CLOSING[token])
            return (lambda i: abs(inside(i))) if token == r"\lvert" else inside
        if token.startswith((r"\sum", r"\prod")):  # its scope extends to the next + or -
            body, fold = self.parse_product(), np.sum if "sum" in token else np.prod
            return lambda i: fold([body(k) for k in range(4)], axis=0)
        if token == r"\frac":
            numerator, denominator = self.parse_atom(), self.parse_atom()
            return lambda i: numerator(i) / denominator(i)
        if token in (r"\sqrt", r"\log", r"\exp"):  # so does a log without brackets
            argument = self.parse_atom() if self.tokens[-1] in CLOSING else self.parse_product()
            assert token == r"\sqrt" or self.tokens[-1] != "^", "log(a)^2 is ambiguous"
            return lambda i: getattr(np, token[1:])(argument(i))
        if token.startswith(r"\sigma"):
            assert self.tokens[-1] != "^", "a double superscript"
            return lambda i: VALUES["sigma2"] ** (int(token[7:]) / 2)
        if token == "x_i":
            return lambda i: VALUES["x"][i, 0]
        value = np.float64(token) if token.isdigit() else VALUES[token.strip("}")[-1]]
        return lambda i: value


def build_expression_strategy(leaves, forms, *others):
    def extend_strategy(inner):
        return st.builds(str.format, st.sampled_from(forms.split()), inner, inner, *others)

    return st.recursive(st.sampled_from(leaves.split()), extend_strategy, max_leaves=10)


SCALAR_EXPRESSIONS = build_expression_strategy(
    "a b c n sigma2 x[i] 2 3",
    "{}+{} {}-{} {}*{} {}/{} ({})*({}) ({})/({}) ({})-({}) -{} -({}) ({})^2 ({})^-1 {}^3 "
    "c^({}) c^-({}) sigma2^({}/{}) Sum({}) Prod({}) Sum({})*{} log(c) log(sigma2)*{} "
    "log(2+({})^2) exp(1/3) sqrt(2+({})^2) abs({})",
)
MATRIX_EXPRESSIONS = build_expression_strategy(
    "A B",
    "{}+{} {}-{} {}*{} ({})*({}) ({})-({}) -{} B.T ({}).T ({})^2 (A*B)^-1 (A^-1).T*{} A.T^-1*{} "
    "({2})*({0}) ({0})/({2}) ({0})*({2})",
    SCALAR_EXPRESSIONS,
)


def evaluate_term_and_latex(text):
    """Return the checker's value of `text` and the value of its LaTeX."""
    term = PageScope().read_block(BlockSource(f"{DECLARATIONS}g[i] := {text}")).rows[-1].last_term
    try:
        with decimal.localcontext(DECIMAL_CONTEXT):
            evaluated = np.array(
                create_point(Instance(0, REGULAR_SIZES[0])).evaluate_term(term, {"i": 1}), float
            )
    except UncheckableError, ArithmeticError:
        evaluated = np.nan
    assume(np.all(abs(evaluated) < 1e6))
    parser = LatexParser(LatexPrinter({}).format_term(term))
    printed = parser.parse_sum()
    assert parser.tokens == [""]
    return evaluated, printed(1)


deterministic = settings(max_examples=700, derandomize=True, deadline=None, database=None)


@deterministic
@given(SCALAR_EXPRESSIONS | MATRIX_EXPRESSIONS)
def test_latex_has_the_evaluated_value(text):
    evaluated, printed = evaluate_term_and_latex(text)
    np.testing.assert_allclose(printed, evaluated, rtol=1e-6, atol=1e-7)


@deterministic
@given(
    build_expression_strategy(
        "a b c 2.0 3.0", "{}+{} {}-{} {}*{} {}/{} ({}) -{} {}*-{} ({})^2 c^-{} {}/c^2"
    )
)
def test_precedence_matches_python(text):
    evaluated, _ = evaluate_term_and_latex(text.replace(".0", ""))
    expected = eval(text.replace("^", "**"), dict(VALUES))
    np.testing.assert_allclose(expected, evaluated, rtol=1e-6, atol=1e-7)
