"""Accounts whose posts do not count. They are kept as hashes, so that a study's settings name nobody."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from elecbert.data.author_lists import AuthorsLike, read_authors
from elecbert.estimation.inputs import columns

_STORED = "author_hashes"


def author_hashes(source: AuthorsLike) -> frozenset[int]:
    """Of a list as `read_authors` takes it, or as `stored_hashes` gave it."""
    if source is None or source is False:
        return frozenset()
    if isinstance(source, Mapping) and _STORED in source:
        return frozenset(int(one, 16) for one in source[_STORED])
    hashes, is_author = columns.authors(pa.table({"author": pa.array(read_authors(source), pa.string())}))
    return frozenset(hashes[is_author].tolist())


def stored_hashes(hashes: frozenset[int]) -> dict[str, list[str]]:
    return {_STORED: [f"{one:016x}" for one in sorted(hashes)]}


def are_among(keys: np.ndarray, hashes: frozenset[int]) -> np.ndarray:
    return np.isin(keys, np.fromiter(hashes, np.uint64, len(hashes)))
