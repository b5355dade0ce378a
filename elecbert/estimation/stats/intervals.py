"""Shares with 95 % intervals. Here a share is a fraction; it becomes a percentage only in a summary.

Whatever its source, uncertainty is kept as an effective size: how many independent voters would leave as much.
Wilson's interval at that size stays within 0 and 1, and is wide for a few unanimous posts. A classifier's
error does not shrink with more posts, so it is kept apart, as an `Allowance`.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

Z = 1.959964
# An effective size under this gives no leader, and makes a group thin.
MIN_EFFECTIVE_SIZE = 30


@dataclass(frozen=True)
class Allowance:
    """How far the true share may be from a classifier's, however many posts it reads.

    That is `margin` either way at a share of a half, and less toward 0 and 1. Classifiers pull a lead toward a tie,
    so on the far side there is a second error, of `stretch` times the share's distance from the tie.

    >>> Allowance(margin=0.05, stretch=1).reach(np.array([0.6, 0.4])).round(3)
    array([[0.049, 0.107],
           [0.107, 0.049]])
    """

    margin: float = 0.0
    stretch: float = 0.0

    def reach(self, shares: np.ndarray) -> np.ndarray:
        """For each candidate, the distance down and the distance up."""
        # On the arcsine scale an error has the same size at any share, and near a half the scale is the share's own.
        angles = np.arcsin(np.sqrt(shares.clip(0, 1)))
        further = self.stretch * (angles - np.sort(angles)[-2:].mean())
        ends = angles[:, None] + [-1, 1] * np.hypot(self.margin, np.column_stack([-further, further]).clip(0))
        return np.abs(np.sin(ends.clip(0, np.pi / 2)) ** 2 - shares[:, None])

    def widened(self, shares: np.ndarray, intervals: np.ndarray) -> np.ndarray:
        """Sampling error is independent of the classifier's, so they add in quadrature."""
        if not self.margin:
            return intervals
        return (shares[:, None] + [-1, 1] * np.hypot(intervals - shares[:, None], self.reach(shares))).clip(0, 1)


@dataclass(frozen=True)
class Shares:
    """Each array has a row for each candidate: their share, its effective sample size, and its low and high ends."""

    values: np.ndarray
    sizes: np.ndarray
    sampling_intervals: np.ndarray
    allowance: Allowance = Allowance()

    @classmethod
    def of(cls, values: np.ndarray, sizes: np.ndarray | float) -> Self:
        sizes = np.broadcast_to(sizes, values.shape)
        return cls(values, sizes, wilson_interval(values, sizes))

    @classmethod
    def unknown(cls, n_candidates: int) -> Self:
        return cls.of(np.full(n_candidates, 1 / n_candidates), 0.0)

    @property
    def intervals(self) -> np.ndarray:
        return self.allowance.widened(self.values, self.sampling_intervals)

    def allowing(self, allowance: Allowance) -> Self:
        return replace(self, allowance=allowance)

    @property
    def size(self) -> float:
        """That of the two leaders: a candidate with hardly any support says little about the rest."""
        return float(self.sizes[self.top_two].min())

    @property
    def is_thin(self) -> bool:
        return self.size < MIN_EFFECTIVE_SIZE - 1e-6

    @property
    def top_two(self) -> np.ndarray:
        return np.argsort(-self.values, kind="stable")[:2]

    def toward(self, other: np.ndarray, own_part: float) -> Shares:
        """Mixed with `other` values. The interval stays as wide as its own data leave it, and takes in the mix."""
        if own_part >= 1:
            return self
        values = own_part * self.values + (1 - own_part) * other
        low, high = self.sampling_intervals.T
        ends = np.column_stack([np.minimum(low, values), np.maximum(high, values)])
        return replace(self, values=values, sampling_intervals=ends)

    def is_ahead(self, one: int, other: int) -> bool:
        """Whether the interval for `one`'s part of what these two have between them is above a half."""
        if not (both := self.values[one] + self.values[other]):
            return False
        pair = Shares.of(self.values[[one, other]] / both, both * min(self.sizes[one], self.sizes[other]))
        return bool(pair.allowing(self.allowance).intervals[0, 0] > 0.5)


def normalised(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=-1, keepdims=True)


def wilson_interval(share: np.ndarray | float, size: np.ndarray | float) -> np.ndarray:
    """The low and high ends of the 95 % interval, on a last axis.

    >>> wilson_interval(0.6, 100).round(3)
    array([0.502, 0.691])
    """
    centre = (share * size + Z**2 / 2) / (size + Z**2)
    radius = Z * np.sqrt(size * np.clip(share * (1 - share), 0, None) + Z**2 / 4) / (size + Z**2)
    return np.stack([np.minimum(centre - radius, share), np.maximum(centre + radius, share)], axis=-1).clip(0, 1)
