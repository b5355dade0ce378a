"""Pairs of accounts that post the same item (a message or a link) within a window of time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from elecbert.analysis.accounts.arrays import (
    are_run_starts,
    chunks,
    first_rows,
    group_sizes,
    numbered,
    packed,
    ranges,
    stable_order,
    unpacked,
)
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option

# In a larger crowd, an account is compared with only this many others, and with the same ones each time.
MOST_COMPARED = 20
MAX_EDGE_COMPARISONS, MAX_EDGES = 500_000_000, 20_000_000


def _timeline(item: np.ndarray, time: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    """The posts whose item recurs, by item and time, and their places on one line on which items lie far apart.

    Long gaps are shortened. Two posts are within the window of each other on the line only if they really are.
    """
    recurring = np.flatnonzero(group_sizes(item) > 1)
    order = recurring[stable_order(item[recurring])]
    gaps = np.minimum(np.diff(time[order], prepend=0), window + 1)
    gaps[are_run_starts(item[order])] = window + 1
    return order, np.cumsum(gaps)


@dataclass
class Bursts:
    """A burst is a run of posts of one item by several accounts, with no gap longer than the window.

    Each array has an entry for each account's first post in each burst, by burst and time.
    """

    window: int
    post: np.ndarray
    account: np.ndarray
    time: np.ndarray
    burst: np.ndarray
    place: np.ndarray
    repeats: np.ndarray  # how many posts the account has in the burst

    def crowd(self, window: int | None = None, among: np.ndarray | None = None) -> np.ndarray:
        """How many other accounts are within the window: all of them, or those that `among` is true of."""
        reach = min(window or self.window, self.window)
        is_counted = np.ones(len(self.place), bool) if among is None else among[self.account]
        others = self.place[is_counted]
        return (
            np.searchsorted(others, self.place + reach, "right")
            - np.searchsorted(others, self.place - reach)
            - is_counted
        )


def find_bursts(posts: np.ndarray, account: np.ndarray, item: np.ndarray, time: np.ndarray, window: int) -> Bursts:
    """Among `posts`, which index the other arrays. Those are in order of time."""
    order, place = _timeline(item[posts], time[posts], window)
    posts, burst = posts[order], np.cumsum(np.diff(place, prepend=0) > window)
    kept = np.flatnonzero(group_sizes(burst) > 1)
    entry = numbered(packed(burst[kept], account[posts[kept]]))
    kept = kept[first_rows(entry)]
    is_shared = group_sizes(burst[kept]) > 1
    kept, repeats = kept[is_shared], np.bincount(entry)[is_shared]
    return Bursts(window, posts[kept], account[posts[kept]], time[posts[kept]], burst[kept], place[kept], repeats)


@dataclass
class Pairs:
    one: np.ndarray
    other: np.ndarray
    bursts: np.ndarray  # in which both posted within the window
    log_crowds: np.ndarray  # summed over those
    span: np.ndarray  # from the first of them to the last


def repeated_pairs(bursts: Bursts, least: int) -> Iterator[Pairs]:
    """The pairs that meet in at least `least` bursts, a part at a time. Time and memory are linear in the posts.

    Two posts within the window share a slot in one of two staggered grids of time. A slot is sorted by account.
    """
    crowd = bursts.crowd()
    entry = np.flatnonzero(crowd > 0)
    entry = entry[group_sizes(bursts.account[entry]) >= least]
    account, place, time = bursts.account[entry], bursts.place[entry], bursts.time[entry]
    burst, log_crowd = bursts.burst[entry], np.log(crowd[entry])
    is_start = are_run_starts(burst)
    since_start = place - place[is_start][np.cumsum(is_start) - 1]
    width = 2 * bursts.window + 2
    slots = [np.cumsum(is_start | are_run_starts((since_start + shift) // width)) for shift in (0, width // 2)]
    # The second grid is only for the slots that straddle two of the first.
    straddling = np.flatnonzero(np.bincount(slots[1], are_run_starts(slots[0]) & ~are_run_starts(slots[1]))[slots[1]])
    seat = np.concatenate([np.arange(len(entry)), straddling])
    slot = np.concatenate([slots[0], slots[1][straddling] + len(entry)])
    order = np.argsort(packed(slot, account[seat]))
    seat, slot = seat[order], slot[order]
    compared = np.minimum(np.cumsum(np.bincount(slot))[slot] - np.arange(len(slot)) - 1, MOST_COMPARED)

    by_account = stable_order(account[seat])
    for part in chunks(account[seat[by_account]], compared[by_account]):
        at = by_account[part]
        one, other = np.repeat(seat[at], compared[at]), seat[ranges(at + 1, compared[at])]
        is_new = np.repeat(slot[at] <= len(entry), compared[at]) | (slots[0][one] != slots[0][other])
        is_match = is_new & (np.abs(place[one] - place[other]) <= bursts.window)
        one, pair = one[is_match], packed(account[one[is_match]], account[other[is_match]])
        order = np.argsort(pair)
        one, pair = one[order], pair[order]
        starts = np.flatnonzero(are_run_starts(pair))
        meetings = np.diff(starts, append=len(pair))
        is_often = meetings >= least
        one, meetings = one[ranges(starts[is_often], meetings[is_often])], meetings[is_often]
        firsts = np.cumsum(meetings) - meetings
        span = np.maximum.reduceat(time[one], firsts) - np.minimum.reduceat(time[one], firsts)
        yield Pairs(*unpacked(pair[starts[is_often]]), meetings, np.add.reduceat(log_crowd[one], firsts), span)


def weighted_edges(
    account: np.ndarray, item: np.ndarray, time: np.ndarray, window: int, least: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Every source, target and weight: how many of the source's posts the target matches within the window.

    The posts are in order of time. Nothing is sampled, so the edges of a large crowd may be too many, and are refused.
    """
    order, place = _timeline(item, time, window)
    account = account[order]
    is_source = group_sizes(account) >= least
    source, source_place = account[is_source], place[is_source]
    by_target = stable_order(account)
    target, place = account[by_target], place[by_target]
    low, high = np.searchsorted(source_place, place - window), np.searchsorted(source_place, place + window, "right")
    # What the target's previous post has matched is not matched again.
    low = np.where(are_run_starts(target), low, np.maximum(low, np.roll(high, 1)))
    if (high - low).sum() > MAX_EDGE_COMPARISONS:
        raise _too_dense(f"take over {MAX_EDGE_COMPARISONS:,} comparisons")
    edges = 0
    for part in chunks(target, high - low):
        counts = high[part] - low[part]
        pairs = np.sort(packed(np.repeat(target[part], counts), source[ranges(low[part], counts)]))
        starts = np.flatnonzero(are_run_starts(pairs))
        (targets, sources), weights = unpacked(pairs[starts]), np.diff(starts, append=len(pairs))
        is_edge = (weights >= least) & (sources != targets)
        if (edges := edges + is_edge.sum()) > MAX_EDGES:
            raise _too_dense(f"have over {MAX_EDGES:,} edges")
        yield sources[is_edge], targets[is_edge], weights[is_edge]


def _too_dense(excess: str) -> ElecbertError:
    return ElecbertError(
        f"So many accounts post the same thing at once that the whole network would {excess}.",
        Message("Leave out {}, which the audit does not need, or shorten {}.", Option("edges"), Option("window")),
    )
