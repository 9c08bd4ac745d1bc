"""Every printed formula is tested, compared with the code, declared, or listed as unchecked."""

import re

import lxml.html
import pytest

PAGE = """# Page

```{code-cell}
import numpy as np, regbook as rb
cars = rb.load("cars")
fit = rb.lm("dist ~ speed", cars)
```

```{derivation} line
real x[n], y[n]
xbar := 1/n*Sum(x[i])
ybar := 1/n*Sum(y[i])
b1 := Sum((x[i] - xbar)*(y[i] - ybar))/Sum((x[i] - xbar)^2)
b0 := ybar - b1*xbar
e[i] := y[i] - b0 - b1*x[i]
sigma2hat := Sum(e[i]^2)/(n - 2)
data x = cars["speed"]
data y = cars["dist"]
expect [b0, b1] = fit.coef
expect e = fit.resid  # a comment
```

```{derivation} matrix
real X[n, p], y[n]
H := X*(X.T*X)^-1*X.T
data X = fit.X
data y = fit.y
expect diag(H) = fit.hat
```

```{derivation}
:using: line
:hidden:
expect sigma2hat = fit.sigma**2
data y = 2 * cars["dist"]
expect -b1 = -2 * fit.coef["speed"]
```

```{derivation}
:given: notation
real u
v := u^2
```

```{given} model
:label: eq-model
y_i = {eval}`fit.coef["speed"]:.1f` x_i + \\varepsilon_i
```

```{given} quoted
t \\sim t_{n-2}
```

See {eq}`eq-model`.
"""
# name: (old text, new text, the text of the line that is reported, a fragment of the message)
EDITS = {
    "sign": ("ybar - b1", "ybar + b1", "expect [b0", "row 1, column 1, the formula gives 103.5"),
    "divisor": ("n - 2", "n - 1", "expect sigma2hat", "formula gives 231.70"),
    "code": ("= fit.hat", "= fit.hat[::-1]", "expect diag", "disagrees with `fit.hat[::-1]`"),
    "shape": ("= fit.coef\n", "= fit.resid\n", "expect [b0", "shape (2, 1), and the code (50, 1)"),
    "length": (
        'x = cars["speed"]',
        'x = cars["speed"][1:]',
        "expect e",
        "(50, 1), expected (49, 1)",
    ),
    "unbound": ("data X = fit.X\n", "", "expect diag", "add `data X = ...`"),
    "definition": ("data X =", "data H =", "data H", "takes a declared variable"),
    "indexed": ("expect e =", "expect e[i] =", "expect e[", "whole vector"),
    "unknown": ("expect e =", "expect f =", "expect f", "unknown name `f`"),
    "exception": ("= fit.hat", "= fit.hut", "expect diag", "AttributeError"),
    "missing": ("= fit.hat", "= fit.hat * np.nan", "expect diag", "missing or infinite"),
    "kind": ("{given} model", "{given} true", "{given} true", "takes one of model"),
}
UNCHECKED_EDITS = {
    "uncompared": (
        "expect sigma2hat = fit.sigma**2\n",
        "",
        "sigma2hat :=",
        "[untested-definition]",
    ),
    "cancelled": (
        "expect diag(H) = fit.hat",
        "expect diag(H)/tr(H) = fit.hat / 2",
        "H :=",
        "[untested-definition]",
    ),
    "undeclared": (":given: notation\n", "", "v :=", "[untested-definition]"),
    "plain": ("See {eq}", "$$ 1 + 1 = 3 $$\n\nSee {eq}", "1 + 1 = 3", "[plain-formula]"),
}
ALL_EDITS = EDITS | UNCHECKED_EDITS


def edit_page(name):
    old, new, _, _ = ALL_EDITS[name]
    assert old in PAGE
    return PAGE.replace(old, new).replace("eq-model", f"eq-{name}")


def test_a_page_of_compared_and_declared_formulas_is_strictly_checked(make_book):
    book = make_book({"page.md": PAGE}, "regbook: {strict: true}")
    assert book.run("accept").returncode == 0
    result = book.run("build")
    assert result.returncode == 0, result.stdout
    assert result.stdout.endswith(
        "5 data comparisons. Not checked: 2 models and pieces of notation, 1 quoted result.\n"
    )
    [main] = lxml.html.fromstring(book.read("_build/html/page.html")).xpath("//main")
    text = " ".join(main.text_content().split())
    assert "=3.9" in text and "See (1.1)" in text and text.count("Quoted without proof") == 1
    assert "expect" not in text
    is_marked = [
        "agreed with its code" in block.text_content() for block in main.find_class("derivation")
    ]
    assert is_marked == [True, True, False]


@pytest.fixture(scope="module")
def output(make_book):
    book = make_book(
        {f"{name}.md": edit_page(name) for name in ALL_EDITS}, "regbook: {strict: true}"
    )
    return book.run("check").stdout


@pytest.mark.parametrize("name", ALL_EDITS)
def test_an_edit_is_reported_at_its_line(output, name):
    _, _, line_text, expected = ALL_EDITS[name]
    line = edit_page(name).partition(line_text)[0].count("\n") + 1
    assert expected in "".join(re.findall(rf"(?m)^{name}\.md:{line}: .*", output)), output
