"""True steps pass, false steps get a counterexample, and the rest are reported as uncheckable."""

import re
from pathlib import Path

import pytest

from regbook.derive import PageScope, check_page
from tests.derive.markdown_sources import find_derivations

NORMAL_MODEL = (
    "real x[n] // positive sigma2 // y[n] ~ N(2*x[i], sigma2) // ybar := 1/n*Sum(y[i]) // "
    "c[i] := x[i] - 1/n*Sum(x[j]) // RSS := Sum((y[i] - ybar)^2) - Sum(c[i]*y[i])^2/Sum(c[i]^2)"
)
STANDARD_NORMAL = "z ~ N(0, 1)"
NARROW_MATRIX = "real Z[n, q], y[n], g[q]"  # q is 1 in some instances


@pytest.mark.parametrize("name", ["core.md", "syllabus.md"])
def test_fixture_pages_pass(name):
    sources = find_derivations(Path(__file__).with_name(name).read_text())
    page = PageScope()
    assert sum(page.read_block(source).step_count for source in sources) > 40
    assert check_page(sources) == []


@pytest.mark.parametrize(
    ("original", "replacement", "first_false"),
    [
        ("n/2*log(sigma2)", "n*log(sigma2)", "n*log(sigma2)"),
        ("zbar))/Sum((x[i] - xbar)^2)", "zbar))/Sum((z[i] - zbar)^2)", "beta2*deltahat"),
        ("= (n - 2)*sigma2", "= (n - 1)*sigma2 # mutated", "# mutated"),
        ("ybar - b1*xbar", "ybar + b1*xbar", "ybar + b1*xbar"),
        ("Sum(c[i]) = 0; ", "", "= beta1  # by @U"),
        ("; Sum(c[i]*x[i]) = 1", "", "= beta1  # by @U"),
        ("= beta1  # by @U", "= beta1  # mutated", "# mutated"),
        ("^2)  # by @U", "^2)  # mutated", "# mutated"),
    ],
)
def test_false_step_is_reported_at_its_line(core_markdown, original, replacement, first_false):
    assert core_markdown.count(original) == 1
    text = core_markdown.replace(original, replacement)
    diagnostic = check_page(find_derivations(text))[0]
    assert first_false in text.split("\n")[diagnostic.line - 1]
    assert re.fullmatch(
        r"this step is false: with n = 4 the left side is \S+ and the right side is \S+",
        diagnostic.message,
    )


