"""Which judgements count, how much, and for whom."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from elecbert.classes import NEGATIVE, POSITIVE
from elecbert.data.parsing.dates import single_time
from elecbert.data.row_counts import RowCounts
from elecbert.election.definition import Election
from elecbert.errors import ElecbertError, listing
from elecbert.estimation.columns import NO_DAY, day_number
from elecbert.estimation.intervals import Shares, clustered_shares
from elecbert.estimation.judgements import UNJUDGED, Judgements, are_repeats, numbered, with_candidate

METHODS = {"authors": "one author, one vote", "paper": "the paper's rule", "volume": "mention volume"}

DayLike = str | datetime.date | None


@dataclass(frozen=True)
class Rule:
    method: str = "authors"
    since: datetime.date | None = None
    until: datetime.date | None = None
    drop_retweets: bool = False
    drop_copies: bool = False

    @classmethod
    def of(
        cls,
        election: Election | None,
        method: str = "authors",
        since: DayLike = None,
        until: DayLike = None,
        drop_retweets: bool = False,
        drop_copies: bool = False,
    ) -> Self:
        """The window ends on election day unless it is given; the paper's has no end."""
        if method not in METHODS:
            raise ElecbertError(f"Unknown method {method!r}: the methods are {listing(METHODS)}.")
        first = _day(since, "--since")
        last = _day(until, "--until") or (election.date if election and method != "paper" else None)
        if first and last and first > last:
            raise ElecbertError(f"--since {first} is after {last}, the last day that counts. Give --until too.")
        return cls(method, first, last, drop_retweets, drop_copies)

    def rows(self, judgements: Judgements, row_counts: RowCounts | None = None) -> np.ndarray:
        """The judgements that count. `row_counts` is told of the others."""
        kept = np.ones(len(judgements), bool)
        for reason, excluded in self._exclusions(judgements, kept):
            if row_counts:
                row_counts.add_left_out(reason, judgements.names, judgements.count(kept & excluded).tolist())
            kept &= ~excluded
        return np.flatnonzero(kept)

    def _exclusions(self, judgements: Judgements, kept: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        if self.until:
            yield f"posted after {self.until}", judgements.day > day_number(self.until)
        if self.since:
            yield "no date", judgements.day == NO_DAY
            yield f"posted before {self.since}", judgements.day < day_number(self.since)
        if self.method != "volume" and judgements.based_on:
            yield f"no {judgements.based_on}", judgements.side == UNJUDGED
        yield "weight 0", judgements.weight == 0
        if self.drop_retweets:
            yield "retweets", judgements.is_retweet
        if self.drop_copies:
            copies, worded = np.zeros(len(kept), bool), kept & judgements.has_text
            copies[worded] = are_repeats(with_candidate(judgements.wording[worded], judgements.candidate[worded]))
            yield "copies", copies


def _day(value: DayLike, flag: str) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(single_time(str(value))[:10]) if value else None
    except ValueError as problem:
        raise ElecbertError(f"{flag}: {problem}.") from None


def backing(
    candidate: np.ndarray, against: np.ndarray, in_favour: np.ndarray, whom: int, contestants: int
) -> np.ndarray:
    """What judgements give to `whom`. With two, one against a candidate is for the other; with more, for nobody."""
    return np.where(candidate == whom, in_favour, against if contestants == 2 else 0)


class Votes:
    """The judgements in `rows` under a method, as a whole or in groups numbered from 0.

    One author, one vote is linear here: within a group, an author's vote is spread evenly over their judgements.
    No weight depends on a class, so a sample of labelled posts can correct the total.
    """

    def __init__(self, judgements: Judgements, method: str, rows: np.ndarray, group: np.ndarray | None = None) -> None:
        self.judgements, self.method, self.rows, self._group = judgements, method, rows, group
        self.candidate = judgements.candidate[rows]
        author = judgements.author[rows]
        self.cluster = author if group is None else numbered(group.astype(np.int64) * len(judgements) + author)

    @cached_property
    def weight(self) -> np.ndarray:
        stated = self.judgements.weight[self.rows]
        return stated / np.bincount(self.cluster)[self.cluster] if self.method == "authors" else stated

    @cached_property
    def _sides(self) -> tuple[np.ndarray, np.ndarray]:
        if self.method == "volume":
            return np.zeros(len(self.rows), bool), np.ones(len(self.rows), bool)
        if self.method == "paper":
            side = self.judgements.side[self.rows]
            return side == NEGATIVE, side == POSITIVE
        return self.judgements.p_against[self.rows], self.judgements.p_for[self.rows]

    def support(self, whom: int) -> np.ndarray:
        return backing(self.candidate, *self._sides, whom, len(self.judgements.names))

    def sided(self) -> np.ndarray:
        """What each judgement gives to all the candidates together."""
        against, in_favour = self._sides
        return in_favour.astype(float) + (against if len(self.judgements.names) == 2 else 0)

    def shares(self, groups: int = 1) -> list[Shares]:
        def of_clusters(values: np.ndarray) -> np.ndarray:
            return np.bincount(self.cluster, self.weight * values)

        total = of_clusters(self.sided())
        group, alike = np.zeros(len(total), np.int32), np.ones(len(total))
        if self._group is not None:
            group[self.cluster] = self._group
        if self.judgements.based_on == "counts":
            alike[self.cluster] = self.judgements.alike[self.rows]
        support = (of_clusters(self.support(whom)) for whom in range(len(self.judgements.names)))
        return clustered_shares(support, total, group, alike, groups)
