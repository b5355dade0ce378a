"""The share with and without the flagged accounts, as `voteshare` estimates it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from elecbert.analysis.accounts.results import Audit
from elecbert.common.errors import ElecbertError
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.estimation.counting.excluded_authors import author_hashes
from elecbert.estimation.inputs.observations import Observations
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.options import ShareSettings, study_options
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.share_analysis import NoShareError, ShareAnalysis
from elecbert.estimation.specification import Specification
from elecbert.estimation.vote_share import classified_posts
from elecbert.study.arguments import COUNTING
from elecbert.study.folder import Study


@dataclass
class Comparison:
    whole: VoteShare
    without_flagged: VoteShare | None
    note: str | None = None


def share_without(authors: Sequence[str], observations: Observations, spec: Specification) -> VoteShare:
    """These replace any accounts that the specification leaves out. Groups, errors and the forecast are not needed."""
    rule = replace(spec.rule, excluded_authors=author_hashes(authors))
    return ShareAnalysis(observations, Specification(spec.election, rule, gold=spec.gold)).summarise()


def compare(whole: VoteShare, flagged: Sequence[str], observations: Observations, spec: Specification) -> Comparison:
    try:
        without = share_without(flagged, observations, spec) if flagged else whole
    except ElecbertError:  # the input was sound for the whole, so no posts or no gold labels are left
        return Comparison(whole, None, "Without the flagged accounts, too little is left to give a share.")
    thin = "Without the flagged accounts, there is too little data to name a leader."
    return Comparison(whole, without, thin if flagged and without.too_few else None)


def add_shares(
    found: Audit, posts: Study | Posts, contest: Election, about: str | Sequence[str] | None, options: Mapping[str, Any]
) -> None:
    """`posts` is what was audited. Where there can be no share, a note says why."""
    if isinstance(posts, Study):
        stored = study_options(posts, {**options, "election": contest})
        options = {key: value for key, value in stored.items() if key in (*COUNTING, "gold")} | dict(options)
    settings, reading = ShareSettings.among({**options, "prior": False})
    spec = settings.specification(contest, reading)
    if isinstance(posts, Study) and "predict" in posts.manifest.stages:
        reader = classified_posts(posts.source("predict"), contest, about, reading)
    elif isinstance(posts, Posts) and (
        {"prediction", "label"} & {*found.columns} or not spec.rule.estimator.uses_classes
    ):
        reader = posts.again()
    else:
        found.notes.append("There is no share, because the posts have no predictions or labels yet.")
        return
    observations = read_observations(reader, settings.weight_column, regions=False)
    try:
        whole = share_without([], observations, spec)
    except NoShareError as reason:
        found.notes.append(str(reason.problem))
        return
    comparison = compare(whole, found.flagged_authors, observations, spec)
    found.shares, found.intervals, found.interval_covers = whole.shares, whole.intervals, whole.interval_covers
    found.measure = f"{'Support' if whole.estimator.uses_classes else 'Share'} ({whole.estimator.title})"
    if without := comparison.without_flagged:
        found.shares_without_flagged, found.intervals_without_flagged = without.shares, without.intervals
    found.notes += filter(None, [comparison.note])
