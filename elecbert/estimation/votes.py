"""How much each post weighs, and whom it supports."""

from functools import cached_property

import numpy as np

from elecbert.data.classes import NEGATIVE, POSITIVE
from elecbert.estimation.intervals import Shares, clustered_shares, normalised
from elecbert.estimation.observations import Observations, numbered
from elecbert.estimation.transfer import Transfer


class Votes:
    """The observations in `rows` under a method. `whole` is given for a group: the votes that it is a part of.

    An author's vote is spread evenly over their posts, and what a post against a candidate gives to another goes by
    mentions. Neither depends on a class, so support is linear in the classes and a labelled sample can correct it.
    """

    def __init__(self, observations: Observations, method: str, rows: np.ndarray, whole: "Votes | None" = None) -> None:
        self.observations, self.method, self.rows, self._whole = observations, method, rows, whole
        self.candidate = observations.candidate[rows]
        self.cluster = numbered(observations.author[rows]) if whole else observations.author[rows]
        self.contestants = len(observations.names)

    @cached_property
    def posts(self) -> int:
        return int(self.observations.alike[self.rows].sum())

    @cached_property
    def weight(self) -> np.ndarray:
        stated = self.observations.weight[self.rows]
        return stated / np.bincount(self.cluster)[self.cluster] if self.method == "authors" else stated

    def _by_candidate(self, values: np.ndarray | float) -> np.ndarray:
        weight = normalised(self.weight * self.observations.alike[self.rows])
        return np.bincount(self.candidate, weight * values, self.contestants)

    @cached_property
    def transfer(self) -> Transfer:
        if self._whole:
            return self._whole.transfer
        if self.contestants == 2 or self.method != "authors":
            return Transfer.fixed(self.contestants)
        return Transfer.by_mentions(self._by_candidate(1.0))

    def transfer_error(self, attacks: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """A group's own posts do little to set the transfer."""
        return self.transfer.influence(attacks, shares) * (self._whole is None)

    def rule_in_words(self) -> str:
        if self.method == "volume":
            return "Every post counts for each candidate it mentions, whether it praises or attacks them."
        weighing = "Each author has one vote, spread over their posts"
        if self.method == "paper":
            weighing = "Each post is one vote"
        against = self.transfer.in_words(self.observations.names)
        return f"{weighing}: a post in favour of a candidate counts for them, and {against}."

    @cached_property
    def _sides(self) -> tuple[np.ndarray, np.ndarray]:
        if self.method == "volume":
            return np.zeros(len(self.rows), bool), np.ones(len(self.rows), bool)
        if self.method == "paper":
            side = self.observations.side[self.rows]
            return side == NEGATIVE, side == POSITIVE
        return self.observations.p_against[self.rows], self.observations.p_for[self.rows]

    def backing(self, whom: int, candidate: np.ndarray, against: np.ndarray, in_favour: np.ndarray) -> np.ndarray:
        """What each of any posts gives to `whom`."""
        return np.where(candidate == whom, in_favour, against * self.transfer.matrix[candidate, whom])

    def support(self, whom: int) -> np.ndarray:
        return self.backing(whom, self.candidate, *self._sides)

    def sided(self) -> np.ndarray:
        """What each post gives to all the candidates together."""
        against, in_favour = self._sides
        return in_favour.astype(float) + against * self.transfer.matrix.sum(axis=1)[self.candidate]

    def shares(self) -> Shares:
        def of_clusters(values: np.ndarray) -> np.ndarray:
            return np.bincount(self.cluster, self.weight * values)

        if not (total := of_clusters(self.sided())).any():
            return Shares.unknown(self.contestants)
        alike = np.ones(len(total))
        if self.observations.based_on == "counts":
            alike[self.cluster] = self.observations.alike[self.rows]
        attacks, praise = map(self._by_candidate, self._sides)
        # It adds up to nothing, so it changes the variance and not the share.
        error = self.transfer_error(attacks, normalised(praise + attacks @ self.transfer.matrix))
        support = (of_clusters(self.support(whom) + error[self.candidate, whom]) for whom in range(self.contestants))
        return clustered_shares(support, total, alike)
