"""Guards that a careless author writes, and inline values that no sentence should show."""

import re

import pytest

SETUP = """```{code-cell}
import numpy as np, pandas as pd, regbook as rb
cars = rb.load("cars")
fit = rb.lm("dist ~ speed", cars)
```

"""


def format_cell(code, tag="remove-cell"):
    return f"```{{code-cell}}\n:tags: [{tag}]\n{code}\n```\n"


def format_doctest(text, language="pycon"):
    return f"```{language}\n{text}\n```\n"


FAILING_PAGES = {
    "assertion": (format_cell("assert 1 == 2"), "AssertionError"),
    "assertion-in-module": (format_cell("import guarded"), "AssertionError"),
    "assertion-in-doctest": (format_doctest(">>> assert 1 == 2"), "AssertionError"),
    "warning": (format_cell("np.log(0);", "hide-cell"), "RuntimeWarning"),
    "comparison": (format_cell("fit.sigma < 0"), "put `assert` before it"),
    "comparison-first": (format_cell("fit.sigma < 0\nassert fit.n_obs"), "put `assert` before it"),
    "comparison-in-loop": (format_cell("for x in [1]:\n    x < 0"), "put `assert` before it"),
    "comparison-and-message": (format_cell("fit.sigma < 0, 'why'"), "put `assert` before it"),
    "predicate": (format_cell("np.allclose(1, 2);", "remove-output"), "put `assert` before it"),
    "boolean-column": (format_cell("cars.dist < 0"), "put `assert` before it"),
    "assert-tuple": (format_cell("assert (1 == 2, 'why')"), "remove the parentheses"),
    "assert-generator": (format_cell("assert (x < 0 for x in [1])"), "`all(...)`"),
    "assert-list": (format_cell("assert [x < 0 for x in [1]]"), "`all(...)`"),
    "assert-method": (format_cell("assert (cars.dist < 0).all"), "call it"),
    "no-exception": (format_cell("1 + 1", "raises-exception"), "raised none"),
    "shell": (format_cell("!exit 3", "hide-cell"), "exit status 3"),
    "shell-capture": (format_cell("lines = !exit 3"), "exit status 3"),
    "short-prompt": (format_doctest(">> 1 + 1\n3"), "would not run"),
    "short-prompt-later": (format_doctest(">>> 1\n1\n\n>> 1 + 1\n3"), "`>> 1 + 1` would not run"),
    "unspaced-prompt": (format_doctest(">>>1 + 1\n3", "python"), "lacks blank"),
    "no-prompt": (format_doctest("1 + 1\n3"), "would not run"),
    "unfenced-prompt": (">>>1 + 1\n3\n", "fenced"),
    "nan": ("{eval}`cars.query('speed > 99').dist.mean():.1f`", "missing or infinite: nan"),
    "inf": ("{eval}`-np.inf`", "missing or infinite: -inf"),
    "none": ("{eval}`cars.get('nothing')`", "missing or infinite: None"),
    "na": ("{eval}`pd.NA`", "missing or infinite"),
    "nan-in-list": ("{eval}`[1, np.nan]`", "missing or infinite"),
    "nan-in-text": ("{eval}`f'{np.nan:.1f} feet'`", "contains a missing"),
    "nan-in-maths": ("$b = {eval}`np.nan`$", "missing or infinite"),
    "nan-glued": (
        format_cell("from myst_nb import glue\nglue('a', np.nan, display=False)")
        + "{glue:text}`a:.1f`",
        "glued value is nan",
    ),
    "method": ("{eval}`cars.dist.mean`", "call it"),
    "series": ("{eval}`fit.predict({'speed': [20]}):.1f`", "is a table"),
    "frame": ("{eval}`cars`", "is a table"),
    "fit": ("{eval}`fit`", "is a table"),
    "series-in-text": ("{eval}`f'{fit.coef}'`", "contains a repr"),
    "index": ("{eval}`cars.columns`", "is the repr `Index("),
    "generator": ("{eval}`(x for x in 'a')`", "is the repr `<generator"),
    "role-in-maths": ("$b = {numref}`a`$", "the only roles"),
    "given-text": ("{given}`about 3.9 feet`", "takes one number"),
}
VALID_PAGE = (
    format_cell("_ = fit.sigma < 0\nitems = [1]\nitems.append(2)\nassert items and fit\nfit.sigma")
    + format_cell("fit.sigma < 0", "hide-cell")
    + format_cell("!exit 0")
    + format_doctest("# A comment.\n>>> print('>> quoted')\n>> quoted")
    + "{eval}`'banana information'`, {eval}`'nan'`, {eval}`''`, {eval}`'f(x)'`, {eval}`(1, 2)`, "
    + "{eval}`pd.Timestamp('2020-01-02').date()`, {eval}`np.arange(2)`, {eval}`cars.dist.dtype`.\n"
)


@pytest.fixture(scope="module")
def output(make_book):
    pages = {name: text for name, (text, _) in FAILING_PAGES.items()} | {"valid": VALID_PAGE}
    files = {f"{name}.md": f"# Page\n\n{SETUP}{text}" for name, text in pages.items()}
    book = make_book(files | {"guarded.py": "assert 1 == 2\n"})
    result = book.run("check", PYTHONOPTIMIZE="1", PYTHONWARNINGS="ignore")
    assert result.returncode == 1
    return result.stdout


def find_messages(output, name):
    messages = re.findall(rf"(?m)^{name}\.md:\d+: (.*(?:\n[ \t].*)*)", output)
    return "\n".join(message for message in messages if "no expected outputs" not in message)


@pytest.mark.parametrize("name", FAILING_PAGES)
def test_the_page_fails(output, name):
    assert FAILING_PAGES[name][1] in find_messages(output, name)


def test_similar_valid_code_passes(output):
    assert "Checking valid" in output and find_messages(output, "valid") == ""
