"""How much each post weighs, and whom it supports."""

from functools import cached_property

import numpy as np

from elecbert.estimation.estimators import get_estimator
from elecbert.estimation.inputs.observations import Observations, numbered
from elecbert.estimation.stats.intervals import Shares
from elecbert.estimation.stats.mentions import default_transfer
from elecbert.estimation.stats.ppi import PPI, LabelledSample, ppi_shares
from elecbert.estimation.stats.shares import estimate_shares
from elecbert.estimation.stats.transfer import Transfer


class Votes:
    """The observations in `rows` under a method. `whole` is given for a group: the votes that it is a part of."""

    def __init__(self, observations: Observations, method: str, rows: np.ndarray, whole: "Votes | None" = None) -> None:
        self.observations, self.method, self.rows, self._whole = observations, method, rows, whole
        self.estimator = get_estimator(method)
        self.candidate = observations.candidate[rows]
        self.cluster = numbered(observations.author[rows]) if whole else observations.author[rows]
        self.n_candidates = len(observations.names)

    @cached_property
    def posts(self) -> int:
        return int(self.observations.frequency[self.rows].sum())

    @cached_property
    def weight(self) -> np.ndarray:
        return self.estimator.weights(self.cluster, self.observations.weight[self.rows])

    @cached_property
    def transfer(self) -> Transfer:
        if self._whole:
            return self._whole.transfer.held_fixed()
        if not self.estimator.transfers_by_mentions:
            return Transfer.fixed(self.n_candidates)
        return default_transfer(self.candidate, self.weight * self.observations.frequency[self.rows], self.n_candidates)

    def rule_in_words(self) -> str:
        return self.estimator.describe(self.transfer.in_words(self.observations.names))

    @cached_property
    def _sides(self) -> tuple[np.ndarray, np.ndarray]:
        observations, rows = self.observations, self.rows
        return self.estimator.sides(observations.side[rows], observations.p_against[rows], observations.p_for[rows])

    def shares(self) -> Shares:
        counts = self.observations.frequency[self.rows] if self.observations.based_on == "counts" else None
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
