"""The R code printed in the appendix runs in base R, and gives regbook's numbers."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from statsmodels.nonparametric.smoothers_lowess import lowess

import regbook as rb

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "book/other-tools.md"

# Runs a script as the console would. Whatever it would print is written as one line: the
# expression's source, a tab, and its numbers column by column.
CONSOLE = r"""
options(warn = 2)
local({
  script <- parse(commandArgs(TRUE), keep.source = TRUE)
  for (i in seq_along(script)) {
    result <- withVisible(eval(script[[i]], globalenv()))
    if (result$visible) {
      source <- paste(as.character(attr(script, "srcref")[[i]]), collapse = " ")
      cat(source, "\t", sprintf("%.17g ", as.numeric(unlist(result$value))), "\n", sep = "")
    }
  }
})
"""

cars, mtcars, mpg, firms, air = map(rb.load, ["cars", "mtcars", "mpg", "empluk", "airquality"])
new = {"speed": [10, 20]}
fit = rb.lm("dist ~ speed", cars)
small, large = rb.lm("mpg ~ wt", mtcars), rb.lm("mpg ~ wt + hp + qsec", mtcars)
jobs = rb.lm("log(emp) ~ log(wage)", firms)
TESTS, LIMITS = ["estimate", "std_error", "statistic", "p_value"], ["conf_low", "conf_high"]


def compute_anova_table():
    test = rb.f_test(small, large).iloc[0]
    rss_reduction = test.rss_small - test.rss_large
    return [
        [small.df_residual, test.rss_small, *[np.nan] * 4],
        [test.df_residual, test.rss_large, test.df, rss_reduction, test.statistic, test.p_value],
    ]


def compute_robust_errors():
    options = [{"errors": "HC1"}, {"errors": "HC3"}, {"cluster": "firm"}]
    return np.column_stack([jobs.tidy(**option)["std_error"] for option in options])


def maximise_log_likelihood():
    def log_lik(b0, b1, log_sd):
        return rb.normal_log_lik(cars["dist"], b0 + b1 * cars["speed"], np.exp(2 * log_sd))

    return rb.maximise(log_lik, {"b0": 0, "b1": 1, "log_sd": 3})


# Every R expression on the page that prints something, with regbook's answer.
PRINTED = {
    "coef(summary(fit))": lambda: fit.tidy()[TESTS],
    "confint(fit)": lambda: fit.tidy()[LIMITS],
    "summary(fit)$r.squared": lambda: fit.r_squared,
    "summary(fit)$adj.r.squared": lambda: fit.adj_r_squared,
    "sigma(fit)": lambda: fit.sigma,
    "data.frame(fitted = fitted(fit), resid = resid(fit))": lambda: [*fit.fitted, *fit.resid],
    'predict(fit, new, interval = "confidence")': lambda: fit.predict(new, "confidence"),
    'predict(fit, new, interval = "prediction")': lambda: fit.predict(new, "prediction"),
    "coef(summary(large))": lambda: large.tidy()[TESTS],
    "anova(small, large)": compute_anova_table,
    "coef(crossed)": lambda: rb.lm("hwy ~ displ * drv", mpg).coef,
    "coef(rebased)": lambda: rb.lm("hwy ~ relevel(factor(drv), ref = 'f')", mpg).coef,
    "exp(predict(power, new))": lambda: np.exp(rb.lm("log(dist) ~ log(speed)", cars).predict(new)),
    "predict(parabola, new)": lambda: rb.lm("dist ~ poly(speed, 2)", cars).predict(new),
    "cbind(hc1, hc3, clustered)": compute_robust_errors,
    "cbind(coef(jobs) - margin, coef(jobs) + margin)": lambda: jobs.tidy(cluster="firm")[LIMITS],
    "cbind(hatvalues(fit), rstandard(fit), cooks.distance(fit))": (
        lambda: fit.augment()[["hat", "std_resid", "cooks_d"]]
    ),
    "sqrt(mean(left_out^2))": lambda: rb.cv_error("dist ~ speed", cars),
    "best$convergence": lambda: 0,
    "best$par": lambda: maximise_log_likelihood().estimate,
    "sqrt(diag(solve(best$hessian)))": lambda: maximise_log_likelihood().std_error,
    "logLik(fit)": lambda: fit.log_lik,
    "predict(curve, new)": lambda: rb.loess("dist ~ speed", cars).predict(new),
    "predict(by_lines, new)": lambda: rb.loess("dist ~ speed", cars, degree=1).predict(new),
}
# optim takes its derivatives by finite differences, and stops near the maximum.
OPTIMISED = {"best$par", "sqrt(diag(solve(best$hessian)))"}


def predict_lowess():
    return lowess(cars["dist"], cars["speed"], frac=0.75, it=0, xvals=[10.0, 20.0])


# What the page's sentences and its table of formulas say about R.
STATED = {
    "coef(lm(mpg ~ factor(cyl), mtcars))": lambda: rb.lm("mpg ~ factor(cyl)", mtcars).coef,
    "coef(lm(mpg ~ splines::bs(wt, df = 6), mtcars))": (
        lambda: rb.lm("mpg ~ bs(wt, df = 6)", mtcars).coef
    ),
    'names(coef(crossed))[3] == "drvf"': lambda: True,
    "rstudent(fit)": lambda: fit.std_resid * fit.sigma / fit.augment()["sigma"],
    'predict(update(by_lines, surface = "direct"), new)': predict_lowess,
    "coef(lm(dist ~ speed + speed^2, cars))": lambda: fit.coef,
    "summary(lm(dist ~ 0 + speed, cars))$r.squared": (
        lambda: rb.lm("dist ~ 0 + speed", cars).r_squared
    ),
    "coef(lm(dist ~ speed + I(2 * speed), cars))": lambda: [*fit.coef, np.nan],
    'nobs(lm(Ozone ~ Solar.R, read.csv("data/airquality.csv")))': (
        lambda: rb.lm("Ozone ~ Solar.R", air).n_obs
    ),
    "confint(fit, level = 0.9)": lambda: fit.tidy(level=0.9)[LIMITS],
    'anova(large)["wt", "Sum Sq"]': lambda: small.tss - small.rss,
    'endsWith(names(coef(lm(mpg ~ ordered(cyl), mtcars)))[-1], c(".L", ".Q"))': lambda: [1, 1],
    "AIC(fit)": lambda: fit.glance()["aic"],
    "sd(cars$dist)": lambda: cars["dist"].std(),
    "{set.seed(1); rnorm(3)}": lambda: rb.RRandom(1).rnorm(3),
}


@pytest.fixture(scope="module")
def r_outputs(require_program, tmp_path_factory):
    rscript, script_directory = (
        require_program("Rscript", "r-base-core"),
        tmp_path_factory.mktemp("r"),
    )
    blocks = re.findall(r"^```r\n(.*?)^```$", PAGE.read_text(), re.M | re.S)
    (script_directory / "console.R").write_text(CONSOLE)
    (script_directory / "page.R").write_text("\n".join([*blocks, *STATED, ""]))
    run = subprocess.run(
        [rscript, "--vanilla", script_directory / "console.R", script_directory / "page.R"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert run.returncode == 0, run.stderr
    lines = (line.split("\t") for line in run.stdout.splitlines())
    return [(code, np.array(values.replace("NA", "nan").split(), float)) for code, values in lines]


def test_everything_that_the_page_prints_is_compared(r_outputs):
    assert [code for code, _ in r_outputs] == [*PRINTED, *STATED]


@pytest.mark.parametrize("code", PRINTED | STATED)
def test_r_agrees(r_outputs, code):
    actual = np.asarray((PRINTED | STATED)[code](), dtype=float).ravel(order="F")
    tolerance = 1e-4 if code in OPTIMISED else 1e-9
    np.testing.assert_allclose(dict(r_outputs)[code], actual, rtol=tolerance, strict=True)
