"""A baseline that needs no classifier: every mention is a vote."""

from __future__ import annotations

from typing import TYPE_CHECKING

from elecbert.estimation.estimators.base import ShareEstimator

if TYPE_CHECKING:
    import numpy as np


class MentionVolume(ShareEstimator):
    name = "volume"
    title = "mention volume"
    uses_classes = False
    forecasts_by_default = False

    def sides(self, polarity: np.ndarray, p_against: np.ndarray, p_for: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        import numpy as np

        return np.zeros(len(polarity), bool), np.ones(len(polarity), bool)

    def describe(self, transfer: str) -> str:
        return "Every post counts for each candidate it mentions, whether it praises or attacks them."
