"""The top of the page: what was found, in plain words, and how far to trust it."""

from collections.abc import Iterator, Mapping

from elecbert import synthetic
from elecbert.data.labels import whose_labels
from elecbert.estimation.printing import verdict
from elecbert.estimation.rule import METHODS
from elecbert.estimation.summary import Estimate, VoteShare
from elecbert.evaluation.metrics import scored_against
from elecbert.models.classifier import VADERS
from elecbert.reporting.content import Finding
from elecbert.reporting.evidence.classifiers import Classifiers
from elecbert.reporting.evidence.corpus import EVERYBODY
from elecbert.reporting.evidence.gathering import Evidence

_NAMED = 4  # candidates in a sentence
_ABOUT_VADER = "VADER is a word list. It scores the tone of a post, not whom it backs, and often differs from people."


def finding(evidence: Evidence, classifiers: Classifiers) -> Finding:
    cautions = [*[synthetic.CAUTION] * evidence.is_synthetic, *_cautions(evidence, classifiers)]
    if share := evidence.share:
        headline, details = _who_leads(share), list(_support(share))
    else:
        headline, details = _what_prevails(evidence), [evidence.why_no_share or ""]
    return Finding("Synthetic sample: " * evidence.is_synthetic + headline, details, cautions)


def _ranked(estimate: Estimate) -> list[str]:
    return sorted(estimate.shares, key=estimate.shares.__getitem__, reverse=True)


def _who_leads(share: VoteShare) -> str:
    first, second, *_ = _ranked(share)
    measure = "in mentions" if share.method == "volume" else "among the people who posted"
    if share.too_close_to_call or not share.leader:
        return f"{first} and {second} are too close to call {measure}."
    return f"{first} leads {second} by {share.lead:.1f} points {measure}."


def _in_words(estimate: Estimate) -> str:
    return "; ".join(
        "{} {:.1f}% ({:.1f} to {:.1f})".format(name, estimate.shares[name], *estimate.intervals[name])
        for name in _ranked(estimate)[:_NAMED]
    )


def _support(share: VoteShare) -> Iterator[str]:
    authors = f", from {share.authors:,} known authors" * bool(share.authors)
    measure = "Share" if share.method == "volume" else "Support"
    yield (
        f"{measure} ({METHODS[share.method]}), with 95% intervals: {_in_words(share)}. It rests on {share.posts:,} "
        f"mentions of the candidates{authors}."
    )
    if share.too_close_to_call and share.leader:
        yield f"The gap of {share.lead:.1f} points is inside the interval, so it is not a lead."
    if share.forecast:
        yield f"Forecast of the vote, from prior and posts: {_in_words(share.forecast)}. {verdict(share.forecast)}"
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
        judged = corpus.classes.total()
        return f"Of {judged:,} judged {corpus.unit}, {_parts(corpus.classes, judged, 'are')}."
    if marked := corpus.marked[EVERYBODY]:
        return f"Of {marked:,} posts, {_parts(corpus.emotions[EVERYBODY], marked, 'show')}."
    return f"None of the {evidence.row_counts.rows_read:,} rows has a judgement that counts."


def _parts(counts: Mapping[str, int], total: int, verb: str) -> str:
    largest = sorted(counts, key=counts.__getitem__, reverse=True)[:3]
    *others, last = (f"{counts[name] / total:.0%} {verb} {name}" for name in largest)
    return f"{', '.join(others)} and {last}" if others else last


def _cautions(evidence: Evidence, classifiers: Classifiers) -> Iterator[str]:
    share = evidence.share
    yield (
        "Posters are not voters. Who posts, and how the posts were collected, can move these figures a long way"
        + (", and the forecast rests on a guess of how far." if share and share.forecast else ". This is no forecast.")
    )
    if share and share.method == "volume":
        yield "Every mention counts for the candidate it names, whether it praises or attacks them."
    else:
        yield _whose(evidence, classifiers)
    if tested := classifiers.tested:
        yield (
            f"On {tested.n:,} test posts the model's macro-F1 is {tested.macro_f1:.2f}, "
            f"{scored_against(tested.label_sources)}."
        )
    elif trained := classifiers.trained:
        yield (
            f"On {trained.best['n']:,} {'synthetic ' * trained.synthetic}validation posts the model's macro-F1 is "
            f"{trained.best['macro_f1']:.2f}, {scored_against(trained.validation_label_sources)}."
        )
    if not share:
        return
    if share.gold:
        yield (
            f"The shares are corrected by people's labels for {share.gold.labels:,} posts, so the intervals cover "
            f"{share.interval_covers}."
        )
    else:
        yield (
            f"The intervals cover {share.interval_covers}. They take every judgement as right, so the true "
            "uncertainty is larger."
        )
    upsets = [
        f"{one.leader} ({choice})"
        for choice, one in share.sensitivity.items()
        if not one.too_close_to_call and one.leader != share.leader
    ]
    if upsets:
        yield f"Counted in another way, the posts have another leader: {'; '.join(upsets)}."


def _whose(evidence: Evidence, classifiers: Classifiers) -> str:
    based_on, sources = evidence.judgements.based_on, evidence.judgements.label_sources
    if based_on == "counts":
        return "The figures come from a table of counts, which does not say who judged the posts."
    if based_on == "label" and sources:
        return f"The judgements are {whose_labels(sources)}." + f" {_ABOUT_VADER}" * any(map(sources.get, VADERS))
    if classifiers.name in VADERS:
        return f"The judgements are VADER's. {_ABOUT_VADER}"
    if trained := classifiers.trained:
        taught = whose_labels(trained.train_label_sources)
        kept = ", or those labels where a post has one" * (len(evidence.corpus.prediction_sources) > 1)
        sides = " A post takes the side of its likeliest emotion." * trained.multi_label
        return f"The judgements are the predictions of a model ({trained.family}) trained on {taught}{kept}.{sides}"
    unchecked = " Nothing here checks them against people's labels." * (not classifiers.tested)
    if classifiers.name:
        return f"The judgements are the predictions of {classifiers.name}.{unchecked}"
    return f"The file does not say whose judgements these are.{unchecked}"
