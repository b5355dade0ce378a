"""Shares by day, week or region."""

from dataclasses import dataclass

import numpy as np

from elecbert.errors import ElecbertError
from elecbert.estimation.columns import NO_DAY, day_of
from elecbert.estimation.intervals import Shares, normalised
from elecbert.estimation.judgements import NO_REGION
from elecbert.estimation.rule import Votes

GROUPINGS = ("day", "week", "region")
# A group with a smaller effective size than this is thin.
ENOUGH = 30


@dataclass(frozen=True)
class Part:
    own: Shares
    posts: int

    @property
    def is_thin(self) -> bool:
        return self.own.size < ENOUGH - 1e-6

    def shrunk(self, whole: Shares) -> Shares:
        """Made up to `ENOUGH` with voters like the whole. The interval stays as wide as its own posts leave it."""
        own_part = min(self.own.size / ENOUGH, 1)
        values = own_part * self.own.values + (1 - own_part) * whole.values
        low, high = self.own.intervals.T
        return Shares(values, self.own.sizes, np.column_stack([np.minimum(low, values), np.maximum(high, values)]))

    def corrected(self, judged: Shares, corrected: Shares) -> "Part":
        """Moved as gold labels moved the whole, and with their error added. There are too few to correct it alone."""
        if not self.own.size:
            return self
        values = normalised((self.own.values + corrected.values - judged.values).clip(0))
        return Part(Shares.of(values, 1 / (1 / self.own.sizes + 1 / corrected.sizes)), self.posts)


def parts_of(votes: Votes, by: str) -> dict[str, Part]:
    """In order of time or of name. Posts with no date or region are in none, and an author has a vote in each."""
    judgements = votes.judgements
    if by == "region":
        rows = votes.rows[judgements.region[votes.rows] != NO_REGION]
        keys = judgements.region[rows]
    else:
        rows = votes.rows[judgements.day[votes.rows] != NO_DAY]
        keys = first_days(judgements.day[rows], by)
    distinct = np.unique(keys)
    if not len(distinct):
        return {}
    group = np.searchsorted(distinct, keys)
    shares = Votes(judgements, votes.method, rows, group).shares(len(distinct))
    posts = np.bincount(group, judgements.alike[rows])
    names = [judgements.regions[key] if by == "region" else period_name(key, by) for key in distinct]
    return {name: Part(own, int(count)) for name, own, count in zip(names, shares, posts, strict=True)}


def first_days(days: np.ndarray, by: str) -> np.ndarray:
    """Of the day or the week that each day is in."""
    return days - (days + 3) % 7 * (by == "week")  # day 0 was a Thursday


def period_name(first_day: int, by: str) -> str:
    return f"{'week of ' * (by == 'week')}{day_of(first_day)}"


def nothing_to_group(by: str) -> ElecbertError:
    if by == "region":
        return ElecbertError(
            "No post that counts has a region. Choose the column with --region-column, or list the `regions` and "
            "their aliases in the election file, so that they can be found in a `location` column."
        )
    return ElecbertError(f"No post that counts has a date, for --by {by}. Choose the column with --created-at-column.")
