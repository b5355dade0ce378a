"""The rules by which accounts count as coordinated. None is met by retweeting, linking or quoting one viral post."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import log

import numpy as np

from elecbert.analysis.accounts.activity import DAY, HOUR, NOBODY, NOTHING, SECOND, Activity
from elecbert.analysis.accounts.arrays import are_run_starts, components, distinct, group_sizes, packed, unpacked
from elecbert.analysis.accounts.networks import MOST_COMPARED, Bursts, Pairs, find_bursts, repeated_pairs

NETWORK_WINDOW, CAMPAIGN_WINDOW = 60 * SECOND, DAY

# Strangers do write the same few words, and hardly ever the same sentence.
_WORDS_OF_A_TEXT, _WORDS_OF_A_LONG_TEXT = 5, 10
# The most of an account's usual crowd that chance may be expected to make its partners.
_BY_CHANCE = 0.05
# A small file is taken as a sample from at least this many accounts.
_FEWEST_ACCOUNTS = 1000
# Two people who scroll through the same feed share a few things in one sitting.
_SITTING, _A_FEW_TIMES = 300 * SECOND, 5
_CROWD, _LARGE_CROWD = 3, 9  # other accounts
_FAIR_PART, _REPEATS = 0.25, 3


@dataclass
class Network:
    """The accounts that one rule joins. Those of a component share a `root`, and the others have NOBODY."""

    kind: str
    bursts: Bursts
    root: np.ndarray


# Says which pairs to link, given each account's posts of the kind.
type PairTest = Callable[[Pairs, np.ndarray], np.ndarray]


def find_networks(activity: Activity, window: int | None) -> Iterator[Network]:
    """With a `window`, every rule keeps to it."""
    is_known = activity.account != NOBODY
    is_said = is_known & (activity.message != NOTHING)
    is_text, is_retweet = is_said & (activity.words >= _WORDS_OF_A_TEXT), is_said & activity.is_retweet

    def network(kind: str, rows: np.ndarray, usual_window: int, least: int, test: PairTest) -> Network:
        posts = np.bincount(activity.account[rows], minlength=activity.accounts)
        # A copied text tells even where the time is not known.
        timed = np.flatnonzero(rows if kind == "campaign" and not window else rows & activity.has_clock)
        item = activity.link if kind == "link" else activity.message
        bursts = find_bursts(timed, activity.account, item, activity.time, window or usual_window)
        links = _links(bursts, posts, least, test)
        if kind == "campaign":
            links = np.append(links, _copiers(activity, bursts, links))
        root = components(activity.accounts, *unpacked(links))
        return Network(kind, bursts, np.where(group_sizes(root) > 1, root, NOBODY))

    yield network("text", is_text, NETWORK_WINDOW, 2, _are_often_or_unlikely)
    yield network("campaign", is_text, CAMPAIGN_WINDOW, 3, _are_unlikely)
    # Strangers share these all the time.
    yield network("link", is_known & (activity.link != NOTHING), NETWORK_WINDOW, 3, _are_in_step)
    yield network("slogan", is_said & ~is_text & ~is_retweet, NETWORK_WINDOW, 3, _are_in_step)
    yield network("retweet", is_retweet, NETWORK_WINDOW, 3, _are_in_step)
    if not window:
        yield network("retweet", is_retweet, HOUR, 4, _are_a_ring)


def _links(bursts: Bursts, posts: np.ndarray, least: int, test: PairTest) -> np.ndarray:
    """Packed pairs of accounts.

    Among the fans of one source, some meet a few times by chance, as a small part of each crowd. So a pair must meet
    in crowds that are mostly of linked accounts, unless it does so many times and within minutes.
    """
    accounts = len(posts)
    found, are_many = [np.zeros(0, np.int64)], [np.zeros(0, bool)]
    for pairs in repeated_pairs(bursts, least):
        is_linked = test(pairs, posts)
        found.append(packed(pairs.one, pairs.other)[is_linked])
        are_many.append((pairs.bursts[is_linked] > _A_FEW_TIMES) & (bursts.window <= _SITTING))
    links = np.concatenate(found)
    is_among_linked = np.bincount(bursts.account[_are_among(links, bursts, accounts)], minlength=accounts) >= 2
    one, other = unpacked(links)
    return links[np.concatenate(are_many) | (is_among_linked[one] & is_among_linked[other])]


def _are_among(links: np.ndarray, bursts: Bursts, accounts: int) -> np.ndarray:
    """For each entry, whether most of its crowd are accounts that are linked to a fair part of their own crowds."""
    crowd = bursts.crowd()
    compared = np.bincount(bursts.account, np.minimum(crowd, MOST_COMPARED), accounts)
    usual_crowd = compared / np.bincount(bursts.account, minlength=accounts).clip(1)
    partners = np.bincount(np.concatenate(unpacked(links)), minlength=accounts)
    return 2 * bursts.crowd(among=partners > _FAIR_PART * usual_crowd) > crowd


def _are_often_or_unlikely(pairs: Pairs, posts: np.ndarray) -> np.ndarray:
    return (pairs.bursts > 2) | _are_unlikely(pairs, posts)


def _are_a_ring(pairs: Pairs, posts: np.ndarray) -> np.ndarray:
    """They retweet little else, and are more than a few friends."""
    is_most = 2 * pairs.bursts >= np.maximum(posts[pairs.one], posts[pairs.other])
    is_crowded = pairs.log_crowds > pairs.bursts * log(_CROWD)
    return is_most & is_crowded & (pairs.span > HOUR) & _are_unlikely(pairs, posts)


def _are_in_step(pairs: Pairs, posts: np.ndarray) -> np.ndarray:
    return ((pairs.span > _SITTING) | (pairs.bursts > _A_FEW_TIMES)) & _are_unlikely(pairs, posts)


def _are_unlikely(pairs: Pairs, posts: np.ndarray) -> np.ndarray:
    """Whether chance would hardly give an account partners that meet it so often, in crowds of these sizes.

    By chance, a partner is in a crowd of c among n accounts with probability c / n, times its posts over the mean.
    `posts` has each account's posts of the kind.
    """
    accounts = max(len(posts), _FEWEST_ACCOUNTS)
    fewer, more = np.sort([posts[pairs.one], posts[pairs.other]], axis=0)
    mean = posts.sum() / max(np.count_nonzero(posts), 1)
    ways = _log_factorial(fewer) - _log_factorial(pairs.bursts) - _log_factorial(fewer - pairs.bursts)
    each_time = np.log(np.maximum(more / max(mean, 1), 1) / accounts)
    partners = log(accounts) + ways + pairs.log_crowds + pairs.bursts * each_time
    return partners < log(_BY_CHANCE) + pairs.log_crowds / pairs.bursts


def _log_factorial(numbers: np.ndarray) -> np.ndarray:
    return np.cumsum(np.log(np.arange(numbers.max(initial=0) + 1).clip(1)))[numbers]


def _copiers(activity: Activity, bursts: Bursts, links: np.ndarray) -> np.ndarray:
    """Links between accounts that copy a campaign's texts, though not always beside the same others.

    A text with a link may be a headline from a share button, so it counts only in a crowd of linked accounts.
    """
    is_pasted = ~activity.has_link[bursts.post] & (activity.words[bursts.post] >= _WORDS_OF_A_LONG_TEXT)
    is_copy = (bursts.crowd() >= _CROWD) & (is_pasted | _are_among(links, bursts, activity.accounts))
    copied = distinct(packed(bursts.account[is_copy], activity.message[bursts.post[is_copy]]))
    copies_several = is_copy & (np.bincount(unpacked(copied)[0], minlength=activity.accounts)[bursts.account] >= 2)
    repeats_one = bursts.repeats >= _REPEATS
    repeats_one &= np.bincount(bursts.burst, repeats_one)[bursts.burst] > _CROWD
    joins_a_flood = is_pasted & (bursts.crowd(HOUR) >= _LARGE_CROWD)
    entries = np.flatnonzero(copies_several | repeats_one | joins_a_flood)
    follows = ~are_run_starts(bursts.burst[entries])[1:]
    return packed(bursts.account[entries[:-1]], bursts.account[entries[1:]])[follows]
