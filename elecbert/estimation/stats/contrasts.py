"""Differences between shares that are not independent, because they have authors or sampled texts in common.

Each share keeps its own Wilson interval, and those are combined by the method of variance estimates recovery (MOVER;
Newcombe, 1998; Zou and Donner, 2008). The correlations come from linearised influence values.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist
from typing import Self

import numpy as np

from elecbert.estimation.stats.intervals import Shares, Z


@dataclass(frozen=True)
class ClusterSums:
    keys: np.ndarray  # distinct, and in order
    sums: np.ndarray  # a row for each candidate, and a column for each key

    @classmethod
    def of(cls, keys: np.ndarray, values: np.ndarray) -> Self:
        distinct, cluster = np.unique(keys, return_inverse=True)
        return cls(distinct, np.array([np.bincount(cluster, row, len(distinct)) for row in values]))

    def products(self, other: ClusterSums) -> np.ndarray:
        _, ours, theirs = np.intersect1d(self.keys, other.keys, assume_unique=True, return_indices=True)
        return np.sum(self.sums[:, ours] * other.sums[:, theirs], axis=1)


@dataclass(frozen=True)
class Influence:
    """What each post adds to the error of each share, clustered two ways (Cameron, Gelbach and Miller, 2011)."""

    by_author: ClusterSums
    by_text: ClusterSums
    by_both: ClusterSums

    @classmethod
    def of(cls, author: np.ndarray, text: np.ndarray, total: np.ndarray, from_drawing: np.ndarray) -> Self:
        """`from_drawing` is the part of `total` that the copies of a text have in common, by being sampled together."""
        drawn = from_drawing.any(axis=0)
        return cls(
            ClusterSums.of(author, total),
            ClusterSums.of(text[drawn], from_drawing[:, drawn]),
            ClusterSums.of(text[drawn] + author[drawn].astype(np.uint64), from_drawing[:, drawn]),
        )

    def covariance(self, other: Influence) -> np.ndarray:
        """For each candidate."""
        shared_texts = self.by_text.products(other.by_text) - self.by_both.products(other.by_both)
        return self.by_author.products(other.by_author) + shared_texts


@dataclass(frozen=True)
class Contrast:
    """For each candidate, a sum of shares with coefficients that add up to 0, and its low and high ends."""

    values: np.ndarray
    sampling_intervals: np.ndarray
    # For a classifier's error: a margin either way, and how much larger than it seems a difference may be.
    margins: np.ndarray | float = 0.0
    stretch: float = 0.0

    @classmethod
    def of(cls, coefficients: Sequence[float], shares: Sequence[Shares], influences: Sequence[Influence]) -> Self:
        """Among three or more candidates the intervals hold all at once, by Bonferroni's correction."""
        factors = np.array(coefficients)[:, None, None]
        values = np.array(coefficients) @ np.array([one.values for one in shares])
        distances = np.abs([one.sampling_intervals - one.values[:, None] for one in shares])
        reach = factors * np.where(factors > 0, distances, distances[..., ::-1])
        variances = np.einsum("ice,ijc,jce->ce", reach, _correlations(shares, influences), reach)
        tests = len(values) if len(values) > 2 else 1
        widening = NormalDist().inv_cdf(1 - 0.025 / tests) / Z
        return cls(values, (values[:, None] + widening * np.sqrt(variances.clip(0)) * [-1, 1]).clip(-1, 1))

    @property
    def intervals(self) -> np.ndarray:
        """The stretch moves an end only away from zero, so it never decides whether there is a difference."""
        ends, values = self.sampling_intervals, self.values[:, None]
        further = self.stretch * (ends * [-1, 1]).clip(0)
        reach = np.sqrt((ends - values) ** 2 + np.reshape(self.margins, (-1, 1)) ** 2 + further**2)
        return (values + reach * [-1, 1]).clip(-1, 1)


def _correlations(shares: Sequence[Shares], influences: Sequence[Influence]) -> np.ndarray:
    """Shrunk by a few independent voters, since few authors who all stay as they were do not show that all would."""
    spreads = [np.sqrt(one.covariance(one).clip(0)) for one in influences]
    size = min(one.size for one in shares)
    found = np.eye(len(shares))[..., None].repeat(len(shares[0].values), axis=2)
    for one, other in combinations(range(len(shares)), 2):
        correlation = influences[one].covariance(influences[other]) / (spreads[one] * spreads[other]).clip(1e-18)
        found[one, other] = found[other, one] = correlation.clip(-1, 1) * size / (size + Z**2)
    return found
