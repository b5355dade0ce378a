"""Shares of support with their sampling error: a ratio estimator, with a cluster-robust variance."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from elecbert.estimation.stats.intervals import Shares, normalised
from elecbert.estimation.stats.mentions import Mentions, checked_numbers, cluster_codes
from elecbert.estimation.stats.transfer import Transfer


def estimate_shares(
    candidate: ArrayLike,
    p_against: ArrayLike,
    p_for: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    transfer: Transfer | None = None,
) -> Shares:
    """Each candidate's share of the support, as a fraction, with a 95 % interval.

    Each array has an entry for each (post, candidate). Candidates are numbered from 0, and the probabilities may be
    0 and 1 for hard labels. Entries in one of `clusters`, such as an author's, are not taken to be independent. With
    `counts`, an entry stands for that many independent posts. `transfer` says what a post against one candidate gives
    to another; by default that goes by their mentions. If no post takes a side, the effective size is 0.

    Of 100 posts, 50 praise candidate 0, 10 attack candidate 1, and 40 praise candidate 1:

    >>> shares = estimate_shares([0, 1, 1], p_against=[0, 1, 0], p_for=[1, 0, 1], counts=[50, 10, 40])
    >>> shares.values, shares.intervals[0].round(3)
    (array([0.6, 0.4]), array([0.502, 0.691]))

    One author, one vote:

    >>> authors = ["ann", "ann", "ann", "bob"]
    >>> estimate_shares([0, 0, 0, 1], [0] * 4, [1] * 4, weights=author_weights(authors), clusters=authors).values
    array([0.5, 0.5])
    """
    mentions = Mentions.of(candidate, p_against, p_for, weights, clusters, counts, transfer)

    def by_cluster(values: np.ndarray) -> np.ndarray:
        return np.bincount(mentions.cluster, mentions.weight * values)

    total = by_cluster(mentions.total_support())
    cluster_counts = np.ones(len(total))
    if counts is not None:
        cluster_counts[mentions.cluster] = mentions.counts
    if not (total * cluster_counts).any():
        return Shares.unknown(mentions.n_candidates)
    error = _transfer_error(mentions)
    support = (
        by_cluster(mentions.support(whom) + error[mentions.candidate, whom]) for whom in range(mentions.n_candidates)
    )
    return _ratios(support, total, cluster_counts)


def author_weights(authors: ArrayLike, weights: ArrayLike | None = None) -> np.ndarray:
    """One vote for each author, spread evenly over their posts and multiplied by any `weights`.

    >>> author_weights(["ann", "bob", "ann"])
    array([0.5, 1. , 0.5])
    """
    codes = cluster_codes(authors)
    return checked_numbers("weights", weights, len(codes)) / np.bincount(codes)[codes]


def _transfer_error(mentions: Mentions) -> np.ndarray:
    """It adds up to nothing, so it changes the variance and not the share."""
    weight = normalised(mentions.weight * mentions.counts)
    attacks, praise = (
        np.bincount(mentions.candidate, weight * side, mentions.n_candidates)
        for side in (mentions.against, mentions.in_favour)
    )
    return mentions.transfer.influence(attacks, normalised(praise + attacks @ mentions.transfer.matrix))


def _ratios(support: Iterable[np.ndarray], total: np.ndarray, counts: np.ndarray) -> Shares:
    """The variance is that of a ratio, linearised.

    The arrays have an entry for each cluster: what it gives to each candidate in turn, what it gives to them all,
    and how many independent clusters like it there are.
    """

    def summed(values: np.ndarray) -> float:
        return np.sum(counts * values)  # not `@`, which would wake BLAS's threads for every group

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
