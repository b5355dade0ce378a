"""The networks of every rule joined into clusters of accounts, each with its evidence."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from elecbert.analysis.accounts.activity import NO_TIME, NOBODY, SECOND, Activity
from elecbert.analysis.accounts.arrays import are_run_starts, components, distinct, group_sizes
from elecbert.analysis.accounts.coordination import Network
from elecbert.analysis.accounts.results import Cluster, Signal
from elecbert.election.names.mentions import SPEAKER

_NAMES = re.compile(rf"{SPEAKER}|@\S+")
_STRICT_AND_LOOSE = {("text", "campaign"), ("retweet", "retweet")}


def cluster_numbers(networks: Sequence[Network], accounts: int) -> np.ndarray:
    """Each account's cluster, from 0 for the largest, or NOBODY."""
    members = [np.flatnonzero(network.root != NOBODY) for network in networks]
    roots = [network.root[some] for network, some in zip(networks, members, strict=True)]
    root = components(accounts, np.concatenate(members), np.concatenate(roots))
    sizes = np.bincount(root)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes[root] > 1, rank[root], NOBODY)


def joint_entries(network: Network) -> np.ndarray:
    """The entries of its bursts that have another member of the same component within the window."""
    bursts = network.bursts
    entries = np.flatnonzero(network.root[bursts.account] != NOBODY)
    entries = entries[np.argsort(network.root[bursts.account[entries]], kind="stable")]
    is_near = np.zeros(len(entries), bool)
    is_near[1:] = np.diff(bursts.place[entries]) <= bursts.window
    if network.kind == "campaign":  # its members may be joined through others' posts
        is_near = ~are_run_starts(bursts.burst[entries])
    is_near &= ~are_run_starts(network.root[bursts.account[entries]])
    return entries[is_near | np.roll(is_near, -1)]


def describe_clusters(activity: Activity, networks: Sequence[Network], cluster: np.ndarray) -> list[Cluster]:
    members = np.flatnonzero(cluster != NOBODY)
    names = activity.names.take(members).to_pylist()
    posts = np.bincount(cluster[members], np.bincount(activity.account + 1)[1:][members])
    clusters = [Cluster(posts=int(count)) for count in posts]
    for number, name in zip(cluster[members].tolist(), names, strict=True):
        clusters[number].accounts.append(name)
    for network in networks:
        entries = joint_entries(network)
        number = cluster[network.bursts.account[entries]]
        order = np.lexsort((entries, number))
        for some in np.split(entries[order], np.flatnonzero(are_run_starts(number[order])))[1:]:
            clusters[cluster[network.bursts.account[some[0]]]].signals.append(_signal(activity, network, some))
    for one in clusters:
        # A looser rule that finds no more accounts than the one before it adds no evidence.
        one.signals[1:] = [
            signal
            for earlier, signal in pairwise(one.signals)
            if signal.accounts > earlier.accounts or (earlier.kind, signal.kind) not in _STRICT_AND_LOOSE
        ]
        one.evidence = " ".join(signal.sentence() for signal in one.signals)
    return clusters


def _signal(activity: Activity, network: Network, entries: np.ndarray) -> Signal:
    bursts = network.bursts
    post, burst, time = bursts.post[entries], bursts.burst[entries], bursts.time[entries]
    gaps = np.diff(time)[(np.diff(burst) == 0) & (time[1:] != NO_TIME)]
    commonest = post[np.argmax(group_sizes(np.cumsum(are_run_starts(burst))))]
    return Signal(
        kind=network.kind,
        accounts=len(distinct(bursts.account[entries])),
        posts=int(bursts.repeats[entries].sum()),
        items=len(distinct((activity.link if network.kind == "link" else activity.message)[post])),
        window_seconds=bursts.window / SECOND if len(gaps) else None,
        median_gap_seconds=float(np.median(gaps)) / SECOND if len(gaps) and activity.has_clock[post].all() else None,
        example=" ".join(_NAMES.sub("@… ", activity.excerpts[activity.row[commonest]].as_py()).split()),
    )
