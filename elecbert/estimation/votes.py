"""How much each post weighs, and whom it supports."""

from functools import cached_property

import numpy as np

from elecbert.classes import NEGATIVE, POSITIVE
from elecbert.estimation.intervals import ENOUGH, Shares, clustered_shares, normalised
from elecbert.estimation.judgements import Judgements, numbered


def rule_in_words(method: str, contestants: int) -> str:
    if method == "volume":
        return "Every post counts for each candidate it mentions, whether it praises or attacks them."
    if contestants == 2:
        against = "counts for the other"
    elif method == "paper":
        against = "counts for nobody"
    else:
        against = "is shared among the others in proportion to how much each is mentioned"
    weighing = "Each author has one vote, spread over their posts" if method == "authors" else "Each post is one vote"
    return f"{weighing}: a post in favour of a candidate counts for them, and a post against one {against}."


class Votes:
    """The judgements in `rows` under a method. `whole` is given for a group: the votes that it is a part of.

    An author's vote is spread evenly over their posts, and a post against a candidate goes to the others by their
    mentions. Neither depends on a class, so support is linear in the classes and a labelled sample can correct it.
    """

    def __init__(self, judgements: Judgements, method: str, rows: np.ndarray, whole: "Votes | None" = None) -> None:
        self.judgements, self.method, self.rows, self._whole = judgements, method, rows, whole
        self.candidate = judgements.candidate[rows]
        self.cluster = numbered(judgements.author[rows]) if whole else judgements.author[rows]
        self.contestants = len(judgements.names)

    @cached_property
    def posts(self) -> int:
        return int(self.judgements.alike[self.rows].sum())

    @cached_property
    def weight(self) -> np.ndarray:
        stated = self.judgements.weight[self.rows]
        return stated / np.bincount(self.cluster)[self.cluster] if self.method == "authors" else stated

    @cached_property
    def _mention_shares(self) -> np.ndarray:
        own = self._by_candidate(1.0)
        if not self._whole:
            return own
        # In a small group, a candidate may lack mentions by chance.
        return (self.posts * own + ENOUGH * self._whole._mention_shares) / (self.posts + ENOUGH)

    def _by_candidate(self, values: np.ndarray | float) -> np.ndarray:
        weight = normalised(self.weight * self.judgements.alike[self.rows])
        return np.bincount(self.candidate, weight * values, self.contestants)

    @cached_property
    def _transfers(self) -> np.ndarray:
        """The part of a post against the row's candidate that goes to the column's."""
        others = 1 - np.eye(self.contestants)
        if self.method != "authors" or self.contestants == 2:
            return others * (self.contestants == 2)
        mentions = others * self._mention_shares
        return normalised(np.where(mentions.any(axis=1, keepdims=True), mentions, others))

    def transfer_error(self, attacks: np.ndarray) -> np.ndarray:
        """What a mention of the row's candidate adds to the column's support, by changing the transfers.

        This is their part of the linearised variance. `attacks` is the part of all the weight that is against each.
        """
        if self.method != "authors" or self.contestants == 2:
            return np.zeros((self.contestants, self.contestants))
        others = 1 - np.eye(self.contestants)
        rest = others @ self._mention_shares
        passed_on = others * np.divide(attacks, rest, out=np.zeros(len(rest)), where=rest > 0)
        return np.diag(passed_on.sum(axis=1)) - passed_on @ self._transfers

    @cached_property
    def _sides(self) -> tuple[np.ndarray, np.ndarray]:
        if self.method == "volume":
            return np.zeros(len(self.rows), bool), np.ones(len(self.rows), bool)
        if self.method == "paper":
            side = self.judgements.side[self.rows]
            return side == NEGATIVE, side == POSITIVE
        return self.judgements.p_against[self.rows], self.judgements.p_for[self.rows]

    def backing(self, whom: int, candidate: np.ndarray, against: np.ndarray, in_favour: np.ndarray) -> np.ndarray:
        """What each of any posts gives to `whom`."""
        return np.where(candidate == whom, in_favour, against * self._transfers[candidate, whom])

    def support(self, whom: int) -> np.ndarray:
        return self.backing(whom, self.candidate, *self._sides)

    def sided(self) -> np.ndarray:
        """What each post gives to all the candidates together."""
        against, in_favour = self._sides
        return in_favour.astype(float) + against * self._transfers.any()

    def shares(self) -> Shares:
        def of_clusters(values: np.ndarray) -> np.ndarray:
            return np.bincount(self.cluster, self.weight * values)

        total = of_clusters(self.sided())
        alike = np.ones(len(total))
        if self.judgements.based_on == "counts":
            alike[self.cluster] = self.judgements.alike[self.rows]
        error = self.transfer_error(self._by_candidate(self._sides[0]))
        error -= self._by_candidate(1.0) @ error  # centred, so that it adds to the variance and not to the share
        support = (of_clusters(self.support(whom) + error[self.candidate, whom]) for whom in range(self.contestants))
        return clustered_shares(support, total, alike)
