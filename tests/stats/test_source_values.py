"""Every number in the two texts that the book follows.

source_values.json holds what each text prints and the same quantity recomputed in full by
R 4.2.2. Tables are flattened row by row.
"""

import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regbook as rb

VALUES = json.loads(Path(__file__).with_name("source_values.json").read_text())

EXCLUDED = {
    "never computed from a seed or data": ["normal.draws", "clock.now", "table.hypothetical"],
    "arithmetic, dates or plotting that uses neither the package nor a model": [
        *("exercise.model.mean", "exercise.model.error", "dates.year", "dates.month", "dates.day"),
        *("mpg.cty.hist.breaks", "ovb.sim.eigenvalues", "ovb.sim.eigenvectors"),
        "ovb.sim.population_slopes",
    ],
    "internal state of R's routines": [
        *("mle.nlm.gradient", "mle.nlm.status", "mle.optim.status"),
        *("sim.spline.spar_lambda", "sim.spline.knot_index"),
    ],
    "R dropped three powers, where lm raises an error": [
        "sim.polynomial.rank",
        "sim.polynomial.aliased",
    ],
    "loess interpolates inside the data, as R does by default": ["caschools.loess.direct"],
}
SKIPPED = {name for names in EXCLUDED.values() for name in names}

# Relative and absolute tolerances for values at which R's optimisers terminate early.
OPTIMIZER_TOLERANCES = {
    "mle.nlm.estimate": 1e-6,
    "mle.nlm.hessian": 1e-2,
    "mle.optim.par": 1e-4,
    "mle.optim.value": 1e-7,
    "mle.optim.hessian": 1e-2,
    "mle.normal.hessian": 1e-7,  # regbook uses finite differences
    "cars.spline.df": 1e-3,
    "cars.spline.fitted": 1e-3,
    "cars.rmspe": 1e-6,
    "sim.spline_gcv.df": 1e-3,
    "sim.rmspe.seen.spline_gcv": 1e-4,
    "sim.rmspe.unseen.spline_gcv": 1e-4,
    "sim.rmspe.seen.spline_all_knots": 1e-2,
    "sim.rmspe.unseen.spline_all_knots": 1e-4,
}


# R's own rounding error on sixteen raw powers. The printed digits must still agree.
ROUNDING_TOLERANCES = dict.fromkeys(
    [
        "sim.polynomial.fitted",
        "sim.rmspe.seen.table",
        "sim.rmspe.seen.polynomial",
        "sim.rmspe.unseen.polynomial",
    ],
    1e-6,
)
PRINTED_FITS = ["linear", "polynomial", "spline"]


def compute_data_summaries():
    for name in rb.catalogue():
        data = rb.load(name)
        numeric = data.select_dtypes("number")
        yield f"{name}.shape", (numeric if name == "mtcars" else data).shape
        yield f"{name}.head", numeric.head({"empluk": 15, "mpg": 5}.get(name, 6))
        for key, column in numeric.items():
            if entry := VALUES.get(f"{name}.first.{key}"):
                yield f"{name}.first.{key}", column.head(len(entry["value"]))
            summary = column.describe()[["min", "25%", "50%", "mean", "75%", "max"]]
            yield f"{name}.summary.{key}", summary
    air, firms, mpg, schools = map(rb.load, ["airquality", "empluk", "mpg", "caschools"])
    yield "airquality.missing", air[["Ozone", "Solar.R"]].isna().sum()
    key = 10 * air["Month"] + air["Day"]
    collisions = [
        key.duplicated(keep=False).sum(),
        key.value_counts().max(),
        (key.diff() < 0).sum(),
    ]
    yield "airquality.datekey", [key.nunique(), *collisions]
    yield "empluk.firms", firms["firm"].nunique()
    yield "empluk.years", np.unique(firms["year"])
    yield "empluk.per_year", firms.groupby("year").size()
    spells, core = firms.groupby("firm")["year"].apply(set), set(range(1977, 1984))
    yield "empluk.spell_lengths", spells.map(len).value_counts().sort_index()
    spell_flags = [
        [core <= years, core == years, max(years) - min(years) >= len(years)] for years in spells
    ]
    yield "empluk.spells", np.sum(spell_flags, axis=0)
    yield "mpg.tail", mpg.select_dtypes("number").tail()
    edges = VALUES["mpg.cty.hist.breaks"]["value"]
    yield "mpg.cty.hist.counts", pd.cut(mpg["cty"], edges).value_counts(sort=False)
    yield "mpg.drv.counts", mpg.groupby("drv").size()
    yield (
        "mpg.hwy.boxplot",
        [compute_boxplot_statistics(np.sort(hwy)) for _, hwy in mpg.groupby("drv")["hwy"]],
    )
    yield "caschools.levels", schools[["county", "grades"]].nunique()
    yield "caschools.first.district", schools["district"].head(4).astype(int)
    for key in ("county", "grades"):
        yield f"caschools.first.{key}", pd.Categorical(schools[key]).codes[:10] + 1