TRUE_STEPS = [
    "(1 + Prod(exp(-n))) - 1 = Prod(exp(-n))",
    "positive c // (1 + Prod(Prod(c))) - 1 = Prod(Prod(c))",
    "positive a // real t // Integral(t^a*exp(-t), t, 0, inf) = factorial(a)",
    "real X[n, p], C[p, n] // (X.T*X)^-1 + C*C.T >= (X.T*X)^-1",
    f"{STANDARD_NORMAL} // E(z^6) = 15",
    "positive s // u ~ (0, s) // z ~ (0, Var(u)) // Var(z) = s",
    "u ~ (0, 1) // v ~ (0, 2) // E(u*E(v | u)) = 0 // Var(E(u | u)) = 1",
    "real x // (1 + exp(x)) - 1 = exp(x) // log(1 + exp(x)) - log(1 + exp(-x)) = x",
    "real x // abs(x) + (1 + exp(x))^2 - exp(x)*exp(x) - 2*exp(x) = 1 + abs(x)",
    "real a // a + exp(-500) = exp(-500) + a",
    "real x // solve x: x/1000000 = 5000 // => x = 5000000000",
    "positive s // assume A: n > 1 // s/(n - 1) > 0 # @A",
    "real x[n] // assume A: n >= 5 // x[5] + x[5] = 2*x[5] # @A",
    "real x[n0], y[n1] // assume A: n = n0 + n1 // n0/n = 1 - n1/n # @A",
    "real a, b // solve a, b: a = b = 1 // => a + b = 2",
    "real x[n], y[n], a, b // Q := Sum((y[i] - a - b*x[i])^2) // "
    "solve a, b: D(Q, a) = D(Q, b) = 0 // => Sum(y[i] - a - b*x[i]) = 0",
    "real a // probability := 2*a // quote := a // max := 3 // probability + quote = max*a",
    "positive sigma2 // sigma := sqrt(sigma2) // sigma2/sigma = sigma",
    f"{NORMAL_MODEL} // Var(RSS) = 2*(n - 2)*sigma2^2",
    f"{STANDARD_NORMAL} // E(z^4) = 3 // E(z^5) = 0 // E(z^3) = 0 // E((z + 1)^5) = 26",
    f"{STANDARD_NORMAL} // u ~ (0, 1) // E(z^2*u^2) = 1",
    "real a // positive b // sqrt(a^2) = abs(a) // sqrt(b^2) = b // log(b^3) = 3*log(b)",
    "real a // assume P: a > 0 // sqrt(a^2) = a # @P",
    "real a, b // a^2 + b^2 >= 2*a*b + (a - b)^2 // exp(a) > 0 // -a^2 <= 0",
    "real v[n], A[n, n] // v.T*A.T*A*v >= 0",
    "real h[n] // assume H: h[i] < 1 // 1/(1 - h[i]) > 0 # @H",
    "real b // f(b) := b^2 + 1 // f(3) = 10 // f(2*b) > 0",
    "real b // solve b: b^2 = 2 // => abs(b) = sqrt(2)",
    "positive x, k // f(x) := log(x) // f(k*x) - f(x) = log(k)",
    "real a, b // solve b: b^2 = a // => b^4 = a^2",
    "positive b // solve b: b^2 = 2 // => b = sqrt(2)",
    "real b, x[n] // solve b: b*Sum(x[i]^2) = 0 // => b = 0",
    "real a, b // solve a, b: a + b = 1; a - b = 3 // => a = 1 - b; b = -1 // => a = 3 - 1 // = 2",
    "real a // D(a^5, a, a, a) = 60*a^2 // D(exp(a^2), a) = 2*a*exp(a^2)",
    "real A[n, p], b[p] // D(A*b, b) = A",
    "real A[p, p] // det(A*A) = det(A)^2 // det([[0, 1], [1, 0]]) = -1 // tr(I(p)) = p",
    "real A[p, p] // A^0 = I // A^-2*A^3 = A // (2*I)^-1*A = A/2",
    f"{NARROW_MATRIX} // Sum(g[j]*(Z.T*y)[j]) = g.T*Z.T*y // Sum((Z.T*Z)[j, j]) = tr(Z*Z.T)",
    f"{NARROW_MATRIX} // t := g.T*Z.T*Z*g // sqrt(t^2) = t",
    "real R[q, p] // random b[p] // Var(R*b)[j, j] = R[j].T*Var(b)*R[j]",
    "real c // random u // Var(c + u) = Var(c) + Var(u)",
    "random y[n] // real A[p, n] // Var(A*y) = A*Var(y)*A.T",
    "real mu // y ~ (mu, 1) // D(E(y^2), mu) = 2*mu // E(D((y - mu)^2, mu)) = 0",
    "indicator d[n] // d[i]^2 = d[i] // Sum(1, d[i] = 0) = n - Sum(d[i])",
    "real x[n] // Sum(Sum(x[i]*x[j], j < i), i) = (Sum(x[i])^2 - Sum(x[i]^2))/2",
    "real x[n], b // p[i] := 1/(1 + exp(-b*x[i])) // D(log(1 - p[i]), b) = -x[i]*p[i]",
    "positive lambda // real a // (a + // lambda)^2 = a^2 //   + 2*a*lambda //   - -lambda^2",
]


@pytest.mark.parametrize("text", TRUE_STEPS)
def test_true_step_passes(check_text, text):
    assert check_text(text) == []


