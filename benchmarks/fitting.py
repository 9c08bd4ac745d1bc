"""Compare the speed and memory of least squares with statsmodels, as ratios within one run.

    python benchmarks/fitting.py

Times are the minimum CPU time of several runs, with one BLAS thread. Exits with 1 if a target is
missed.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["VECLIB_MAXIMUM_THREADS"] = "1"  # before NumPy

import sys
import time
import timeit
import tracemalloc

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

import regbook as rb
from regbook.stats.formula import parse_formula

SAMPLE_COUNT = 10_000


def simulate_problem(row_count, predictor_count):
    rng = np.random.default_rng(1)
    data = pd.DataFrame({f"x{j}": rng.normal(size=row_count) for j in range(predictor_count)})
    formula = "y ~ " + " + ".join(data.columns)
    return formula, data.assign(y=data.sum(axis=1) + rng.normal(size=row_count))


def create_single_fit_case(formula, data):
    def run_regbook():
        parse_formula.cache_clear()  # statsmodels parses the formula on every call
        return rb.lm(formula, data).tidy()["std_error"]

    return run_regbook, lambda: smf.ols(formula, data).fit().bse


def create_many_fits_case():
    """The statsmodels loop receives a prebuilt design matrix, which favours it."""
    _, data = simulate_problem(50, 1)
    Y = np.random.default_rng(2).normal(size=(SAMPLE_COUNT, len(data)))
    X = sm.add_constant(data["x0"].to_numpy())
    return (
        lambda: rb.lm_many("~ x0", data, Y).std_error,
        lambda: [sm.OLS(y, X).fit().bse for y in Y],
    )


def measure_milliseconds(function, call_count):
    return (
        1e3
        * min(timeit.repeat(function, timer=time.process_time, number=call_count, repeat=3))
        / call_count
    )


def measure_peak_megabytes(function):
    """Return the peak allocation by Python and NumPy, excluding the input data."""
    tracemalloc.start()
    function()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def main():
    large = create_single_fit_case(*simulate_problem(1_000_000, 10))
    rows = []
    for name, (run_regbook, run_statsmodels), call_count, target in [
        ("50 rows by 1 column, ms", create_single_fit_case(*simulate_problem(50, 1)), 100, 2),
        ("50 rows by 10 columns, ms", create_single_fit_case(*simulate_problem(50, 10)), 100, 2),
        ("1,000,000 rows by 10 columns, ms", large, 1, 2),
        (f"{SAMPLE_COUNT:,} simulated fits, ms", create_many_fits_case(), 1, 100),
    ]:
        np.testing.assert_allclose(run_regbook(), run_statsmodels(), rtol=1e-9)
        rows.append(
            (
                name,
                measure_milliseconds(run_regbook, call_count),
                measure_milliseconds(run_statsmodels, call_count),
                target,
            )
        )
    rows.append(("1,000,000 rows by 10 columns, MB", *map(measure_peak_megabytes, large), 1 / 0.6))
    table = pd.DataFrame(rows, columns=["work", "regbook", "statsmodels", "target"])
    table.insert(3, "ratio", table["statsmodels"] / table["regbook"])
    table["met"] = table["ratio"] >= table["target"]
    print(table.round(2).to_string(index=False))
    return 0 if table["met"].all() else 1


if __name__ == "__main__":
    sys.exit(main())