def compute_boxplot_statistics(x):
    low, high = np.median(x[: (len(x) + 1) // 2]), np.median(x[len(x) // 2 :])
    inliers = x[abs(x - (low + high) / 2) <= 2 * (high - low)]
    return [inliers[0], low, np.median(x), high, inliers[-1]]


def compute_election_values():
    data = rb.load("hibbs")
    fit = rb.lm("vote ~ growth", data)
    tidy, rows = fit.tidy(), fit.augment()
    for suffix in ("", ".short", ".table"):
        yield f"coef{suffix}", fit.coef
    yield from {"se": tidy.std_error, "t": tidy.statistic, "p": tidy.p_value}.items()
    yield "means", data[["growth", "vote"]].mean()
    yield "sds", data[["growth", "vote"]].std()
    yield "cor", data.growth.corr(data.vote)
    yield from {"r2": fit.r_squared, "n": fit.n_obs, "rss": fit.rss, "sigma": fit.sigma}.items()
    yield from {"sigma2": fit.sigma**2, "sigma2.mle": fit.rss / fit.n_obs}.items()
    yield "predict.at2", fit.predict({"growth": 2})
    yield "predict", fit.predict({"growth": [1.1, 2.2]})
    yield from {"residuals": rows.resid, "fitted": rows.fitted}.items()
    columns = {"hat": "hat", "sigma_loo": "sigma", "cooks": "cooks_d", "std_resid": "std_resid"}
    for name, column in columns.items():
        yield name, rows[column]
        yield f"{name}.first", rows[column].head(len(VALUES[f"hibbs.{name}.first"]["value"]))
    yield "residual.1968", rows.resid[rows.year == 1968]
    yield "cor.resid_observed", fit.resid.corr(fit.y)
    for name, (b0, b1, variance) in {
        "as_coded": (4, 3, 3.5),
        "as_stated": (45, 3, 3.5),
        "ols_as_coded": (46.25, 3.06, 3.76),
        "ols_unbiased": (*fit.coef, fit.sigma**2),
    }.items():
        yield f"loglik.{name}", rb.normal_log_lik(data.vote, b0 + b1 * data.growth, variance)
    yield "loglik.max", fit.log_lik


def compute_cars_values():
    data = rb.load("cars")
    line, origin = rb.lm("dist ~ speed", data), rb.lm("dist ~ 0 + speed", data)
    yield "cars.sums", 49 * data.cov().to_numpy().ravel()[[1, 0, 3]]
    for suffix in ("", ".short"):
        yield f"cars.coef{suffix}", line.coef
        yield f"cars.origin.coef{suffix}", origin.coef
    yield "cars.slope.prose", line.coef["speed"]
    yield "cars.rss", [line.rss, origin.rss]
    yield "cars.origin.mean_residual", origin.resid.mean()
    spline, speeds = rb.smooth_spline("dist ~ speed", data, df=19), np.unique(data.speed)
    yield from {"cars.spline.df": spline.df, "cars.spline.x": speeds}.items()
    yield "cars.spline.fitted", spline.predict({"speed": speeds})
    yield "cars.rmspe", [rb.rmspe(data.dist, fit.fitted) for fit in (line, spline)]
    yield "mtcars.mpg_wt.coef", rb.lm("mpg ~ wt", rb.load("mtcars")).coef
    yield "mtcars.mpg_wt_hp.coef", rb.lm("mpg ~ wt + hp", rb.load("mtcars")).coef


def compute_likelihood_values():
    normal = stats.norm(2, 5)
    yield from {"normal.cdf": normal.cdf(4), "normal.quantile": normal.ppf(0.975)}.items()
    for name, y, mean, sd in [("", 4, 2, 5), (".at0", 0, 1, 2), (".at1", 1, 1, 2)]:
        yield f"normal.pdf{name}", np.exp(rb.normal_log_lik(y, mean, sd**2))
    z = rb.RRandom(2019).rnorm(100)
    maximum = rb.maximise(lambda m, v: rb.normal_log_lik(z, m, v), {"m": 1, "v": 2})
    yield "mle.normal.sample", z
    yield "mle.normal.likelihood", np.exp(rb.normal_log_lik(z, 0, 1))
    yield from zip(["mle.normal.mean", "mle.normal.var"], maximum.estimate, strict=True)
    yield from {
        "mle.normal.sd": maximum.estimate["v"] ** 0.5,
        "mle.normal.loglik": maximum.log_lik,
    }.items()
    for name in ("normal.objective", "nlm.minimum", "optim.value"):
        yield f"mle.{name}", -maximum.log_lik - 50 * np.log(2 * np.pi)
    for name in ("normal", "nlm", "optim"):
        yield f"mle.{name}.hessian", -maximum.hessian
    yield from dict.fromkeys(["mle.nlm.estimate", "mle.optim.par"], maximum.estimate).items()


def compute_sampling_values():
    rng = rb.RRandom(2019)
    rng.rnorm(100)
    population = rng.rnorm(10**6, 5, 1)
    indices = rng.sample(10**6, 200_000, replace=True)
    samples = population[indices - 1].reshape(1000, 200)
    yield "blue.population", [population.mean(), population.var(ddof=1)]
    yield "blue.first_picks", indices[:5]
    for name, estimates in {"xbar": samples.mean(1), "xtilde": samples[:, [0, -1]].mean(1)}.items():
        yield f"blue.{name}.mean", estimates.mean()
        yield f"blue.{name}.var", estimates.var(ddof=1)


def compute_omitted_variable_values():
    sds, correlations = [2, 1.7, 1.3], [[1, 0.5, 0.4], [0.5, 1, 0.8], [0.4, 0.8, 1]]
    covariance = np.outer(sds, sds) * correlations
    draws = rb.RRandom(1234).mvrnorm(100, [10, 9, 9], covariance, signs=[-1, 1, 1])
    data = pd.DataFrame(draws, columns=["Y", "X1", "X2"])
    fits = [rb.lm(f"Y ~ {terms}", data) for terms in ("X1", "X2", "X1 + X2")]
    (r1, r2, both), tss = [fit.r_squared for fit in fits], fits[0].tss
    yield from {"sim.head": data.head(6), "sim.data": data, "sim.cor": data.corr()}.items()
    yield from {"sim.coef": fits[2].coef, "sim.short.coef": fits[0].coef}.items()
    yield "sim.r2", [r1, r2, both]
    yield "venn.two", [fits[0].rss, 99 * data.X1.var() - tss * r1, tss * r1]
    yield "venn.three", tss * np.array([1 - both, both - r2, both - r1, r1 + r2 - both])


def compute_school_values():
    data = rb.load("caschools").eval("STR = students / teachers").eval("score = (read + math) / 2")
    formulas = {"short": "score ~ STR", "long": "score ~ STR + english", "aux": "english ~ STR"}
    coef = {name: rb.lm(formula, data).coef for name, formula in formulas.items()}
    yield from ((f"{name}.coef", values) for name, values in coef.items())
    yield "bias.formula", coef["long"]["english"] * coef["aux"]["STR"]
    yield "bias.difference", coef["short"]["STR"] - coef["long"]["STR"]
    grid = {"STR": [14, 16, 18, 20, 22, 24, data.STR.max()]}
    yield "loess.x", grid["STR"]
    yield "loess", rb.loess("score ~ STR", data, span=0.2).predict(grid)
    quintic = rb.lm("score ~ poly(STR, 5, raw = TRUE)", data)
    yield from {"poly5.coef": quintic.coef, "poly5.predict": quintic.predict(grid)}.items()


def compute_overfitting_values():
    x = 0.1 * np.arange(201)
    signal = 500 + 20 * x - 90 * np.sin(x)
    seen, unseen = (signal + rb.RRandom(seed).rnorm(201, 10, 100) for seed in (1, 2))
    data = pd.DataFrame({"x": x, "y": seen})
    fits = {
        "linear": rb.lm("y ~ x", data),
        "polynomial": rb.lm("y ~ poly(x, 12, raw=TRUE) + I(x^14) + I(x^16) + I(x^18)", data),
        "polynomial_full": rb.lm("y ~ poly(x, 18)", data),
        "spline": rb.smooth_spline("y ~ x", data, df=102, knots=100),
        "spline_all_knots": rb.smooth_spline("y ~ x", data, df=200),
        "spline_gcv": rb.smooth_spline("y ~ x", data, knots=100),
    }
    for sample, y in {"seen": seen, "unseen": unseen}.items():
        yield f"y.{sample}", y
        yield f"rmspe.{sample}.true_mean", rb.rmspe(y, signal + 10)
        yield from (
            (f"rmspe.{sample}.{name}", rb.rmspe(y, fit.fitted)) for name, fit in fits.items()
        )
    yield "polynomial.fitted", fits["polynomial"].fitted
    yield "rmspe.seen.table", [rb.rmspe(seen, fit.fitted) for fit in map(fits.get, PRINTED_FITS)]
    yield from {"linear.coef": fits["linear"].coef, "spline.fitted": fits["spline"].fitted}.items()
    yield from {"spline.df": fits["spline"].df, "spline_gcv.df": fits["spline_gcv"].df}.items()


@pytest.fixture(scope="module")
def computed_values():
    generators = [
        ("", compute_data_summaries),
        ("", compute_cars_values),
        ("", compute_likelihood_values),
        ("", compute_sampling_values),
        ("hibbs.", compute_election_values),
    ]
    generators += [
        ("ovb.", compute_omitted_variable_values),
        ("caschools.", compute_school_values),
        ("sim.", compute_overfitting_values),
    ]
    return {prefix + name: value for prefix, generator in generators for name, value in generator()}


@pytest.mark.parametrize("name", [name for name in VALUES if name not in SKIPPED])
def test_agrees_with_r_and_the_printed_digits(name, computed_values):
    actual = np.asarray(computed_values[name], dtype=float).ravel()
    expected = np.array(VALUES[name]["value"], dtype=float).ravel()
    tolerance = OPTIMIZER_TOLERANCES.get(name)
    np.testing.assert_allclose(
        actual, expected, rtol=tolerance or ROUNDING_TOLERANCES.get(name, 1e-9), atol=tolerance or 0
    )
    # The source text computes caschools.bias.difference from two rounded slopes.
    if VALUES[name]["printed"] and not tolerance and name != "caschools.bias.difference":
        for value, text in zip(actual, np.atleast_1d(VALUES[name]["printed"]), strict=True):
            if text != "NA":
                half_unit = 0.5 * 10.0 ** Decimal(text).as_tuple().exponent
                assert abs(value - float(text)) <= half_unit * (1 + 1e-6)