FALSE_STEPS = [
    ("model", "Sum(eps[i]) = 0"),
    ("model", "Sum(eps[i]^2) = n*sigma2"),
    ("model", "E(1/RSS) = 1/E(RSS)"),
    ("model", "Var(RSS) = 2*(n - 2)*sigma2^2"),
    ("model", "E(eps[i]^3) = 0"),
    ("model", "E(eps[1]^2*eps[2]^2) = sigma2^2"),
    ("model", "Cov(eps[i], eps[j]) = 0"),
    ("model", "random u // Cov(u, eps[1]) = 0"),
    ("data", "sqrt(r^2) = r"),
    ("data", "random u // abs(Var(u) - 20) = 20 - Var(u)"),
    ("data", "exp(-200*Sxx) = 2*exp(-200*Sxx)"),
    ("data", "exp(-200*Sxx) = 0"),
    ("data", "solve b0: b0^2 = 2 // => b0 = sqrt(2)"),
    ("data", "solve b0: b0^2 = 2 // => b0 = -sqrt(2)"),
    ("data", "solve b0: b0*(b0 - xbar) = 0 // => b0 = xbar"),
    ("data", "solve b0, b1: b0 + b1 = 1 // => b0 = b1"),
    ("data", "solve b0, b1: b0 = 1; b1 = 2 // => b0 = 1 // => b1 = 2"),
    ("data", "Sxx >= Syy"),
    ("data", "Sxx - Sxx > 0"),
    ("data", "Sxx/(n - 1) = Sxx/3"),
    ("data", "x[i] = x[1]"),
    ("data", "Sum(x[j], j != i) = Sum(x[j])"),
    ("", "random u, v // Var(u + v) = Var(u) + Var(v) - 2*Cov(u, v)"),
    ("", "random u, v // Var(u + v) = Var(u) + Var(v)"),
    ("", "random u // Var(u) = E(u^2)"),
    ("", "random y[n] // Var(y[1]) = Var(y[2])"),
    ("", "random u[n], v[n] // Cov(u, v) = Cov(v, u)"),
    ("", "real a // abs(a - 10) = 10 - a"),
    ("", "real A[p, p], B[p, p] // A*B = B*A"),
    ("", "real A[p, p] // A.T = A"),
    ("", "real X[n, p] // X*(X.T*X)^-1*X.T = I"),
    ("", "real X[n, p] // tr(X*(X.T*X)^-1*X.T) = 2"),
    ("", "indicator d[n] // Sum(d[i]) = n/2"),
    ("", "indicator d[n] // d[1] = 1"),
    ("", "indicator d, g // d*g = 0"),
    ("", "pi = 3.14159265359"),
    ("", "random u, v // E(u | v) = E(u)"),
    ("", "u ~ (0, 1) // v ~ (0, 1) // E(u | v) = 0"),
    ("", "random u, x // assume A of u: E(u | x) = 0 // Var(u | x) = Var(u) # @A"),
    ("", f"{STANDARD_NORMAL} // E(z^6) = 9"),
    ("", f"{STANDARD_NORMAL} // real b // f(b) := b^3 // E(f(z^2)) = 9"),
    ("", "real x // sign(x)^2 = 1"),
    ("", "10^-40 = 2*10^-40"),
    ("", f"{STANDARD_NORMAL} // E(z^4) = 1"),
]


@pytest.mark.parametrize(("using", "text"), FALSE_STEPS)
def test_false_step_is_rejected(check_text, using, text):
    (diagnostic,) = check_text(text, using)
    assert diagnostic.startswith(f"{text.count(' // ') + 1}: this step is false: ")


