"""Shares with 95 % intervals. Here a share is a fraction; it becomes a percentage only in a summary.

Whatever its source, uncertainty is kept as an effective size: how many independent voters would leave as much.
Wilson's interval at that size stays within 0 and 1, and is wide for a few unanimous posts.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

Z = 1.959964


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

    @property
    def size(self) -> float:
        return float(self.sizes.min())

    @property
    def top_two(self) -> np.ndarray:
        return np.argsort(-self.values, kind="stable")[:2]

    def is_ahead(self, one: int, other: int) -> bool:
        """Whether the interval for `one`'s part of what these two have between them is above a half."""
        both = self.values[one] + self.values[other]
        size = both * min(self.sizes[one], self.sizes[other])
        return bool(both and wilson(self.values[one] / both, size)[0] > 0.5)


def normalised(figures: np.ndarray) -> np.ndarray:
    return figures / figures.sum(axis=-1, keepdims=True)


def wilson(share: np.ndarray | float, size: np.ndarray | float) -> np.ndarray:
    """The low and high ends, on a last axis."""
    centre = (share * size + Z**2 / 2) / (size + Z**2)
    radius = Z * np.sqrt(size * np.clip(share * (1 - share), 0, None) + Z**2 / 4) / (size + Z**2)
    return np.stack([np.minimum(centre - radius, share), np.maximum(centre + radius, share)], axis=-1).clip(0, 1)


def clustered_shares(
    support: Iterable[np.ndarray], total: np.ndarray, group: np.ndarray, alike: np.ndarray, groups: int
) -> list[Shares]:
    """Each group's shares, with sampling error. A group in which nobody takes a side has size 0.

    The arrays have an entry for each cluster: what it gives to each candidate in turn, what it gives to them all,
    its group, and how many independent clusters like it there are. The variance is that of a ratio, linearised.
    """

    def sums(values: np.ndarray) -> np.ndarray:
        return np.bincount(group, alike * values, groups) if groups > 1 else np.array([alike @ values])

    values, sizes = [], []
    totals = sums(total)
    with np.errstate(divide="ignore", invalid="ignore"):
        # Kish's size is the cap: soft probabilities and unanimous samples both vary less than voters do.
        most = np.nan_to_num(totals**2 / sums(total**2))
        for given in support:
            share = np.nan_to_num(sums(given) / totals)
            variance = sums((given - share[group] * total) ** 2) / totals**2
            values.append(share)
            sizes.append(np.where(variance > 1e-18, np.minimum(most, share * (1 - share) / variance), most))
    return [Shares.of(*one) for one in zip(np.transpose(values), np.transpose(sizes), strict=True)]
