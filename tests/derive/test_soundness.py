"""Steps that look testable on small random examples, and are false or need a condition."""

import pytest

from regbook.derive import BlockSource, PageScope, describe_block

SLOPE = "real x[n], y[n], b // Q := Sum((y[i] - b*x[i])^2)"
ERROR_MODEL = "real x[n], b // positive v // e[n] ~ (0, v) // y[i] := b*x[i] + e[i]"

FALSE_STEPS = {
    "only at small sizes": [
        "abs(n - 12) = 12 - n",
        "sqrt((n - 100)^2) = 100 - n",
        "abs(n - 2000) + n <= 2000",
        "real x[n] // abs(n - 120)*Sum(x[i]) = (120 - n)*Sum(x[i])",
        "(n - 4)*(n - 5)*(n - 7)*(n - 8) = 0",
        "n <= 8",
        "assume A: n > 7 // n = 8 # @A",
        "assume A: n > 63 // n = 64 # @A",
        "real X[n, p] // abs(p - 20) = 20 - p",
    ],
    "only at some sizes": [
        "abs(n - 3) = n - 3",
        "real X[n, p], Z[n, q] // abs(p - q) = p - q",
        "real X[n, p], Z[n, q] // sqrt((p - q + 1)^2) = p - q + 1",
        "real A[q, q], B[q, q] // A*B = B*A",
        "real A[p, p] // det(-A) = det(A)",
        "real A[p, p] // det(3*A) = 3*det(A)",
        "real x[n0], y[n1] // n = n0 + n1",
        "(-1)^n = 1",
        "2^n = n^2",
    ],
    "only for moderate values": [
        "real a // abs(a - 2500) = 2500 - a",
        "real a // abs(a + 60) = a + 60",
        "real a // sqrt((a + 35)^2) = a + 35",
        "real a // max(a, 90000) = 90000",
        "real a // assume A: a > 0 // abs(a - 200) = 200 - a # @A",
        "probability c // abs(0.99 - c) = 0.99 - c",
        "positive c // abs(1 - c) = 1 - c",
        "positive w[n] // abs(Sum(w[i]) - 0.02) = Sum(w[i]) - 0.02",
        "real x[n] // abs(Sum(x[i]^2) - 0.002) = Sum(x[i]^2) - 0.002",
        "real a // abs(exp(a) - 30) = 30 - exp(a)",
        "real a // exp(abs(a + 5)) = exp(a + 5)",
        "real a // exp(-abs(a - 1500)) = exp(a - 1500)",
        "real a // exp(a) + abs(a - 1500) = exp(a) + 1500 - a",
        "real a, b // 1/(1 + exp(a*b)) + abs(a - 1500) = 1/(1 + exp(a*b)) + 1500 - a",
    ],
    "by a tiny amount": [
        "real a // a + 0.0000000001^5 = a",
        "real a // a + exp(-90) = a",
        "real a // a + exp(-900) = a",
        "1 - exp(-25*n) = 1",
        "2/3 = 0.66666666667",
    ],
    "only for some signs": [
        "real a // sqrt(a^2) = a",
        "real a, b // abs(a) + abs(b) = abs(a + b)",
        "real a, b // (a + b + abs(a - b))/2 = b",
        "real a // D(abs(a), a) = 1",
        "real x[n] // Sum(x[i]^2) >= Sum(x[i])^2",
    ],
    "only for some distributions": [
        "random u, v // E(u)*E(v) = E(u*v)",
        "random u // 1/E(u) = E(1/u)",
        "random u // E(u)^2 >= E(u^2)",
        "random u // abs(E(u)) = E(abs(u))",
        "u ~ (0, 1) // E(abs(u + 20)) = 20",
        "u ~ (100, 225) // E(abs(u)) = 100",
        "u ~ N(50, 1) // abs(u) = u",
        "u ~ N(100, 225) // sqrt(u^2) = u",
        "indicator d[n] // abs(Sum(d[i]) - 2) = Sum(d[i]) - 2",
    ],
    "by losing a solution": [
        "real a // solve a: a^2 = 9 // => a = 3",
        "real a // solve a: a^2 = 400*a // => a = 0",
        "real a // solve a: a^2 = n*a // => a = 0",
        "real a // solve a: a^2 - 13*a + 12 = 0 // => a = 1",
        "real a // solve a: (a - 90)*(a - 91)*(a - 92) = 0 // => (a - 90)*(a - 92) = 0",
        "real a, b // solve a, b: a*(a - 300) = 0; b = a // => b = 0",
        "real a, c // solve a: c*a = 2*c // => a = 2",
    ],
    "in a link of a chain": [
        f"{SLOPE} // solve b: D(Q, b) = 5*Sum(x[i]*(y[i] - b*x[i])) = 0",
        f"{SLOPE} // solve b: 0 = D(Q, b) = 2*Sum(x[i]*(y[i] - b*x[i]))",
        f"{SLOPE} // solve b: D(Q, b) = -2*Sum(y[i] - b*x[i]) = 0",
        f"{SLOPE} // assume F of b: D(Q, b) = Sum(x[i]*(y[i] - b*x[i])) = 0",
    ],
    "in a matrix or a derivative": [
        "real A[p, p], B[p, p] // (A*B)^-1 = A^-1*B^-1",
        "real A[p, p] // A >= 0",
        "real x[n] // xbar := 1/n*Sum(x[i]) // D(x[i] - xbar, x[i]) = 1",
    ],
}