UNCHECKABLE_STEPS = [
    ("z[n] ~ N(0, 1) // E(z[1]^6) = 15", "degree 5"),
    ("z ~ N(0, 1) // w ~ N(0, 1) // E(exp(z + w)) = exp(1)", "single normal or Poisson"),
    ("random u // Pr(u > 5000) = 0", "must be linear in normal"),
    ("random u, v // E(u | u + v) = E(u)", "conditions on `u + v`"),
    ("random u, x // assume A of x: E(x) = 0 // E(x*E(u | x)) = 0 # @A", "conditions on `x`"),
    ("positive c // y ~ Bernoulli(c) // E(y) = c", "declare it `probability`"),
    ("real t // positive c // Integral(1/t, t, 1, inf) = c", "can diverge"),
    ("real t // Integral(t/(1 + t^2), t, -inf, inf) = 0", "can diverge"),
    ("real t // Integral(1/t, t, -1, 1) = 0", "does not converge"),
    ("real t, a // Integral(exp((a - 50)*t), t, 0, inf) = 1/(50 - a)", "can diverge"),
    ("lim((-1)^n, n, inf) = 1", "need not converge"),
    ("lim(log(n), n, inf) = 0", "need not converge"),
    ("real x // lim((x/100)^n, n, inf) = 0", "too large"),
    ("real x[n] // lim(Sum(x[i])/n^2, n, inf) = 0", "needs a closed form"),
    ("real b // argmin(b^4, b) = 0", "only for a quadratic"),
    ("real x[n] // Sum(x[i + 1] - x[i]) = 0", "a condition such as i > 1"),
    ("real X[n, p] // assume A: p > n // tr(X.T*X) = 0 # @A", "no sizes satisfy"),
    (
        "real X[n, p], Z[n, q] // A := X.T*Z*Z.T*X // A^-1*A = I",
        "with n = 4, p = 2, q = 1 it inverts `A`, a singular 2 by 2 matrix",
    ),
    ("real a, b // a^2 + b^2 >= 2*a*b", "visibly nonnegative"),
    ("real a // a^2 + 1 >= a/1000", "visibly nonnegative"),
    ("real x[n] // n <= 100", "visibly nonnegative"),
    ("real x[n] // Sum(x[i]^2) > 0", "visibly positive"),
    ("real x[n] // Sum(x[i]^2)/(n - 2) >= 0", "visibly nonnegative"),
    ("real x[n] // assume A: x[1] > 0 // x[1]*x[2]^2 > 0 # @A", "visibly positive"),
    ("real a // log(a^2) = 2*log(a)", "log argument"),
    ("real a // sqrt(a)^2 = a", "sqrt argument"),
    ("real a // u ~ (0, a) // Var(u) = a", "can be negative"),
    ("real x[n] // c := Sum(x[i] - Sum(x[j])/n) // c/c = 1", "divides by zero"),
    ("real X[n, p] // (X*X.T)^-1*X*X.T = I", "singular"),
    ("real b // solve b: b^2 = -1 // => b = 5", "no solution"),
    ("real a, b // solve b: b^2*(b - a) = 0 // => b = a", "repeated root"),
    ("real a, b // solve b: b^3*(b - a) = 0 // => b = a", "repeated root"),
    ("real b // solve b: b = 1; b = 2 // => b = 5", "no solution"),
    ("real b // solve b: exp(-200*b^2) = 0 // => b*0 = 0", "no solution"),
    ("real b[4], X[n, 4], y[n] // solve b: X*b = y // => n = 4", "no solution"),
    ("real a // assume A: a^2 < 0 // a = 5 # @A", "too few instances"),
    ("real b // random u // solve b: b = u // => Cov(b, u) = 0", "premise about random"),
    ("real a, u // Var(a*u) = a*Var(u)", "nothing in it is declared `random`"),
    ("real u, v // random w // C := Cov(u, v) // C = 0", "nothing in it is declared `random`"),
    (f"{NARROW_MATRIX} // g[-1].T*g[-1] = g.T*g - g[1]^2", "the only row"),
    ("real x[n] // x[i] = 5 for i != i", "no index satisfies"),
    ("real x[n] // x[5] = 2*x[5]/2", "as small as 4"),
    ("real a // 10^200 + a - 10^200 = 0", "too large"),
    ("9^9^9^9 = 1", "too large"),
    ("exp(exp(exp(9))) = 1", "too large"),
    ("real a // D(D(a^5, a, a), a, a) = 120*a", "more than 3"),
    ("real b // solve b: b = 1 // => b > 0", "not inequalities"),
    (
        "real x[n] // random u[n], v[n] // "
        "Var(Sum(Sum(Sum(Sum((u[i] + v[j] + u[k]*v[l])^2, i), j), k), l)*x[1]) >= 0*x[i]"
        + " + 0*Var(Sum(Sum(Sum(Sum((u[i] - v[j] + u[k]*v[l])^2, i), j), k), l))",
        "1,000,000 operations",
    ),
]


@pytest.mark.parametrize(("text", "cause"), UNCHECKABLE_STEPS)
def test_uncheckable_step_reports_its_cause(check_text, text, cause):
    (diagnostic,) = check_text(text)
    assert diagnostic.startswith(f"{text.count(' // ') + 1}: cannot check this step: ")
    assert cause in diagnostic


def test_unnecessary_citation_is_rejected(check_text):
    text = "real a // assume U of a: a = 1 // (a + 1)^2 = a^2 + 2*a + 1 # by @U"
    assert check_text(text) == ["3: this step cites @U but holds without it"]


def test_counterexample_includes_sizes_and_indices(check_text):
    assert check_text("real x[n] // x[i]/x[1] = 1")[0].startswith(
        "2: this step is false: with n = 4, i = 2 the left side is "
    )
    assert check_text("[[1, 2], [3, 4]].T = [[1, 3], [5, 4]]") == [
        "1: this step is false: in row 2, column 1, the left side is 2 and the right side is 5"
    ]


def test_every_false_step_is_reported(check_text):
    assert [diagnostic[0] for diagnostic in check_text("1 + 1 = 3 // = 6/2 // = 4")] == ["1", "3"]
