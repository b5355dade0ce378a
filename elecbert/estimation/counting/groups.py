"""The posts split by period, region, topic or any column, and the shares of each group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.inputs.categories import NO_CATEGORY
from elecbert.estimation.inputs.columns import NO_DAY, day_of
from elecbert.estimation.inputs.groupings import PERIODS, TOPIC, factors
from elecbert.estimation.inputs.observations import NO_REGION, Observations
from elecbert.estimation.stats.intervals import MIN_EFFECTIVE_SIZE, Shares

_MOST_CROSSED = 2000


@dataclass(frozen=True)
class GroupShares:
    own: Shares
    votes: Votes
    gold_labels: int | None = None

    @property
    def posts(self) -> int:
        return self.votes.posts

    def shrunk(self, whole: Shares) -> Shares:
        """Made up to `MIN_EFFECTIVE_SIZE` with voters like the whole."""
        return self.own.toward(whole.values, self.own.size / MIN_EFFECTIVE_SIZE)


def shares_by(votes: Votes, by: str) -> dict[str, GroupShares]:
    return {name: GroupShares(one.shares(), one) for name, one in votes_by(votes, by)}


def votes_by(votes: Votes, by: str) -> Iterator[tuple[str, Votes]]:
    """An author has a vote in each group."""
    return ((group_name(values), votes.part(rows)) for values, rows in split(votes.observations, votes.rows, by))


def group_name(values: Sequence[str]) -> str:
    return " / ".join(values)


def split(observations: Observations, rows: np.ndarray, by: str) -> list[tuple[tuple[str, ...], np.ndarray]]:
    """Each group's values and rows, in order of time or of name. A post may be on several topics, or in no group."""
    groups: list[tuple[tuple[str, ...], np.ndarray]] = [((), rows)]
    for factor in factors(by):
        groups = [((*values, name), own) for values, some in groups for name, own in _split(observations, some, factor)]
    if len(groups) > _MOST_CROSSED and factors(by)[1:]:
        raise ElecbertError(
            Message("{} gives {:,} groups, and the limit is {:,}.", Option("by", by), len(groups), _MOST_CROSSED),
            Message("Cross columns with fewer values, or keep some of them with {}.", Option("where")),
        )
    return groups


def _split(observations: Observations, rows: np.ndarray, by: str) -> Iterator[tuple[str, np.ndarray]]:
    if by == TOPIC and observations.topics is not None:
        yield from ((name, own) for name, is_on in observations.topics.items() if len(own := rows[is_on[rows]]))
        return
    keys, has_key = group_keys(observations, rows, by)
    order = np.argsort(keys[has_key], kind="stable")
    distinct, starts = np.unique(keys[has_key][order], return_index=True)
    names = observations.categories[by].names if by in observations.categories else observations.regions
    for key, own in zip(distinct, np.split(rows[has_key][order], starts)[1:], strict=True):
        yield period_name(key, by) if by in PERIODS else names[key], own


def group_keys(observations: Observations, rows: np.ndarray, by: str) -> tuple[np.ndarray, np.ndarray]:
    """A number for the group of each row, or for the first of its topics, and whether it is in any."""
    if by == "region":
        return observations.region[rows], observations.region[rows] != NO_REGION
    if by in PERIODS:
        has_day = observations.day[rows] != NO_DAY
        return np.where(has_day, first_days(observations.day[rows], by), NO_DAY), has_day
    if by == TOPIC and observations.topics is not None:
        are_on = np.array([is_on[rows] for is_on in observations.topics.values()])
        code = np.where(are_on.any(axis=0), are_on.argmax(axis=0), NO_CATEGORY)
    else:
        code = observations.categories[by].code[rows]
    return code, code != NO_CATEGORY


def first_days(days: np.ndarray, by: str) -> np.ndarray:
    """Of the day, the week or the month that each day is in."""
    if by == "month":
        return days.astype("datetime64[D]").astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
    return days - (days + 3) % 7 * (by == "week")  # day 0 was a Thursday


def period_name(first_day: int, by: str) -> str:
    return str(day_of(first_day))[:7] if by == "month" else f"{'week of ' * (by == 'week')}{day_of(first_day)}"


def nothing_to_group(by: str) -> ElecbertError:
    if by == "region":
        return ElecbertError(
            "No post that counts has a region.",
            Message("Choose the column with {}.", Option("region_column")),
            "To find regions in a `location` column, list the `regions` and their aliases in the election file.",
        )
    if by in PERIODS:
        return ElecbertError(
            f"No post that counts has a date, so there is no share by {by}.",
            Message("Choose the column with {}.", Option("created_at_column")),
        )
    return ElecbertError(
        f"No post that counts has a value for {' and '.join(map(repr, factors(by)))}.",
        Message("Choose another column for {}.", Option("by")),
    )
