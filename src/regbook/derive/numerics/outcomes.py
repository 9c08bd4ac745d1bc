"""Expand random symbols into weighted points, one for each outcome."""

from decimal import Decimal
from itertools import islice

import numpy as np

from regbook.derive.errors import UncheckableError
from regbook.derive.numerics import cubature
from regbook.derive.numerics.joint_distribution import sample_joint_distribution
from regbook.derive.numerics.linear_algebra import factor_cholesky
from regbook.derive.numerics.point import Point
from regbook.derive.numerics.sampling import Numeric, flatten_entries
from regbook.derive.semantics.source_text import quote_term
from regbook.derive.semantics.terms import UNSIZED_SQUARE, Term, get_outcome_table

type Outcomes = list[tuple[Decimal, Point]]


def expand_joint_symbols(point: Point, symbols: tuple[Term, ...]) -> Outcomes:
    """Return the outcomes of `symbols` under the instance's joint distribution."""
    if (key := ("joint", symbols)) not in point.cache:
        distribution = sample_joint_distribution(point.instance)
        tables = [
            _scale_outcomes(point, symbol, distribution.tables[symbol.name])
            if symbol.args
            else point.evaluate_term(get_outcome_table(symbol), {})
            for symbol in symbols
        ]
        point.cache[key] = _create_outcomes(point, symbols, distribution.weights, tables)
    outcomes: Outcomes = point.cache[key]
    return outcomes


def expand_independent_symbols(point: Point, symbols: tuple[Term, ...], degree: float) -> Outcomes:
    """Return outcomes that are exact up to `degree`, which only Bernoulli symbols may exceed 5."""
    is_sparse = degree <= cubature.MAX_DEGREE
    exact_degree = 3 if degree <= 3 else cubature.MAX_DEGREE
    if (key := (is_sparse, exact_degree, symbols)) not in point.cache:
        marginals = [*_build_marginals(point, symbol, exact_degree) for symbol in symbols]
        if is_sparse:
            point.context.count_operations(len(marginals) ** (3 if degree > 3 else 2))
            rule = cubature.build_sparse_cubature(marginals, exact_degree)
        else:
            point.context.count_operations(len(marginals) * 2 ** len(marginals))
            rule = cubature.build_product_cubature(marginals)
        columns = iter(np.array([values for _, values in rule]).T)
        tables = []
        for symbol in symbols:
            table = np.column_stack(list(islice(columns, point.instance.count_entries(symbol))))
            tables.append(
                _scale_outcomes(point, symbol, table) if symbol.kind == "normal" else table
            )
        point.cache[key] = _create_outcomes(point, symbols, [w for w, _ in rule], tables)
    outcomes: Outcomes = point.cache[key]
    return outcomes


def evaluate_parameter(point: Point, symbol: Term, position: int) -> list[Decimal]:
    """Return a mean or a variance of `symbol` for each of its entries, validated."""
    parameter, count = symbol.args[position], point.instance.count_entries(symbol)
    if parameter.is_scalar or parameter.shape == UNSIZED_SQUARE:
        values = [point.evaluate_term(parameter, {"i": entry}) for entry in range(count)]
    else:
        values = flatten_entries(point.evaluate_term(parameter, {}))
    subject = f"the parameter {quote_term(parameter)} of {symbol.name}"
    if symbol.kind == "Bernoulli" and not 0 <= min(values) <= max(values) <= 1:
        raise UncheckableError(f"{subject} can be outside [0, 1]: declare it `probability`")
    if (position == 1 and min(values) < 0) or (symbol.kind == "Poisson" and min(values) <= 0):
        raise UncheckableError(f"{subject} can be negative: declare it `positive`")
    return values


def _build_marginals(point: Point, symbol: Term, degree: int) -> list[cubature.Marginal]:
    if symbol.kind == "normal":
        return [cubature.build_normal_marginal(degree)] * point.instance.count_entries(symbol)
    means = evaluate_parameter(point, symbol, 0)
    if symbol.kind == "Bernoulli":
        return list(map(cubature.build_bernoulli_marginal, means))
    return [cubature.build_poisson_marginal(mean, degree) for mean in means]


def _scale_outcomes(point: Point, symbol: Term, standardized: Numeric) -> Numeric:
    """Give standardized outcomes, one per row, the declared mean and variance of `symbol`."""
    means, variance = np.array(evaluate_parameter(point, symbol, 0)), symbol.args[1]
    if variance.is_scalar or variance.shape == UNSIZED_SQUARE:
        deviations = [value.sqrt() for value in evaluate_parameter(point, symbol, 1)]
        return means + standardized * np.array(deviations)
    factor = factor_cholesky(point.evaluate_term(variance, {}))
    if factor is None:
        raise UncheckableError(
            f"the variance {quote_term(variance)} of {symbol.name} need not be symmetric and "
            "positive semidefinite: declare it `covariance`"
        )
    point.context.count_operations(standardized.size * len(factor) // 4)
    return means + standardized @ factor.T


def _create_outcomes(
    point: Point, symbols: tuple[Term, ...], weights: Numeric, tables: list[Numeric]
) -> Outcomes:
    point.context.count_operations(len(weights))
    reshape = point.instance.reshape_entries
    return [
        (weight, point.with_values({s: reshape(r, s) for s, r in zip(symbols, rows, strict=True)}))
        for weight, *rows in zip(weights, *tables, strict=True)
    ]
