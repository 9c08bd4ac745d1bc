import numpy as np
import pandas as pd
import pytest
from lxml import html
from math_core import LatexToMathML

import regbook as rb


def test_equation():
    fit = rb.lm("vote ~ growth", rb.load("hibbs"))
    assert fit.equation()._repr_latex_() == r"$\widehat{\text{vote}} = 46.25 + 3.06\,\text{growth}$"
    assert repr(rb.lm("dist ~ speed", rb.load("cars")).equation(1)) == "dist = -17.6 + 3.9 speed"


def test_small_coefficient_is_not_rounded_to_zero():
    fit = rb.lm("mpg ~ I(1000 * wt)", rb.load("mtcars"))
    assert repr(fit.equation()) == "mpg = 37.29 - 0.0053 I(1000 * wt)"


@pytest.mark.parametrize("name", ["a_b", "50% & <b>#1</b>", "{$x$}", "I(x^2)", "a\\b~c", "größe"])
def test_column_names_are_escaped(name):
    fit = rb.lm("dist ~ .", rb.load("cars").rename(columns={"speed": name}))
    mathml = LatexToMathML().convert_with_local_state(
        fit.equation()._repr_latex_()[1:-1], displaystyle=False
    )
    rendered_name = html.fromstring(mathml).xpath("//mtext")[-1].text
    assert rendered_name.translate(str.maketrans("\xa0∖ˆ∼", " \\^~")) == name
    table = html.fromstring(fit._repr_html_())
    assert [child.tag for child in table] == ["caption", "thead", "tbody", "tfoot"]
    assert table.xpath("tbody/tr[2]/td[1]")[0].text == name


def test_rounding_error_is_not_printed():
    x = np.arange(1, 8) / 10
    exact = rb.lm("y ~ x", pd.DataFrame({"x": x, "y": 3 * x}))
    assert repr(exact).splitlines()[2:] == [
        "Intercept         0",
        "x             3.000",
        "7 rows. The fit is exact, so there is no error to estimate.",
    ]
    centred = rb.lm("scale(dist) ~ scale(speed)", rb.load("cars"))
    assert repr(centred).splitlines()[2].split() == ["Intercept", "0", "0.08440", "0.00", "1.000"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("y", [0.0, 0.1])
def test_a_constant_response_has_no_r_squared(y):
    fit = rb.lm("y ~ x", pd.DataFrame({"x": [1, 2, 4], "y": y}))
    assert np.isnan(fit.glance()["r_squared"].item())
    assert fit.augment()["std_resid"].isna().all()
    assert "exact" in repr(fit)
