"""Shares with 95 % intervals. Here a share is a fraction; it becomes a percentage only in a summary.

Whatever its source, uncertainty is kept as an effective size: how many independent voters would leave as much.
Wilson's interval at that size stays within 0 and 1, and is wide for a few unanimous posts.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

Z = 1.959964
# An effective size under this gives no leader, and makes a group thin.
ENOUGH = 30


@dataclass(frozen=True)
class Shares:
    """Each array has a row for each candidate."""

    values: np.ndarray
    sizes: np.ndarray
    intervals: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, sizes: np.ndarray | float) -> Self:
        sizes = np.broadcast_to(sizes, values.shape)
        return cls(values, sizes, wilson(values, sizes))

    @classmethod
    def unknown(cls, contestants: int) -> Self:
        return cls.of(np.full(contestants, 1 / contestants), 0.0)

    @property
    def size(self) -> float:
        """That of the two leaders: a candidate with hardly any support says little about the rest."""
        return float(self.sizes[self.top_two].min())

    @property
    def is_thin(self) -> bool:
        return self.size < ENOUGH - 1e-6

    @property
    def top_two(self) -> np.ndarray:
        return np.argsort(-self.values, kind="stable")[:2]

    def toward(self, other: np.ndarray, own_part: float) -> "Shares":
        """Mixed with `other` values. The interval stays as wide as its own data leave it, and takes in the mix."""
        if own_part >= 1:
            return self
        values = own_part * self.values + (1 - own_part) * other
        low, high = self.intervals.T
        return Shares(values, self.sizes, np.column_stack([np.minimum(low, values), np.maximum(high, values)]))

    def is_ahead(self, one: int, other: int) -> bool:
        """Whether the interval for `one`'s part of what these two have between them is above a half."""
        both = self.values[one] + self.values[other]
        size = both * min(self.sizes[one], self.sizes[other])
        return bool(both and wilson(self.values[one] / both, size)[0] > 0.5)


def normalised(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=-1, keepdims=True)


def wilson(share: np.ndarray | float, size: np.ndarray | float) -> np.ndarray:
    """The low and high ends, on a last axis."""
    centre = (share * size + Z**2 / 2) / (size + Z**2)
    radius = Z * np.sqrt(size * np.clip(share * (1 - share), 0, None) + Z**2 / 4) / (size + Z**2)
    return np.stack([np.minimum(centre - radius, share), np.maximum(centre + radius, share)], axis=-1).clip(0, 1)


def clustered_shares(support: Iterable[np.ndarray], total: np.ndarray, alike: np.ndarray) -> Shares:
    """Shares with sampling error.

    The arrays have an entry for each cluster: what it gives to each candidate in turn, what it gives to them all,
    and how many independent clusters like it there are. The variance is that of a ratio, linearised.
    """

    def summed(values: np.ndarray) -> float:
        return np.sum(alike * values)  # not `@`, which would wake BLAS's threads for every group

    everything = summed(total)
    # Kish's size is the cap: soft probabilities and unanimous samples both vary less than voters do.
    most = everything**2 / summed(total**2)
    values, sizes = [], []
    for given in support:
        share = np.clip(summed(given) / everything, 0, 1)
        variance = summed((given - share * total) ** 2) / everything**2
        values.append(share)
        sizes.append(min(most, share * (1 - share) / variance) if variance > 1e-18 else most)
    return Shares.of(np.array(values), np.array(sizes))
