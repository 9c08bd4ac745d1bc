"""Seeded random instances: a value for each size and each variable."""

import decimal
import random
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from regbook.derive.semantics.properties import BINARY_KINDS
from regbook.derive.semantics.sizes import parse_size
from regbook.derive.semantics.terms import POSITIVE_KINDS, Term

# A Decimal, or a two-dimensional NumPy array of them.
type Numeric = Any
type Sizes = frozendict[str, int]

DECIMAL_CONTEXT = decimal.Context(
    prec=100,
    Emax=10**12,
    Emin=-(10**12),
    traps=[decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow, decimal.Underflow],
)
INSTANCES_PER_ROUND = 4


class Instance(NamedTuple):
    """Everything that determines the sampled values."""

    seed: int
    sizes: Sizes
    joint_symbols: tuple[Term, ...] = ()  # share one discrete distribution
    conditioned_symbols: tuple[Term, ...] = ()  # the joint symbols that follow a |
    extra_outcome_count: int = 0  # makes up for the freedom that assumptions on moments remove
    # A supplementary instance fixes the scale of `scaled_symbols`, or of all if that is empty.
    scale: float | None = None
    scaled_symbols: frozenset[Term] = frozenset()
    zero_symbol: Term | None = None
    is_range_checked: bool = False  # an exponential of extreme magnitude raises PrecisionError
    is_perturbed: bool = False  # numerical methods use other step sizes

    @property
    def is_supplementary(self) -> bool:
        return self.scale is not None

    def resolve_size(self, size: str) -> int:
        """An index that no subscript has given a size runs to n."""
        names, constant = parse_size(size or "n")
        return sum(map(self.sizes.__getitem__, names), constant)

    def count_entries(self, term: Term) -> int:
        return self.resolve_size(term.shape[0]) * self.resolve_size(term.shape[1])

    def reshape_entries(self, entries: Numeric, term: Term) -> Numeric:
        if term.is_scalar:
            return entries[0]
        return np.array(entries, dtype=object).reshape(self.resolve_size(term.shape[0]), -1)

    def sample_scale(self, symbol: Term, rng: random.Random) -> float:
        """Regular instances have scale 1 in even rounds, and a random scale in odd ones."""
        if self.scale is not None:
            is_scaled = not self.scaled_symbols or symbol in self.scaled_symbols
            # A small cofactor keeps the exponential of a product within the precision.
            return self.scale if is_scaled else 0.1 if self.is_range_checked else 1
        return 10 ** rng.uniform(-1.5, 1.5) if self.seed // INSTANCES_PER_ROUND % 2 else 1


def flatten_entries(value: Numeric) -> list[Decimal]:
    return [value] if isinstance(value, Decimal) else list(value.flat)


def round_to_decimal(value: float) -> Decimal:
    """Sampled values have few digits, so that they are exact at every precision."""
    return Decimal(f"{value:.12g}")


def sample_symbol(symbol: Term, instance: Instance, salt: str = "") -> Numeric:
    rng = random.Random(f"{symbol.name} {instance.seed} {salt}")
    count = instance.count_entries(symbol)
    if symbol is instance.zero_symbol:
        values = [0.0] * count
    elif symbol.kind in BINARY_KINDS:
        values = _sample_binary_entries(symbol, instance, rng)
    elif symbol.kind == "probability":
        values = [rng.uniform(0.05, 0.95) for _ in range(count)]
        if (scale := instance.sample_scale(symbol, rng)) > 100:
            values[0] = abs(instance.seed % 2 - values[0] / scale)  # near 0 and 1 in turn
    elif symbol.kind == "Poisson":
        scale = max(1, instance.sample_scale(symbol, rng))
        values = [int(scale * rng.uniform(0, 7)) for _ in range(count)]
    else:
        values = _sample_real_entries(symbol, instance, rng, salt)
    result = instance.reshape_entries(list(map(round_to_decimal, values)), symbol)
    if symbol.kind == "symmetric":
        return result + result.T
    return result @ result.T if symbol.kind == "covariance" else result


def _sample_binary_entries(symbol: Term, instance: Instance, rng: random.Random) -> list[float]:
    """An indicator has both values: twice each if the instance is regular."""
    count = instance.count_entries(symbol)
    minimum = min(1 if instance.is_supplementary else 2, count // 2)
    if instance.is_supplementary and instance.scale != 1:
        minimum = minimum if symbol.kind == "indicator" else 0
        one_count = rng.choice([minimum, count - minimum])
    else:
        one_count = rng.randint(minimum, count - minimum)
    return rng.sample([1.0] * one_count + [0.0] * (count - one_count), count)


def _sample_real_entries(
    symbol: Term, instance: Instance, rng: random.Random, salt: str
) -> list[float]:
    scale = instance.sample_scale(symbol, rng)
    low, high = rng.choice([(-3.0, 3.0), (-3.0, 1.0), (-1.0, 3.0)])
    low = 0.3 if symbol.kind in POSITIVE_KINDS else low
    values = [scale * rng.uniform(low, high) for _ in range(instance.count_entries(symbol))]
    if symbol.kind not in POSITIVE_KINDS:
        # Stratify signs: independent ones would agree for a whole round one time in eight.
        round_index, position = divmod(instance.seed, INSTANCES_PER_ROUND)
        sign_rng = random.Random(f"{symbol.name} {round_index} {salt}")
        sign = sign_rng.sample([1, 1, -1, -1], INSTANCES_PER_ROUND)[position]
        # In a supplementary instance the first entry spans the whole scale.
        values[0] = sign * (scale * rng.uniform(2, 3) if scale >= 1000 else abs(values[0]))
    return values
