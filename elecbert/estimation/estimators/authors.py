"""The default: an account that posts a hundred times still has one vote."""

from __future__ import annotations

from typing import TYPE_CHECKING

from elecbert.estimation.estimators.base import ShareEstimator

if TYPE_CHECKING:
    import numpy as np


class OneAuthorOneVote(ShareEstimator):
    name = "authors"
    title = "one author, one vote"
    one_vote_per_author = True
    shrinks_thin_groups = True
    transfers_by_mentions = True

    def weights(self, authors: np.ndarray, user_weights: np.ndarray) -> np.ndarray:
        from elecbert.estimation.stats.shares import author_weights

        return author_weights(authors, user_weights)

    def describe(self, transfer: str) -> str:
        return (
            "Each author has one vote, spread over their posts: "
            f"a post in favour of a candidate counts for them, and {transfer}."
        )
