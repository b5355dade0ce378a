"""What `voteshare` returns."""

from dataclasses import dataclass

from elecbert.estimation.results.printing import describe
from elecbert.estimation.results.summary import ShareSummary


@dataclass(kw_only=True)
class VoteShare(ShareSummary):
    """Its own shares are support among the people who posted. The vote is forecast only in `forecast`."""

    def __str__(self) -> str:
        return describe(self)
