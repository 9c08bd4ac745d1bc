"""Choose the sizes of an instance, subject to assumptions such as `q >= p`."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from regbook.derive.errors import UncheckableError
from regbook.derive.numerics.evaluate import create_point
from regbook.derive.numerics.point import COMPARATORS
from regbook.derive.numerics.sampling import INSTANCES_PER_ROUND, Instance, Sizes
from regbook.derive.semantics.sizes import COLUMN_SIZES, ROW_SIZES, collect_size_names
from regbook.derive.semantics.terms import Term, collect_subterms

# The first four columns are for regular instances, and the last two for supplementary ones.
SIZE_TABLE = {
    "n": (4, 5, 7, 8, 17, 41),
    "m": (5, 4, 6, 9, 14, 33),
    "n0": (6, 4, 5, 7, 13, 29),
    "n1": (4, 7, 8, 5, 15, 37),
    "n2": (7, 6, 4, 6, 12, 31),
    "N": (7, 4, 6, 5, 16, 35),
    "T": (6, 7, 5, 4, 11, 27),
    "G": (5, 6, 8, 4, 10, 25),
    "p": (2, 3, 4, 2, 5, 6),
    "q": (1, 1, 2, 3, 4, 7),
    "k": (3, 2, 3, 1, 6, 5),
    "r": (1, 2, 1, 2, 3, 8),
    "K": (2, 1, 3, 3, 7, 4),
}
*REGULAR_SIZES, MEDIUM_SIZES, LARGE_SIZES = (
    frozendict(zip(SIZE_TABLE, column, strict=True))
    for column in zip(*SIZE_TABLE.values(), strict=True)
)
SEARCH_BOUNDS = (4, 8, 16, 32, 64, 256, 1024, 4096)
ATTEMPTS_PER_BOUND = 100


def select_regular_sizes(constraints: Sequence[Term], used_names: Sequence[str]) -> list[Sizes]:
    """Return the sizes of the four instances of a round."""
    selected = [sizes for sizes in REGULAR_SIZES if satisfies_constraints(sizes, constraints)]
    if len(selected) < INSTANCES_PER_ROUND:
        solutions = _search_sizes(constraints, used_names)
        selected += islice(solutions, INSTANCES_PER_ROUND - len(selected))
    if not selected:
        raise UncheckableError(
            f"no sizes satisfy the assumptions on {', '.join(used_names)} "
            "(a number of rows always exceeds a number of columns)"
        )
    return (selected * INSTANCES_PER_ROUND)[:INSTANCES_PER_ROUND]


def satisfies_constraints(sizes: Sizes, constraints: Sequence[Term]) -> bool:
    point = create_point(Instance(0, sizes))
    try:
        return all(
            COMPARATORS[constraint.name](*(point.evaluate_term(s, {}) for s in constraint.args[:2]))
            for constraint in constraints
        )
    except UncheckableError, ArithmeticError:
        return False


def override_sizes(values: Mapping[str, int], used_names: Sequence[str]) -> Sizes | None:
    """Adjust the other sizes so that rows outnumber columns; return None if they cannot."""
    sizes = dict(REGULAR_SIZES[0]) | dict(values)
    rows = [name for name in used_names if name in ROW_SIZES]
    columns = [name for name in used_names if name in COLUMN_SIZES]
    for column in set(columns) - set(values):
        sizes[column] = max(1, min([sizes[column], *(sizes[row] - 1 for row in rows)]))
    for row in set(rows) - set(values):
        sizes[row] = max(sizes[row], sum(sizes[column] for column in columns) + 2)
    is_valid = all(sizes[row] > sizes[column] for row in rows for column in columns)
    return frozendict(sizes) if is_valid else None


def _search_sizes(constraints: Sequence[Term], used_names: Sequence[str]) -> Iterator[Sizes]:
    """Yield distinct solutions, small ones first. Values near a literal are tried more often."""
    subterms = collect_subterms(*constraints)
    names = collect_size_names(subterms)
    literals = [(term.integer_value or 0) + offset for term in subterms for offset in (-1, 0, 1)]
    rng, seen = random.Random(0), {None, *REGULAR_SIZES}
    for minimum_rows in (4, 1):
        for bound in SEARCH_BOUNDS:
            candidates = [
                *range(1, bound + 1),
                *(v for v in literals * (bound // 4) if 1 < v <= bound),
            ]
            for _ in range(ATTEMPTS_PER_BOUND):
                values = {
                    name: max(rng.choice(candidates), minimum_rows if name in ROW_SIZES else 1)
                    for name in names
                }
                sizes = override_sizes(values, used_names)
                if sizes and sizes not in seen and satisfies_constraints(sizes, constraints):
                    yield sizes
                seen.add(sizes)
