"""How much each account posts, and how concentrated the posts are on a few accounts and texts."""

import numpy as np
import pyarrow as pa

from elecbert.analysis.accounts.activity import DAY, NO_TIME, NOBODY, NOTHING, SECOND, Activity
from elecbert.analysis.accounts.arrays import are_run_starts, group_sizes, stable_order
from elecbert.analysis.accounts.results import TOP, Concentration

POSTS_A_DAY = 50
# An account that is slower, but has this part of all the posts and this many times the median account's.
_PART_OF_ALL, _TIMES_THE_MEDIAN = 0.01, 20
_GAPS_FOR_BURSTINESS = 4


class AccountMeasures:
    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        known = np.flatnonzero(activity.account != NOBODY)
        self._post = known[stable_order(activity.account[known])]
        self._account, self._time = activity.account[self._post], activity.time[self._post]
        self.posts = self._sum(np.ones(len(known)))
        self.last_post = self._post[np.cumsum(self.posts, dtype=int) - 1]
        is_dated = self._time != NO_TIME
        is_new_day = are_run_starts(self._account) | are_run_starts(self._time // DAY)
        self.posts_per_day = _ratio(self._sum(is_dated), self._sum(is_dated & is_new_day))

    def _sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._account, values, self._activity.accounts)

    def are_high_volume(self) -> np.ndarray:
        median = np.median(self.posts) if len(self.posts) else 0
        many = max(POSTS_A_DAY, _PART_OF_ALL * len(self._activity.account), _TIMES_THE_MEDIAN * median)
        return (self.posts_per_day >= POSTS_A_DAY) | (self.posts >= many)

    def columns(self) -> dict[str, pa.Array]:
        activity = self._activity
        is_copy = ~activity.is_retweet & (activity.message != NOTHING)
        is_copy[is_copy] = group_sizes(activity.message[is_copy]) > 1
        numbers = {
            "posts_per_day": self.posts_per_day,
            "retweet_percent": 100 * self._sum(activity.is_retweet[self._post]) / self.posts,
            "copy_percent": 100 * self._sum(is_copy[self._post]) / self.posts,
            "burstiness": self._burstiness(),
        }
        rounded = {name: pa.array(values.round(2), mask=np.isnan(values)) for name, values in numbers.items()}
        return {"posts": pa.array(self.posts.astype(int)), **rounded}

    def _burstiness(self) -> np.ndarray:
        """(σ − μ) / (σ + μ) of the gaps between posts: −1 like a clock, 0 at random, and towards 1 in bursts."""
        has_clock = self._activity.has_clock[self._post]
        is_gap = ~are_run_starts(self._account) & has_clock & np.roll(has_clock, 1)
        gaps, count = np.diff(self._time, prepend=0) * is_gap / SECOND, self._sum(is_gap)
        mean = _ratio(self._sum(gaps), count * (count >= _GAPS_FOR_BURSTINESS))
        deviation = np.sqrt(np.maximum(_ratio(self._sum(gaps**2), count) - mean**2, 0))
        return _ratio(deviation - mean, deviation + mean)


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)


def concentration(account: np.ndarray, text: np.ndarray, is_retweet: np.ndarray) -> Concentration:
    """Each has an entry for each post. Accounts and texts are numbered, and negative where there is none."""

    def largest_first(numbers: np.ndarray) -> np.ndarray:
        counts = np.bincount(numbers[numbers >= 0])
        return np.sort(counts[counts > 0])[::-1]

    def percent(counts: np.ndarray, top: int) -> float | None:
        return round(100 * int(counts[:top].sum()) / int(counts.sum()), 2) if len(counts) else None

    by_account, by_text = largest_first(account), largest_first(text)
    return Concentration(
        posts=len(account),
        posts_without_author=int((account < 0).sum()),
        accounts=len(by_account),
        top_accounts_percent=percent(by_account, TOP),
        accounts_for_half=int(np.searchsorted(2 * np.cumsum(by_account), by_account.sum())) + 1
        if len(by_account)
        else None,
        texts=len(by_text),
        top_texts_percent=percent(by_text, TOP),
        retweet_percent=round(100 * float(is_retweet.mean()), 2),
    )
