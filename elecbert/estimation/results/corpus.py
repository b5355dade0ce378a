"""What the posts behind a share are like, as fields of its summary."""

from typing import Any

import numpy as np

from elecbert.data.classes import SENTIMENT
from elecbert.estimation.counting.rule import CountingRule
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.inputs.columns import NO_DAY, day_of
from elecbert.estimation.inputs.observations import Observations, post_keys
from elecbert.estimation.results.summary import Concentration
from elecbert.text.copies import copy_groups

# Accounts or texts are few up to this part of them all, within these bounds, if they have this many posts each.
_FEW_PART, _FEW_BOUNDS, _POSTS_EACH = 0.05, (10, 100), 5


def corpus_fields(observations: Observations, rule: CountingRule) -> dict[str, Any]:
    """Of the posts that are about a candidate and within the rule's dates, whether classified or not."""
    rows = rule.rows(observations, classified_only=False)
    mentions = observations.count(rows)
    unclassified = observations.count(rows[observations.is_unclassified[rows]]) * rule.estimator.uses_classes
    days = observations.day[rows]
    days = days[days != NO_DAY]
    by_known = rows[observations.has_author[rows]]
    return {
        "mentions": dict(zip(observations.names, mentions.tolist(), strict=True)),
        "unclassified": dict(zip(observations.names, unclassified.tolist(), strict=True)),
        "unclassified_percent": float(100 * unclassified.sum() / mentions.sum()),
        "dated_percent": float(100 * len(days) / mentions.sum()),
        "authored_percent": float(100 * len(by_known) / mentions.sum()),
        "first_day": str(day_of(days.min())) if len(days) else None,
        "last_day": str(day_of(days.max())) if len(days) else None,
        "few_accounts": _concentration(np.bincount(observations.author[by_known]), len(rows)),
        "few_texts": _few_texts(observations, rows),
    }


def _few_texts(observations: Observations, rows: np.ndarray) -> Concentration | None:
    """Copies with another link or handle are looked for in a sample, which may hold too few of a narrow window."""
    sample, worded = observations.text_sample, rows[observations.has_text[rows]]
    sampled = rows[np.isin(observations.row[rows], sample.rows)]
    order = np.argsort(sample.rows)
    at = order[np.searchsorted(sample.rows[order], observations.row[sampled[observations.has_text[sampled]]])]
    return _concentration(np.bincount(copy_groups(sample.texts.take(at))), len(sampled)) or _concentration(
        np.unique(observations.wording[worded], return_counts=True)[1], len(rows)
    )


def _concentration(posts_each: np.ndarray, total: int) -> Concentration | None:
    heaviest = np.sort(posts_each[posts_each >= _POSTS_EACH])[::-1]
    running = np.cumsum(heaviest[: int(np.clip(_FEW_PART * np.count_nonzero(posts_each), *_FEW_BOUNDS))])
    if not len(enough := np.flatnonzero(running > total / 2)):
        return None
    return Concentration(count=int(enough[0]) + 1, percent=float(100 * running[enough[0]] / total))


def group_fields(votes: Votes) -> dict[str, Any]:
    """Of the posts that count in a group."""
    mentions = votes.observations.count(votes.rows).tolist()
    return _sizes(votes) | {"mentions": dict(zip(votes.observations.names, mentions, strict=True))}


def _sizes(votes: Votes) -> dict[str, Any]:
    observations, rows = votes.observations, votes.rows
    side = observations.side[rows]
    counts = np.transpose([observations.count(rows[side == one]) for one in range(len(SENTIMENT))])
    return {
        "counts": {
            name: dict(zip(SENTIMENT, row, strict=True))
            for name, row in zip(observations.names, counts.tolist(), strict=True)
        },
        "posts": votes.posts,
        "authors": int(np.count_nonzero(np.bincount(votes.cluster[observations.has_author[rows]]))),
    }


def size_fields(votes: Votes) -> dict[str, Any]:
    """Of the posts that count."""
    observations, rows = votes.observations, votes.rows
    targets = np.unique(post_keys(observations.post_id, observations.wording)[rows], return_counts=True)[1]
    return _sizes(votes) | {
        "posts_without_author": int(observations.count(rows[~observations.has_author[rows]]).sum()),
        "labelled_by_people": int(observations.is_labelled[rows].sum()),
        "corrected_by_hand": int(observations.is_corrected[rows].sum()),
        "retweets": int(observations.is_retweet[rows].sum()),
        "posts_naming_several": None if observations.based_on == "counts" else int(np.sum(targets > 1)),
    }
