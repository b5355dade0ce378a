"""What the posts behind a share are like, and what a reader must know of them before the share."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from elecbert.estimation.columns import NO_DAY, day_of
from elecbert.estimation.intervals import ENOUGH
from elecbert.estimation.judgements import UNJUDGED, Judgements
from elecbert.estimation.rule import Rule
from elecbert.estimation.summary import Concentration, VoteShare

# A gap in more of the posts than this is said before the share. Smaller ones are counted after it.
_LARGE_PART = 0.25
# Accounts or texts are few up to this number, or this part of them all, if they have this many posts each.
_FEW, _FEW_PART, _POSTS_EACH = 10, 0.05, 5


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
    running = np.cumsum(heaviest[: max(_FEW, int(_FEW_PART * np.count_nonzero(posts_each)))])
    if not len(enough := np.flatnonzero(running > total / 2)):
        return None
    return Concentration(count=int(enough[0]) + 1, percent=float(100 * running[enough[0]] / total))


def cautions(share: VoteShare, rule: Rule) -> Iterator[str]:
    if share.unclassified_percent > 100 * _LARGE_PART:
        yield _unclassified(share)
    if few := share.few_accounts:
        who = "One account" if few.count == 1 else f"Just {few.count:,} accounts"
        effect = "Each account has one vote" if share.method == "authors" else "Every one of those posts counts"
        yield f"{who} wrote {few.percent:.0f}% of the posts about the candidates. {effect}."
    if few := share.few_texts:
        what = "One text makes" if few.count == 1 else f"Just {few.count:,} texts make"
        yield f"{what} up {few.percent:.0f}% of the posts about the candidates, as retweets or copies."
    if share.too_few:
        source = "The gold labels are" if share.gold else "The posts that take a side are"
        yield f"{source} worth fewer than {ENOUGH} independent voters, which is too little to name a leader."
    if rule.until and (which := _lacking(share.dated_percent)):
        yield f"{which} no date, so any written after the last day that counts, {rule.until}, are counted too."
    if share.method == "authors" and (which := _lacking(share.authored_percent)):
        yield (
            f"{which} no author, so “one author, one vote” is off for them: an account that posts a hundred times "
            "counts a hundred times, and the intervals may be too narrow."
        )


def _unclassified(share: VoteShare) -> str:
    found = (
        f"{share.unclassified_percent:.0f}% of the posts about the candidates were not classified "
        f"({sum(share.unclassified.values()):,} of {sum(share.mentions.values()):,}), as happens when a model cannot "
        "read their language."
    )
    if share.gold and share.gold.covers_unclassified:
        return f"{found} For those, the shares rest on the gold labels alone."
    return f"{found} The shares describe only the other {100 - share.unclassified_percent:.0f}%."


def _lacking(percent_with: float) -> str | None:
    if not percent_with:
        return "The posts have"
    return f"{100 - percent_with:.0f}% of the posts have" if percent_with < 100 * (1 - _LARGE_PART) else None
