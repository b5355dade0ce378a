"""How much each post weighs, and whom it supports."""

from functools import cached_property

import numpy as np

from elecbert.data.classes import NEGATIVE, POSITIVE
from elecbert.estimation.observations import Observations, numbered
from elecbert.estimation.stats.intervals import Shares
from elecbert.estimation.stats.mentions import default_transfer
from elecbert.estimation.stats.ppi import PPI, LabelledSample, ppi_shares
from elecbert.estimation.stats.shares import author_weights, estimate_shares
from elecbert.estimation.stats.transfer import Transfer


class Votes:
    """The observations in `rows` under a method. `whole` is given for a group: the votes that it is a part of.

    An author's vote is spread evenly over their posts, and what a post against a candidate gives to another goes by
    mentions. Neither depends on a class, so support is linear in the classes and a labelled sample can correct it.
    """

    def __init__(self, observations: Observations, method: str, rows: np.ndarray, whole: "Votes | None" = None) -> None:
        self.observations, self.method, self.rows, self._whole = observations, method, rows, whole
        self.candidate = observations.candidate[rows]
        self.cluster = numbered(observations.author[rows]) if whole else observations.author[rows]
        self.n_candidates = len(observations.names)

    @cached_property
    def posts(self) -> int:
        return int(self.observations.alike[self.rows].sum())

    @cached_property
    def weight(self) -> np.ndarray:
        stated = self.observations.weight[self.rows]
        return author_weights(self.cluster, stated) if self.method == "authors" else stated

    @cached_property
    def transfer(self) -> Transfer:
        if self._whole:
            return self._whole.transfer.held_fixed()
        if self.method != "authors":
            return Transfer.fixed(self.n_candidates)
        return default_transfer(self.candidate, self.weight * self.observations.alike[self.rows], self.n_candidates)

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

    def shares(self) -> Shares:
        counts = self.observations.alike[self.rows] if self.observations.based_on == "counts" else None
        return estimate_shares(
            self.candidate,
            *self._sides,
            weights=self.weight,
            clusters=self.cluster,
            counts=counts,
            transfer=self.transfer,
        )

    def ppi(self, sample: LabelledSample, use_predictions: bool = True) -> PPI:
        return ppi_shares(
            self.candidate,
            *self._sides,
            sample.at,
            sample.against,
            sample.in_favour,
            inclusion_probability=sample.probability,
            weights=self.weight,
            clusters=self.cluster,
            transfer=self.transfer,
            use_predictions=use_predictions,
        )
