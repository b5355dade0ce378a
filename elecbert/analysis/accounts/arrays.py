"""Grouping on NumPy arrays of up to 2**31 rows, with no Python loop over the rows."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa

_CHUNK = 1 << 17


def numbered(values: np.ndarray) -> np.ndarray:
    """0, 1, 2, ... for the distinct values, in order of first appearance."""
    return np.asarray(pa.array(values).dictionary_encode().indices)


def packed(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """Two numbers as one, which sorts by `high` and then by `low`."""
    return high.astype(np.int64) << 32 | low


def unpacked(both: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return both >> 32, both & 0xFFFFFFFF


def stable_order(numbers: np.ndarray) -> np.ndarray:
    """Several times as fast as a stable `argsort`."""
    return np.sort(packed(numbers, np.arange(len(numbers)))) & 0xFFFFFFFF


def are_run_starts(values: np.ndarray) -> np.ndarray:
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def distinct(values: np.ndarray) -> np.ndarray:
    values = np.sort(values)
    return values[are_run_starts(values)]


def first_rows(numbers: np.ndarray) -> np.ndarray:
    """Where each number first comes, for what `numbered` gives."""
    return np.flatnonzero(are_run_starts(np.maximum.accumulate(numbers)))


def group_sizes(numbers: np.ndarray) -> np.ndarray:
    """For each row, how many rows have its number."""
    return np.bincount(numbers)[numbers]


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`start, start + 1, ...` for each start, end to end."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def chunks(groups: np.ndarray, sizes: np.ndarray) -> Iterator[slice]:
    """Slices whose sizes add up to about as much as the processor's cache holds. None splits a run of `groups`."""
    starts = np.flatnonzero(are_run_starts(groups))
    before = (np.cumsum(sizes) - sizes)[starts]
    return (slice(*ends) for ends in pairwise([*starts[are_run_starts(before // _CHUNK)], len(groups)]))


def components(size: int, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each node, the lowest node that it is connected to. Importing SciPy's takes as long as a small audit."""
    root = np.arange(size)
    while (is_open := root[one] != root[other]).any():
        one, other = root[one[is_open]], root[other[is_open]]
        np.minimum.at(root, np.maximum(one, other), np.minimum(one, other))
        while (root != (higher := root[root])).any():
            root = higher
    return root