@pytest.mark.parametrize(
    "text",
    [pytest.param(t, id=f"{kind}: {t}") for kind, texts in FALSE_STEPS.items() for t in texts],
)
def test_false_step_gets_a_counterexample(check_text, text):
    (diagnostic,) = check_text(text)
    assert diagnostic.startswith(f"{text.count(' // ') + 1}: this step is false: ")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("real a // a^2 > 0", "visibly positive"),
        ("random u // Var(u) > 0", "visibly positive"),
        ("n - 3 > 0", "visibly positive"),
        ("real a // a + 500 >= 0", "visibly nonnegative"),
        ("n^2 - 200*n + 9999 >= 0", "visibly nonnegative"),
        ("real a // assume A of a: a = 1 // assume B of a: a = 3 // a = 9 # @A @B", "no solution"),
        ("real a // assume A: a > 2 // assume B: a < 1 // a = 9 # @A @B", "too few instances"),
        ("positive tau, tau2 // D(tau2 + tau, tau) = 1", "prints as the square of `tau`"),
        ("real r // r2 := 3*r // r2 - r = 2*r", "prints as the square of `r`"),
        ("positive sigma[n] // sigma2[i] := sigma[i]", "prints as the square of `sigma`"),
        ("positive a, v // show v as a^2 // D(v + a, a) = 1", "prints as the square of `a`"),
    ],
)
def test_unprovable_or_misleading_step_is_rejected(check_text, text, cause):
    (diagnostic,) = check_text(text)
    assert cause in diagnostic


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("real x // random y // Var(x + y) = Var(x) + Var(y)", "fixed x"),
        ("real x // random y // E(x*y) = E(x)*E(y)", "fixed x"),
        ("real x // random y // Cov(x, y) = 0", "fixed x"),
        ("real x // random y // E(y | x) = E(y)", "fixed x"),
        ("real y[n] // e[n] ~ (0, 1) // Cov(y[i], e[i]) = 0", "fixed y"),
        (f"{ERROR_MODEL} // E(y[i] | x) = E(y[i])", "fixed x"),
        (f"{ERROR_MODEL} // Var(y[i] | x) = Var(y[i])", "fixed x"),
        ("positive a // sqrt(a^2) = a", "positive a"),
        ("positive a, b // a + b > b", "positive a"),
        ("indicator d[n] // Sum(d[i]^2) = Sum(d[i])", "indicator d"),
        ("indicator d[n] // Prod(d[i]) = 0", "indicator d"),
        ("real X[n, n] // X*(X.T*X)^-1*X.T = I", "square X"),
        ("real x[2] // Sum(x[i]) = x[1] + x[2]", "size x"),
        ("real X[n, p] // abs(n - p) = n - p", "size n>p"),
        ("real x[n], xbar // D(xbar, x[1]) = 0", "free xbar"),
        ("assume A: n < 12 // abs(n - 12) = 12 - n # @A", "assumption A"),
        ("assume A: n > 5 // abs(n - 6) = n - 6 # @A", "assumption A"),
        ("real a, b // assume A of a: a^3 = b // a^3 = b # @A", "assumption A"),
    ],
)
def test_conditionally_true_step_passes_and_lists_its_condition(check_text, text, condition):
    assert check_text(text) == []
    block = PageScope().read_block(BlockSource(text.replace(" // ", "\n")))
    assert condition in [f"{c.kind} {c.name}" for c in describe_block(block, {}).conditions]


@pytest.mark.parametrize(
    "text",
    [
        # A premise that no step uses asserts nothing.
        "real a // assume A: a^2 < 0 // a + a = 2*a",
        "real a // solve a: a^2 = -4 // a + a = 2*a",
        "real a // solve a: a = 1 // solve a: a = 5 // => 2*a = 10",
        # Both sides are 0 at the solution.
        f"{SLOPE} // solve b: D(Q, b) = 0 // => D(Q, b) = 3*Sum(x[i]*(y[i] - b*x[i])) // = 0",
        # A definition may be unconventional, and a reason is prose.
        "real x[n] // Sxx := Sum(x[i]^2) - 1 // Sxx + 1 = Sum(x[i]^2)",
        "real b // F(b) := b^3 // F(2) = 8",
        "real a // 2*a = a + a # since $a = 2a$",
        "real a // a + a = 2*a // - a = 0 - a",
        "real x[n] // x[i]*x[j] = x[j]^2 for i = j // = x[i]^2",
        # The printed limits of a sum show that it runs to n.
        "real y[m] // Sum(2) = 2*n",
        # The quotient is positive wherever it is defined.
        "real x[n] // 2/Sum(x[i]^2) > 0",
    ],
)
def test_literally_true_step_passes(check_text, text):
    assert check_text(text) == []
