"""The top of the page: what was found, in plain words, and how far to trust it."""

import datetime
from collections.abc import Iterator, Mapping

from elecbert import synthetic
from elecbert.estimation.results.printing import error_notes, teacher_notes, verdict
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.results.summary import Estimate
from elecbert.reporting.content import Finding
from elecbert.reporting.evidence.classifiers import Classifiers
from elecbert.reporting.evidence.corpus import EVERYBODY
from elecbert.reporting.evidence.gathering import Evidence
from elecbert.reporting.plotting.timeline import spelled
from elecbert.reporting.sections.credit import credit

_NAMED = 4  # candidates in a sentence


def finding(evidence: Evidence, classifiers: Classifiers) -> Finding:
    warnings = [synthetic.CAUTION] * evidence.is_synthetic
    if share := evidence.share:
        headline, details = _who_leads(share), list(_support(share, evidence.prior_origin))
        warnings += share.cautions
    else:
        headline, details = _what_prevails(evidence), [evidence.why_no_share or ""]
    if evidence.facts.get("first_day"):
        first, last = (spelled(datetime.date.fromisoformat(evidence.facts[key])) for key in ("first_day", "last_day"))
        details.append(f"The posts are from {first}" + f" to {last}" * (first != last) + ".")
    headline = "Synthetic sample: " * evidence.is_synthetic + " ".join([*_flaws(evidence), headline])
    return Finding(headline, warnings, details, list(_cautions(evidence, classifiers)))


def _flaws(evidence: Evidence) -> Iterator[str]:
    """Those that touch most of the posts. They are in the headline, which is all that some readers pass on."""
    facts = evidence.facts
    if evidence.observations.based_on and facts.get("unclassified_percent", 0) > 50:
        yield f"Most posts ({facts['unclassified_percent']:.0f}%) were not classified."
    if few := facts.get("few_accounts"):
        yield f"{'One account' if few.count == 1 else f'Just {few.count:,} accounts'} wrote most of the posts."
    if few := facts.get("few_texts"):
        yield f"Most posts are copies of {'one text' if few.count == 1 else f'just {few.count:,} texts'}."


def _ranked(estimate: Estimate) -> list[str]:
    return sorted(estimate.shares, key=estimate.shares.__getitem__, reverse=True)


def _who_leads(share: VoteShare) -> str:
    first, second, *_ = _ranked(share)
    measure = "among the people who posted" if share.estimator.uses_classes else "in mentions"
    if share.too_few:
        between = f" between {' and '.join(share.shares)}" * (len(share.shares) == 2)
        return f"There is too little data to name a leader{between}."
    if share.unclassified_percent > 50 and not (share.gold and share.gold.covers_unclassified):
        measure = "among the rest"
    if share.too_close_to_call or not share.leader:
        return f"{first} and {second} are too close to call {measure}."
    return f"{first} leads {second} by {share.lead:.1f} points {measure}."


def _in_words(estimate: Estimate) -> str:
    return "; ".join(
        "{} {:.1f}% ({:.1f} to {:.1f})".format(name, estimate.shares[name], *estimate.intervals[name])
        for name in _ranked(estimate)[:_NAMED]
    )


def _support(share: VoteShare, prior_origin: str | None) -> Iterator[str]:
    authors = f", from {share.authors:,} known authors" * bool(share.authors)
    measure = "Support" if share.estimator.uses_classes else "Share"
    yield (
        f"{measure} ({share.estimator.title}), with 95% intervals: {_in_words(share)}. It rests on {share.posts:,} "
        f"mentions of the candidates{authors}."
    )
    yield share.rule
    yield from teacher_notes(share)
    if share.too_close_to_call and share.leader:
        yield f"The gap of {share.lead:.1f} points is inside the interval, so it is not a lead."
    if share.forecast:
        prior = f"the prior ({prior_origin})" if prior_origin else "the prior"
        forecast = f"{_in_words(share.forecast)}. {verdict(share.forecast)}"
        yield f"Forecast of the vote, from {prior} and the posts: {forecast}"
    if share.result:
        winner = max(share.result, key=share.result.__getitem__)
        yield (
            f"In the election, {winner} had {share.result[winner]:.1f}% of these candidates' votes. The posts miss "
            f"the result by {share.mae:.1f} points on average, and a guess of equal shares misses it by "
            f"{share.baselines['equal_shares']['mae']:.1f}."
        )


def _what_prevails(evidence: Evidence) -> str:
    corpus = evidence.corpus
    if corpus.classes:
        classified = corpus.classes.total()
        return f"Of {classified:,} classified {corpus.unit}, {_parts(corpus.classes, classified, 'are')}."
    if posts := corpus.with_emotions[EVERYBODY]:
        return f"Of {posts:,} posts, {_parts(corpus.emotions[EVERYBODY], posts, 'show')}."
    return f"None of the {evidence.row_counts.rows_read:,} rows has a class that counts."


def _parts(counts: Mapping[str, int], total: int, verb: str) -> str:
    largest = sorted(counts, key=counts.__getitem__, reverse=True)[:3]
    *others, last = (f"{counts[name] / total:.0%} {verb} {name}" for name in largest)
    return f"{', '.join(others)} and {last}" if others else last


def _cautions(evidence: Evidence, classifiers: Classifiers) -> Iterator[str]:
    share = evidence.share
    yield (
        "Posters are not voters. Who posts, and how the posts were collected, can move these numbers a long way"
        + (", and the forecast rests on a guess of how far." if share and share.forecast else ". This is no forecast.")
    )
    if not share or share.estimator.uses_classes:
        yield from credit(evidence, classifiers)
    if not share:
        return
    if share.gold:
        labels = share.gold.called if share.gold.models else "people's labels"
        yield (
            f"The shares are corrected by {labels} for {share.gold.labels:,} posts, so the intervals cover "
            f"{share.interval_covers}."
        )
    elif share.classifier_error:
        yield " ".join(error_notes(share))
    else:
        yield f"The intervals cover {share.interval_covers}."
    upsets = [
        f"{one.leader} ({choice})"
        for choice, one in share.sensitivity.items()
        if one.leader and not one.too_close_to_call and one.leader != share.leader
    ]
    if upsets and not share.too_few:
        which = "another" if share.leader else "a"
        yield f"Counted in another way, the posts have {which} leader: {'; '.join(upsets)}."
