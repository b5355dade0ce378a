"""Which texts are light rewordings of each other. MinHash proposes pairs, and exact Jaccard similarity decides."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from rensa import RMinHash

from elecbert.analysis.accounts.arrays import chunks, components, packed, ranges, unpacked

SIMILARITY, _SIMILARITY_TO_FIRST, _ROUNDS = 0.5, 0.3, 4
_BANDS, _HASHES_A_BAND = 8, 3
# Few enough for the signatures, which come as Python lists, to stay in the processor's cache.
_TEXTS_AT_ONCE = 256
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def near_duplicate_groups(words: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each set of hashed words, the first of those that a chain of similar ones joins it to."""

    def similarity(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        both = np.stack([one, other], axis=1)
        parts = chunks(np.arange(len(both)), counts[both].sum(axis=1))
        return np.concatenate([[], *(_jaccard(words, starts[both[part]], counts[both[part]]) for part in parts)])

    candidates = _candidates(_bands(words, starts, counts), counts)
    similar = [packed(one, other)[similarity(one, other) >= SIMILARITY] for one, other in candidates]
    one, other = unpacked(np.concatenate(similar))
    group, is_open = np.arange(len(counts)), np.ones(len(counts), bool)
    # A long chain of similar texts can end far from where it began. Those that have strayed are grouped again.
    for _ in range(_ROUNDS):
        is_joined = is_open[one] & is_open[other]
        first = components(len(counts), one[is_joined], other[is_joined])
        later = np.flatnonzero(first != np.arange(len(counts)))
        is_near = similarity(later, first[later]) >= _SIMILARITY_TO_FIRST
        group[later[is_near]] = first[later[is_near]]
        is_open = np.bincount(later[~is_near], minlength=len(counts)) > 0
    return group


def _candidates(bands: np.ndarray, counts: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A set is compared only with the one before it in each of its buckets, so a flood of copies takes linear time."""
    compared_with = np.full(len(counts), -1)
    for band in bands:
        bucket, text = unpacked(np.sort(packed(band, np.arange(len(band)))))
        follows = np.flatnonzero(bucket[1:] == bucket[:-1])
        one, other = text[follows], text[follows + 1]
        are_of_a_size = np.minimum(counts[one], counts[other]) >= SIMILARITY * np.maximum(counts[one], counts[other])
        is_new = are_of_a_size & (compared_with[other] != one)
        compared_with[other] = one
        yield one[is_new], other[is_new]


def _bands(words: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    size = _BANDS * _HASHES_A_BAND
    bands = np.zeros((_BANDS, len(counts)), np.int32)
    for first in range(0, len(counts), _TEXTS_AT_ONCE):
        part = slice(first, first + _TEXTS_AT_ONCE)
        hashes = words[ranges(starts[part], counts[part])] * _MIXER
        offsets = np.cumulative_sum(counts[part], dtype=np.uint64, include_initial=True)
        rows = RMinHash.digest_matrix_from_flat_token_hashes(hashes, offsets, size, 0).to_rows()
        signatures = np.fromiter(chain.from_iterable(rows), np.uint32, size * len(rows))
        bands[:, part] = signatures.reshape(-1, _HASHES_A_BAND, _BANDS).sum(axis=1).T
    return bands


def _jaccard(words: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each row of `starts` and `counts` is a pair of sets."""
    sizes = counts.sum(axis=1)
    both = np.sort(packed(np.repeat(np.arange(len(sizes)), sizes), words[ranges(starts.ravel(), counts.ravel())]))
    shared = np.bincount(unpacked(both[1:][both[1:] == both[:-1]])[0], minlength=len(sizes))
    return shared / (sizes - shared)
