"""Weighted points that give exact means of polynomials in independent random variables."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations, product
from math import comb, factorial, prod
from typing import NamedTuple

from regbook.derive.numerics.linear_algebra import ONE, ZERO

MAX_DEGREE = 5

# Pairs of a weight and the value of every coordinate. Weights can be negative.
type Cubature = list[tuple[Decimal, list[Decimal]]]


class Marginal(NamedTuple):
    mean: Decimal
    nodes: list[tuple[Decimal, Decimal]]  # pairs of a weight and a value


def build_normal_marginal(degree: int) -> Marginal:
    """Gauss-Hermite nodes for a standard normal variable."""
    if degree <= 3:
        return Marginal(ZERO, [(ONE / 2, ONE), (ONE / 2, -ONE)])
    radius = Decimal(3).sqrt()
    return Marginal(ZERO, [(ONE * 2 / 3, ZERO), (ONE / 6, radius), (ONE / 6, -radius)])


def build_bernoulli_marginal(probability: Decimal) -> Marginal:
    return Marginal(probability, [(1 - probability, ZERO), (probability, ONE)])


def build_poisson_marginal(mean: Decimal, degree: int) -> Marginal:
    """Nodes 0 to `degree`, with weights that match the factorial moments `mean**k`."""

    def compute_weight(value: int) -> Decimal:
        series = sum((-mean) ** k / factorial(k) for k in range(degree - value + 1))
        return mean**value / factorial(value) * series

    return Marginal(mean, [(compute_weight(value), Decimal(value)) for value in range(degree + 1)])


def build_sparse_cubature(marginals: Sequence[Marginal], degree: int) -> Cubature:
    """Move at most two coordinates from their means at a time: one if `degree` is at most 3.

    A monomial in more centred coordinates has a factor of degree 1, so its mean is 0.
    """
    count = len(marginals)
    order = min(1 if degree <= 3 else 2, count)
    weights: dict[tuple[Decimal, ...], Decimal] = defaultdict(Decimal)
    for axis_count in range(order + 1):
        excess = order - axis_count
        coefficient = (-1) ** excess * comb(count - axis_count - 1, excess) if excess else 1
        for axes in combinations(range(count), axis_count):
            for nodes in product(*(marginals[axis].nodes for axis in axes)):
                values = [marginal.mean for marginal in marginals]
                for axis, (_, value) in zip(axes, nodes, strict=True):
                    values[axis] = value
                weights[tuple(values)] += coefficient * prod(weight for weight, _ in nodes)
    return [(weight, list(values)) for values, weight in weights.items() if weight]


def build_product_cubature(marginals: Sequence[Marginal]) -> Cubature:
    return [
        (prod((weight for weight, _ in nodes), start=ONE), [value for _, value in nodes])
        for nodes in product(*(marginal.nodes for marginal in marginals))
    ]
