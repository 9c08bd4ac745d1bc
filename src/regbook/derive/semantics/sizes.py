"""Symbolic sizes: a sum of size names and a constant, such as "n", "3", "n-1" or "p+q+1"."""

import re
from collections.abc import Iterable
from functools import lru_cache

from regbook.derive.semantics.terms import Term

# Every row size exceeds every column size.
ROW_SIZES = ("n", "m", "n0", "n1", "n2", "N", "T", "G")
COLUMN_SIZES = ("p", "q", "k", "r", "K")
SIZE_NAMES = ROW_SIZES + COLUMN_SIZES


@lru_cache(maxsize=256)
def parse_size(size: str) -> tuple[tuple[str, ...], int]:
    """Return the names in `size` and its constant."""
    tokens = re.findall(r"[A-Za-z]\w*|-?\d+", size)
    names = tuple(token for token in tokens if token[0].isalpha())
    return names, sum(int(token) for token in tokens if token not in names)


def add_sizes(*sizes: str) -> str:
    names, constant = parse_size("+".join(sizes))
    if not names:
        return str(constant)
    return "+".join(sorted(names)) + (f"{constant:+}" if constant else "")


def collect_size_names(terms: Iterable[Term]) -> list[str]:
    """Return the sizes that occur in `terms` as a dimension, an index range or a number."""
    sizes = set[str]()
    for term in terms:
        sizes.update(term.shape)
        if term.op in ("size", "index"):
            sizes.add(term.name if term.op == "size" else term.kind)
        elif term.op == "compare":
            sizes.update(index.kind or "n" for index in term.indices)
    return sorted({*parse_size(size)[0] for size in sizes})


def is_size_constraint(comparison: Term) -> bool:
    """Whether `comparison` is arithmetic on sizes alone, such as `q >= p`."""
    arithmetic_ops = {"compare", "size", "number", "add", "neg", "mul", "div", "pow"}
    return "size" in comparison.ops and comparison.ops <= arithmetic_ops | {"use", "definition"}
