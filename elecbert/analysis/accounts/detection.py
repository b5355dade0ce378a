"""One pass over the posts, and then the audit of their accounts. No model and no file is involved."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pyarrow as pa

from elecbert.analysis.accounts.activity import NO_TIME, NOBODY, NOTHING, Activity, ActivityReader
from elecbert.analysis.accounts.clusters import cluster_numbers, describe_clusters, joint_entries
from elecbert.analysis.accounts.coordination import Network, find_networks
from elecbert.analysis.accounts.measures import AccountMeasures, concentration
from elecbert.analysis.accounts.profiles import ProfileReader
from elecbert.analysis.accounts.results import Audit, counted
from elecbert.common.console import progress
from elecbert.data.reader import PostReader
from elecbert.election.targets import are_further_rows

_REASONS = pa.array([None, "coordinated", "high-volume", "coordinated, high-volume"])


def audit_posts(posts: PostReader, window: int | None = None, *, for_edges: bool = False) -> tuple[Audit, Activity]:
    """`window` is in milliseconds. Posts with no authors give an audit of no accounts, and a concentration."""
    reader, profiles = ActivityReader(with_plain_keys=for_edges), ProfileReader(posts.options.get("date_order"))
    read, adding = 0, None
    # A batch's words are hashed while the next is read: Arrow and NumPy let go of the interpreter.
    with progress("Reading", "post") as bar, ThreadPoolExecutor(1) as beside:
        for table in posts:
            table = table.filter(~further) if (further := are_further_rows(table)).any() else table
            profiles.add(table)
            if adding:
                adding.result()
            adding = beside.submit(reader.add, table)
            read += len(table)
            bar.update(len(table))
        if adding:
            adding.result()
    activity = reader.finish()
    posts.row_counts.leave_out("collected twice", read - len(activity.row))

    networks = list(find_networks(activity, window))
    cluster, measures = cluster_numbers(networks, activity.accounts), AccountMeasures(activity)
    is_coordinated, is_high_volume = cluster != NOBODY, measures.are_high_volume()
    is_flagged = is_coordinated | is_high_volume
    table = pa.table(
        {
            "author": activity.names,
            "flagged": is_flagged,
            "reason": _REASONS.take(is_coordinated + 2 * is_high_volume),
            "cluster": pa.array(cluster + 1, mask=~is_coordinated),
            "coordinated_posts": _coordinated_posts(activity, networks),
            **measures.columns(),
            **profiles.columns(activity.row[measures.last_post], activity.time[measures.last_post]),
        }
    )
    found = Audit(
        **asdict(posts.row_counts),
        posts=len(activity.row),
        accounts=activity.accounts,
        flagged_accounts=int(is_flagged.sum()),
        flagged_posts=int(measures.posts[is_flagged].sum()),
        coordinated_accounts=int(is_coordinated.sum()),
        clusters=describe_clusters(activity, networks, cluster),
        high_volume=activity.names.filter(is_high_volume).to_pylist(),
        concentration=concentration(activity.account, activity.message, activity.is_retweet),
        notes=_notes(activity, measures),
        table=table.take(np.lexsort((-measures.posts, cluster, ~is_coordinated, ~is_flagged))),
    )
    return found, activity


def _coordinated_posts(activity: Activity, networks: list[Network]) -> np.ndarray:
    """By the rule that finds the most of each account's, so that none counts twice."""
    counts = np.zeros((len(networks), activity.accounts), int)
    for by_rule, network in zip(counts, networks, strict=True):
        entries = joint_entries(network)
        np.add.at(by_rule, network.bursts.account[entries], network.bursts.repeats[entries])
    return counts.max(axis=0)


def _notes(activity: Activity, measures: AccountMeasures) -> list[str]:
    notes = []
    if 2 * (alone := int((measures.posts == 1).sum())) > len(activity.row):
        notes.append(
            f"{alone / len(activity.row):.0%} of the posts are by accounts with only one post here. Most rules need "
            "repetition, so a campaign could be missed."
        )
    if activity.accounts and (anonymous := int((activity.account == NOBODY).sum())):
        notes.append(f"Not audited, for lack of an author: {counted(anonymous, 'post')}.")
    if activity.accounts and (wordless := int(((activity.message == NOTHING) & (activity.link == NOTHING)).sum())):
        notes.append(f"Counted only for volume, for lack of words: {counted(wordless, 'post')}.")
    if activity.accounts and (untimed := int((~activity.has_clock).sum())):
        lacking = "date" if np.all(activity.time[~activity.has_clock] == NO_TIME) else "time to the minute"
        notes.append(f"Checked only for copied texts, for lack of a {lacking}: {counted(untimed, 'post')}.")
    return notes
