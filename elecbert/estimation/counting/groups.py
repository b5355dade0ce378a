"""Shares by day, week or region."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.inputs.columns import NO_DAY, day_of
from elecbert.estimation.inputs.observations import NO_REGION, Observations
from elecbert.estimation.stats.intervals import MIN_EFFECTIVE_SIZE, Shares

GROUPINGS = ("day", "week", "region")


@dataclass(frozen=True)
class GroupShares:
    own: Shares
    posts: int
    gold_labels: int | None = None

    def shrunk(self, whole: Shares) -> Shares:
        """Made up to `MIN_EFFECTIVE_SIZE` with voters like the whole."""
        return self.own.toward(whole.values, self.own.size / MIN_EFFECTIVE_SIZE)


def shares_by(votes: Votes, by: str) -> dict[str, GroupShares]:
    return {name: GroupShares(one.shares(), one.posts) for name, one in votes_by(votes, by)}


def votes_by(votes: Votes, by: str) -> Iterator[tuple[str, Votes]]:
    """In order of time or of name. Posts with no date or region are in none, and an author has a vote in each."""
    observations = votes.observations
    keys, has_key = group_keys(observations, votes.rows, by)
    order = np.argsort(keys[has_key], kind="stable")
    distinct, starts = np.unique(keys[has_key][order], return_index=True)
    for key, rows in zip(distinct, np.split(votes.rows[has_key][order], starts)[1:], strict=True):
        name = observations.regions[key] if by == "region" else period_name(key, by)
        yield name, Votes(observations, votes.method, rows, votes)


def group_keys(observations: Observations, rows: np.ndarray, by: str) -> tuple[np.ndarray, np.ndarray]:
    """A number for the group of each row, and whether it is in any."""
    if by == "region":
        return observations.region[rows], observations.region[rows] != NO_REGION
    has_day = observations.day[rows] != NO_DAY
    return np.where(has_day, first_days(observations.day[rows], by), NO_DAY), has_day


def first_days(days: np.ndarray, by: str) -> np.ndarray:
    """Of the day or the week that each day is in."""
    return days - (days + 3) % 7 * (by == "week")  # day 0 was a Thursday


def period_name(first_day: int, by: str) -> str:
    return f"{'week of ' * (by == 'week')}{day_of(first_day)}"


def nothing_to_group(by: str) -> ElecbertError:
    if by == "region":
        return ElecbertError(
            "No post that counts has a region.",
            Message("Choose the column with {}.", Option("region_column")),
            "To find regions in a `location` column, list the `regions` and their aliases in the election file.",
        )
    return ElecbertError(
        f"No post that counts has a date, so there is no share by {by}.",
        Message("Choose the column with {}.", Option("created_at_column")),
    )
