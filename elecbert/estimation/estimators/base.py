"""The interface of an estimator."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


class ShareEstimator:
    """How posts become votes. Intervals, groups, PPI and the forecast are the same for every estimator.

    A subclass gives `name` and `title`, and overrides what differs from one vote a post, by its probabilities.
    The arrays have an entry for each (post, candidate) that counts.
    """

    name: str  # the value of `method`
    title: str  # in tables and sentences
    # If not, unclassified posts count, the share is of mentions, and gold labels have nothing to correct.
    uses_classes = True
    one_vote_per_author = False
    # Unless `until` is given.
    ends_on_election_day = True
    # From the prior that the election file names.
    forecasts_by_default = True
    shrinks_thin_groups = False
    # Among three or more candidates, whether a post against one of the two most mentioned counts for the other.
    transfers_by_mentions = False

    def weights(self, authors: np.ndarray, user_weights: np.ndarray) -> np.ndarray:
        """Each post's weight. It is not shown the classes, because PPI needs support to be linear in them."""
        return user_weights

    def sides(self, polarity: np.ndarray, p_against: np.ndarray, p_for: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far each post is against its candidate, and for them. `polarity` is 0, 1 or 2, or -1 with no class."""
        return p_against, p_for

    def describe(self, transfer: str) -> str:
        """The rule in a sentence. `transfer` is a clause on what a post against a candidate counts for."""
        return f"Counted by {self.title}: a post in favour of a candidate counts for them, and {transfer}."
