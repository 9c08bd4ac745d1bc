"""Pairs the items of two sequences in linear time. difflib is quadratic on repeated items."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import zip_longest


def align_items[T](
    expected: Sequence[T], actual: Sequence[T], *key_functions: Callable[[T], Hashable]
) -> Iterator[tuple[T | None, T | None]]:
    """Pair by the first key, the items between those pairs by the next, and the rest in order."""
    if not (key_functions and expected and actual):
        yield from zip_longest(expected, actual)
        return
    get_key, *other_functions = key_functions
    expected_start = actual_start = 0
    for i, j in _find_matches([*map(get_key, expected)], [*map(get_key, actual)]):
        yield from align_items(expected[expected_start:i], actual[actual_start:j], *other_functions)
        yield expected[i], actual[j]
        expected_start, actual_start = i + 1, j + 1
    yield from align_items(expected[expected_start:], actual[actual_start:], *other_functions)


def _find_matches(a: list[Hashable], b: list[Hashable]) -> Iterator[tuple[int, int]]:
    """At each mismatch, skip the item that recurs later, or never, in the other sequence."""
    a_indices, b_indices = _index_keys(a), _index_keys(b)
    i = j = 0
    while i < len(a) and j < len(b):
        if a[i] == b[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif len(a) - i == len(b) - j and a[i + 1 : i + 3] == b[j + 1 : j + 3]:
            i, j = i + 1, j + 1  # one item was replaced
        else:
            insertions = _get_distance(b_indices[a[i]], j)
            removals = _get_distance(a_indices[b[j]], i)
            i, j = (
                i + (removals <= insertions),
                j + (insertions < removals or insertions == math.inf == removals),
            )


def _index_keys(keys: list[Hashable]) -> dict[Hashable, deque[int]]:
    indices = defaultdict[Hashable, deque[int]](deque)
    for index, key in enumerate(keys):
        indices[key].append(index)
    return indices


def _get_distance(indices: deque[int], start: int) -> float:
    while indices and indices[0] < start:
        indices.popleft()
    return indices[0] - start if indices else math.inf
