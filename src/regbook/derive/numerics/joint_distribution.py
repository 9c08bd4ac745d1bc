"""A random discrete distribution that has the declared moments and no other regularity."""

import decimal
import random
from decimal import Decimal
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from regbook.derive.errors import UncheckableError
from regbook.derive.numerics.linear_algebra import ONE, ZERO, ZERO_TOLERANCE
from regbook.derive.numerics.sampling import DECIMAL_CONTEXT, Instance, Numeric, round_to_decimal

MAX_RANDOM_ENTRIES = 64
MAX_OUTCOMES = 600


class JointDistribution(NamedTuple):
    weights: Numeric
    # For each symbol's name, one row of entries per outcome. The entries of a symbol declared
    # with ~ are standardized, and uncorrelated with all other such entries.
    tables: dict[str, Numeric]
    cell_size: int  # of each run of outcomes in which the conditioned symbols are constant


@lru_cache(maxsize=256)
def sample_joint_distribution(instance: Instance) -> JointDistribution:
    """The conditioned symbols vary over a grid of levels, and the rest vary within each cell."""
    conditioned = instance.conditioned_symbols
    others = [symbol for symbol in instance.joint_symbols if symbol not in conditioned]
    entry_count = sum(map(instance.count_entries, others))
    cell_size = entry_count + 3 + instance.extra_outcome_count
    standardized_count = sum(instance.count_entries(s) for s in conditioned if s.args)
    level_counts = [
        3 + (standardized_count + 1 if symbol.args else min(instance.count_entries(symbol), 5) + 1)
        for symbol in conditioned
    ]
    if entry_count > MAX_RANDOM_ENTRIES or prod(level_counts) * cell_size > MAX_OUTCOMES:
        names = ", ".join(symbol.name for symbol in instance.joint_symbols)
        raise UncheckableError(f"the random variables {names} have too many entries")
    grid = np.array(list(product(*map(range, [*level_counts, cell_size]))))
    rng = random.Random(f"joint {instance.seed}")

    def sample_vector(levels: Numeric, low: float) -> Numeric:
        values = [round_to_decimal(rng.uniform(low, 3)) for _ in range(levels.max() + 1)]
        return np.array(values)[levels]

    outcomes = np.arange(len(grid))
    # At a large scale two outcomes are rare and extreme, as in a heavy-tailed distribution.
    tail_scale = round_to_decimal(max(instance.scale or 1, 1))
    tail_factors = np.array([tail_scale, -tail_scale] + [ONE] * (len(grid) - 2))
    with decimal.localcontext(DECIMAL_CONTEXT):
        weights = sample_vector(outcomes, 0.3) / tail_factors**2
        weights /= weights.sum()
        basis, tables = [np.full(len(grid), ONE)], {}
        for position, symbol in enumerate([*conditioned, *others]):
            is_conditioned = position < len(conditioned)
            levels = grid[:, position] if is_conditioned else outcomes
            columns = [sample_vector(levels, -3) for _ in range(instance.count_entries(symbol))]
            for k, column in enumerate(columns):
                if not symbol.args:
                    columns[k] = column * round_to_decimal(instance.sample_scale(symbol, rng))
                    continue
                if is_conditioned:
                    columns[k] = _orthonormalize_vector(
                        column, _project_basis(basis, levels, weights), weights
                    )
                else:
                    columns[k] = _orthonormalize_vector(column * tail_factors, basis, weights)
                basis.append(columns[k])
            tables[symbol.name] = np.column_stack(columns)
    return JointDistribution(weights, tables, cell_size)


def _orthonormalize_vector(vector: Numeric, basis: list[Numeric], weights: Numeric) -> Numeric:
    """Return zeros if `vector` lies in the span of `basis`."""
    for previous in basis:
        vector = vector - previous * (weights @ (vector * previous))
    norm: Decimal = (weights @ (vector * vector)).sqrt()
    return vector / norm if norm > ZERO_TOLERANCE else vector * ZERO


def _project_basis(basis: list[Numeric], levels: Numeric, weights: Numeric) -> list[Numeric]:
    """Return an orthonormal basis for the conditional means of `basis`, given `levels`."""
    masks = [levels == level for level in range(levels.max() + 1)]
    projected: list[Numeric] = []
    for vector in basis:
        means = np.array([weights[mask] @ vector[mask] / weights[mask].sum() for mask in masks])
        projected.append(_orthonormalize_vector(means[levels], projected, weights))
    return projected
