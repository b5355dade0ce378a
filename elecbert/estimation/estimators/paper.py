"""The rule of the ElecBERT paper: every post is one vote, by its class, whenever it was written."""

from __future__ import annotations

from typing import TYPE_CHECKING

from elecbert.data.classes import NEGATIVE, POSITIVE
from elecbert.estimation.estimators.base import ShareEstimator

if TYPE_CHECKING:
    import numpy as np


class PaperRule(ShareEstimator):
    name = "paper"
    title = "the paper's rule"
    ends_on_election_day = False
    forecasts_by_default = False

    def sides(self, polarity: np.ndarray, p_against: np.ndarray, p_for: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return polarity == NEGATIVE, polarity == POSITIVE

    def describe(self, transfer: str) -> str:
        return f"Each post is one vote: a post in favour of a candidate counts for them, and {transfer}."
