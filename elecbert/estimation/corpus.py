"""What the posts behind a share are like, as fields of its summary."""

from typing import Any

import numpy as np

from elecbert.classes import SENTIMENT
from elecbert.estimation.columns import NO_DAY, day_of
from elecbert.estimation.judgements import UNJUDGED, Judgements, post_keys
from elecbert.estimation.rule import Rule
from elecbert.estimation.summary import Concentration
from elecbert.estimation.votes import Votes

# Accounts or texts are few up to this part of them all, within these bounds, if they have this many posts each.
_FEW_PART, _FEW_BOUNDS, _POSTS_EACH = 0.05, (10, 100), 5


def corpus_fields(judgements: Judgements, rule: Rule) -> dict[str, Any]:
    """Of the posts that are about a candidate and within the rule's dates, whether classified or not."""
    rows = rule.rows(judgements, classified_only=False)
    mentions = judgements.count(rows)
    unclassified = judgements.count(rows[judgements.side[rows] == UNJUDGED]) * (rule.method != "volume")
    days = judgements.day[rows]
    days = days[days != NO_DAY]
    by_known, worded = rows[judgements.has_author[rows]], rows[judgements.has_text[rows]]
    return {
        "mentions": dict(zip(judgements.names, mentions.tolist(), strict=True)),
        "unclassified": dict(zip(judgements.names, unclassified.tolist(), strict=True)),
        "unclassified_percent": float(100 * unclassified.sum() / mentions.sum()),
        "dated_percent": float(100 * len(days) / mentions.sum()),
        "authored_percent": float(100 * len(by_known) / mentions.sum()),
        "first_day": str(day_of(days.min())) if len(days) else None,
        "last_day": str(day_of(days.max())) if len(days) else None,
        "few_accounts": _concentration(np.bincount(judgements.author[by_known]), len(rows)),
        "few_texts": _concentration(np.unique(judgements.wording[worded], return_counts=True)[1], len(rows)),
    }


def _concentration(posts_each: np.ndarray, total: int) -> Concentration | None:
    heaviest = np.sort(posts_each[posts_each >= _POSTS_EACH])[::-1]
    running = np.cumsum(heaviest[: int(np.clip(_FEW_PART * np.count_nonzero(posts_each), *_FEW_BOUNDS))])
    if not len(enough := np.flatnonzero(running > total / 2)):
        return None
    return Concentration(count=int(enough[0]) + 1, percent=float(100 * running[enough[0]] / total))


def size_fields(votes: Votes) -> dict[str, Any]:
    """Of the posts that count."""
    judgements, rows = votes.judgements, votes.rows
    side = judgements.side[rows]
    counts = np.transpose([judgements.count(rows[side == one]) for one in range(len(SENTIMENT))])
    targets = np.unique(post_keys(judgements.post_id, judgements.wording)[rows], return_counts=True)[1]
    has_author = judgements.has_author[rows]
    return {
        "counts": {
            name: dict(zip(SENTIMENT, row, strict=True))
            for name, row in zip(judgements.names, counts.tolist(), strict=True)
        },
        "posts": int(judgements.count(rows).sum()),
        "authors": int(np.count_nonzero(np.bincount(votes.cluster[has_author]))),
        "posts_without_author": int(judgements.count(rows[~has_author]).sum()),
        "labelled_by_people": int(judgements.is_labelled[rows].sum()),
        "corrected_by_hand": int(judgements.is_corrected[rows].sum()),
        "retweets": int(judgements.is_retweet[rows].sum()),
        "posts_naming_several": None if judgements.based_on == "counts" else int(np.sum(targets > 1)),
    }
