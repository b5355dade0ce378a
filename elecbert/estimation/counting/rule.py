"""Which posts count."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.author_lists import AuthorsLike
from elecbert.data.parsing.dates import single_time
from elecbert.data.row_counts import RowCounts
from elecbert.election.definition import NO_ELECTION_DAY, Election
from elecbert.estimation.counting.excluded_authors import are_among, author_hashes
from elecbert.estimation.estimators import DEFAULT_METHOD, get_estimator
from elecbert.estimation.estimators.base import ShareEstimator
from elecbert.estimation.inputs.columns import NO_DAY, day_number
from elecbert.estimation.inputs.observations import Observations, are_repeats

# The reader's name for such rows.
_UNREAD_DATE = "date not understood"
_MOST_UNREAD_DATES = 0.05
EXCLUDED = "by excluded accounts"

type DayLike = str | datetime.date | None


@dataclass(frozen=True)
class CountingRule:
    method: str = DEFAULT_METHOD
    since: datetime.date | None = None
    until: datetime.date | None = None
    drop_retweets: bool = False
    drop_copies: bool = False
    excluded_authors: frozenset[int] = field(default=frozenset(), repr=False)  # hashes

    @classmethod
    def of(
        cls,
        election: Election | None,
        method: str = DEFAULT_METHOD,
        since: DayLike = None,
        until: DayLike = None,
        drop_retweets: bool = False,
        drop_copies: bool = False,
        exclude_authors: AuthorsLike = None,
    ) -> Self:
        """The window ends on election day unless it is given, or the estimator's has no end."""
        estimator = get_estimator(method)
        first = _day(since, Option("since"))
        day = election.date if election and election.date != NO_ELECTION_DAY else None
        last = _day(until, Option("until")) or (day if estimator.ends_on_election_day else None)
        if first and last and first > last:
            raise ElecbertError(
                Message("{} is after {}, the last day that counts.", Option("since", str(first)), last),
                Message("Give a later {}.", Option("until")),
            )
        return cls(method, first, last, drop_retweets, drop_copies, author_hashes(exclude_authors))

    @property
    def estimator(self) -> ShareEstimator:
        return get_estimator(self.method)

    def rows(
        self, observations: Observations, row_counts: RowCounts | None = None, *, classified_only: bool = True
    ) -> np.ndarray:
        """The observations that count. `row_counts` is told of the others.

        Gold labels can stand for unclassified posts too, but not for those with no text to label.
        """
        kept = np.ones(len(observations), bool)
        if row_counts and (self.since or self.until):
            row_counts.flawed.pop(_UNREAD_DATE, None)  # they are not kept after all
        for reason, excluded in self._exclusions(observations, kept, classified_only):
            if row_counts:
                row_counts.add_left_out(reason, observations.names, observations.count(kept & excluded).tolist())
            kept &= ~excluded
        return np.flatnonzero(kept)

    def check_dates(self, observations: Observations) -> None:
        """Leaving out more than a few posts for their dates could move the share."""
        unread = observations.has_unread_date
        if not (self.since or self.until) or unread.sum() <= _MOST_UNREAD_DATES * len(unread):
            return
        if len(np.unique(observations.post_id[unread])) > 1 or unread.all():
            window = f"after {self.until}" if self.until else f"before {self.since}"
            raise ElecbertError(
                f"{unread.mean():.0%} of the posts about the candidates have a date that cannot be read, such as "
                f"{listing(observations.unread_dates)}, so it is not known which were posted {window}.",
                Message("Choose another column with {}.", Option("created_at_column")),
                Message("To count posts of any date, give {}.", Option("created_at_column", "")),
            )

    def _are_excluded(self, observations: Observations) -> np.ndarray:
        if len(observations) and not observations.has_author.any():
            raise ElecbertError(
                Message("The posts have no authors, so {} cannot be applied.", Option("exclude_authors")),
                Message("If a column has them, name it with {}.", Option("author_column")),
            )
        return are_among(observations.author_hashes, self.excluded_authors)[observations.author]

    def _exclusions(
        self, observations: Observations, kept: np.ndarray, classified_only: bool
    ) -> Iterator[tuple[str, np.ndarray]]:
        if self.since or self.until:
            yield _UNREAD_DATE, observations.has_unread_date
        if self.until:
            yield f"posted after {self.until}", observations.day > day_number(self.until)
        if self.since:
            yield "no date", observations.day == NO_DAY
            yield f"posted before {self.since}", observations.day < day_number(self.since)
        if self.excluded_authors:
            yield EXCLUDED, self._are_excluded(observations)
        if self.estimator.uses_classes and observations.based_on:
            yield (
                f"no {observations.based_on}",
                observations.is_unclassified & (classified_only | ~observations.has_text),
            )
        yield "weight 0", observations.weight == 0
        if self.drop_retweets:
            yield "retweets", observations.is_retweet
        if self.drop_copies:
            copies, worded = np.zeros(len(kept), bool), kept & observations.has_text
            copies[worded] = are_repeats(observations.text_keys(worded))
            yield "copies", copies


def _day(value: DayLike, option: Option) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(single_time(str(value))[:10]) if value else None
    except ValueError as problem:
        raise ElecbertError(Message("{}: {}.", option, problem)) from None
