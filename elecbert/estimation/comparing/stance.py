"""For each topic and candidate: how much of what is posted about them is on it, and how favourable that is."""

from collections.abc import Mapping

import numpy as np

from elecbert.estimation.counting.groups import GroupShares
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.gold.correction import GoldSample
from elecbert.estimation.results.summary import Stance
from elecbert.estimation.stats.intervals import Shares
from elecbert.estimation.stats.shares import estimate_shares


def stances(topics: Mapping[str, GroupShares], whole: Votes, gold: GoldSample | None) -> dict[str, dict[str, Stance]]:
    found: dict[str, dict[str, Stance]] = {topic: {} for topic in topics}
    for whom, name in enumerate(whole.observations.names):
        theirs = whole.for_or_against(whom)
        for topic, group in topics.items():
            is_on = np.isin(theirs.rows, group.votes.rows, kind="table")
            volume = estimate_shares(np.zeros(len(is_on), int), ~is_on, is_on, clusters=theirs.cluster)
            stance = Shares.unknown(whole.n_candidates)
            if is_on.any() and whole.estimator.uses_classes:
                votes = theirs.part(theirs.rows[is_on])
                stance = gold.within(votes).shares if gold else votes.shares()
            found[topic][name] = Stance(
                posts=int(is_on.sum()),
                volume=float(100 * is_on.sum() / max(len(is_on), 1)),
                volume_interval=(100 * volume.intervals[0]).tolist(),
                favourable=None if stance.is_thin else float(100 * stance.values[whom]),
                interval=None if stance.is_thin else (100 * stance.intervals[whom]).tolist(),
            )
    return found
