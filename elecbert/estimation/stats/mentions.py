"""The arrays that every estimate starts from, checked, and what each entry gives to each candidate."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from elecbert.common.errors import ElecbertError
from elecbert.estimation.stats.intervals import normalised
from elecbert.estimation.stats.transfer import Transfer

# Whole numbers under this index an array of sums as they are, which saves a sort.
_SMALL_CODE = 1 << 24


@dataclass(frozen=True)
class Mentions:
    """Each array has an entry for each (post, candidate)."""

    candidate: np.ndarray
    against: np.ndarray
    in_favour: np.ndarray
    weight: np.ndarray
    cluster: np.ndarray
    counts: np.ndarray
    transfer: Transfer

    @classmethod
    def of(
        cls,
        candidate: ArrayLike,
        p_against: ArrayLike,
        p_for: ArrayLike,
        weights: ArrayLike | None,
        clusters: ArrayLike | None,
        counts: ArrayLike | None,
        transfer: Transfer | None,
    ) -> Self:
        whom = checked_indices("candidate", candidate, len(transfer.matrix) if transfer else np.inf)
        size = len(whom)
        weight = checked_numbers("weights", weights, size)
        times = checked_numbers("counts", counts, size)
        cluster = np.arange(size) if clusters is None else cluster_codes(clusters)
        if cluster.shape != (size,):
            raise ElecbertError(f"`clusters` needs {size:,} entries, and has the shape {cluster.shape}.")
        if counts is not None and np.bincount(cluster).max(initial=0) > 1:
            raise ElecbertError("`counts` are of independent posts, so no two entries can be in one cluster.")
        against, in_favour = checked_numbers("p_against", p_against, size, 1), checked_numbers("p_for", p_for, size, 1)
        transfer = transfer or default_transfer(whom, weight * times, max(int(whom.max(initial=0)) + 1, 2))
        return cls(whom, against, in_favour, weight, cluster, times, transfer)

    @property
    def n_candidates(self) -> int:
        return len(self.transfer.matrix)

    def support(self, whom: int) -> np.ndarray:
        """What each gives to `whom`."""
        return np.where(
            self.candidate == whom, self.in_favour, self.against * self.transfer.matrix[self.candidate, whom]
        )

    def total_support(self) -> np.ndarray:
        """What each gives to all the candidates together."""
        return self.in_favour.astype(float) + self.against * self.transfer.matrix.sum(axis=1)[self.candidate]


def default_transfer(candidate: np.ndarray, weights: np.ndarray, n_candidates: int) -> Transfer:
    if n_candidates == 2 or not weights.any():
        return Transfer.fixed(n_candidates)
    return Transfer.by_mentions(np.bincount(candidate, normalised(weights), n_candidates))


def cluster_codes(clusters: ArrayLike) -> np.ndarray:
    """Names or ids as small whole numbers."""
    codes = np.asarray(clusters)
    if codes.dtype.kind == "i" and codes.min(initial=0) >= 0 and codes.max(initial=0) < max(codes.size, _SMALL_CODE):
        return codes
    if any(one is None or one != one for one in set(codes.ravel().tolist())):
        raise ElecbertError("Some clusters are missing. Give each post with no author a cluster of its own.")
    return np.unique(codes, return_inverse=True)[1]


def checked_indices(name: str, values: ArrayLike, end: float) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= end)):
        limit = f" to {end - 1}" * (end < np.inf)
        raise ElecbertError(f"`{name}` must be a list of whole numbers from 0{limit}.")
    return array if array.size else array.astype(int)


def checked_numbers(name: str, values: ArrayLike | None, size: int, most: float = np.inf) -> np.ndarray:
    """All ones if they are not given."""
    if values is None:
        return np.broadcast_to(1.0, size)
    array = np.asarray(values)
    if array.shape != (size,):
        raise ElecbertError(f"`{name}` needs {size:,} entries, and has the shape {array.shape}.")
    if array.dtype.kind not in "biuf" or not (np.isfinite(array) & (array >= 0) & (array <= most)).all():
        raise ElecbertError(
            f"`{name}` must be numbers from 0 {f'to {most:g}' if most < np.inf else 'up'}, with no gaps."
        )
    return array
