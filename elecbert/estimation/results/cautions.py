"""What a reader must know of the posts before the share."""

from collections.abc import Iterator

from elecbert.estimation.counting.rule import EXCLUDED, CountingRule
from elecbert.estimation.results.summary import ShareSummary
from elecbert.estimation.stats.intervals import MIN_EFFECTIVE_SIZE

# A gap in more of the posts than this is said before the share. Smaller ones are counted after it.
_LARGE_PART = 0.25


def cautions(share: ShareSummary, rule: CountingRule) -> Iterator[str]:
    if share.unclassified_percent > 100 * _LARGE_PART:
        yield _unclassified(share)
    if rule.excluded_authors and not any(reason.startswith(EXCLUDED) for reason in share.left_out):
        yield (
            "None of the accounts to exclude wrote a post that counts, so nothing was left out. The list must name "
            "them as the posts' author column does, by name or by id."
        )
    if share.gold and share.gold.models:
        yield (
            f"The gold labels are {share.gold.provenance}, by {' and '.join(share.gold.models)}. The share keeps any "
            "bias in those labels, and the intervals do not allow for it."
        )
    if few := share.few_accounts:
        who = "One account" if few.count == 1 else f"Just {few.count:,} accounts"
        effect = (
            "Each account has one vote" if share.estimator.one_vote_per_author else "Every one of those posts counts"
        )
        yield f"{who} wrote {few.percent:.0f}% of the posts about the candidates. {effect}."
    if few := share.few_texts:
        what = "One text makes" if few.count == 1 else f"Just {few.count:,} texts make"
        yield f"{what} up {few.percent:.0f}% of the posts about the candidates, as retweets or copies."
    if share.too_few:
        source = "The gold labels are" if share.gold else "The posts that take a side are"
        worth = f"worth fewer than {MIN_EFFECTIVE_SIZE} independent voters"
        yield f"{source} {worth}, which is too little to name a leader."
    if rule.until and (which := _lacking(share.dated_percent)):
        yield f"{which} no date, so any written after the last day that counts, {rule.until}, are counted too."
    if share.estimator.one_vote_per_author and (which := _lacking(share.authored_percent)):
        yield (
            f"{which} no author, so “one author, one vote” is off for them: an account that posts a hundred times "
            "counts a hundred times, and the intervals may be too narrow."
        )


def _unclassified(share: ShareSummary) -> str:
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
