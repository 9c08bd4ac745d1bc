"""Count the correct digits of `lm` on NIST's certified least squares problems.

    python benchmarks/accuracy.py DATA_DIRECTORY

docs/statistics.md describes the files in DATA_DIRECTORY. Exits with 1 if a target is missed.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import regbook as rb

CERTIFIED_DIGITS = 15
TARGET_DIGITS = 13
FILIP_TARGET_DIGITS = 7  # Rounding Filip's powers to float64 already costs the other digits.


def count_correct_digits(actual, certified):
    """Return the minimum over the values. The error is relative, or absolute at zero."""
    certified = np.asarray(certified, dtype=float)
    error = np.abs(np.asarray(actual) - certified) / np.where(certified, np.abs(certified), 1)
    return -np.log10(max(error.max(), 10.0**-CERTIFIED_DIGITS))


def measure_accuracy(data_directory, problem):
    data = pd.read_csv(data_directory / problem["file"], dtype=str).map(float)
    terms = [f"I({term})" for term in problem["terms"] if term != "1"]
    fit = rb.lm(f"y ~ {int(problem['intercept'])} + {' + '.join(terms)}", data)
    return {
        "coefficients": count_correct_digits(fit.coef, problem["estimates"]),
        "std_errors": count_correct_digits(fit.std_error, problem["standard_errors"]),
        "sigma": count_correct_digits(fit.sigma, problem["residual_sd"]),
        "r_squared": count_correct_digits(fit.r_squared, problem["r_squared"]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "data_directory", type=Path, help="holds certified.json and one CSV per problem"
    )
    data_directory = parser.parse_args().data_directory
    if not (data_directory / "certified.json").is_file():
        parser.error(f"{data_directory} has no certified.json")
    problems = json.loads((data_directory / "certified.json").read_text())
    table = pd.DataFrame(
        {name: measure_accuracy(data_directory, problem) for name, problem in problems.items()}
    ).T
    table["target"] = [
        FILIP_TARGET_DIGITS if name == "Filip" else TARGET_DIGITS for name in table.index
    ]
    table["met"] = table["coefficients"] >= table["target"]
    print(table.round(1).to_string())
    return 0 if table["met"].all() else 1


if __name__ == "__main__":
    sys.exit(main())
