"""One pass over the posts, and everything that the sections say of them."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from elecbert import synthetic
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.data.classes import POLARITY, scale_of
from elecbert.data.row_counts import RowCounts
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.estimation.counting.rule import CountingRule
from elecbert.estimation.inputs.columns import NO_DAY
from elecbert.estimation.inputs.groupings import WITH_THIN_SHOWN
from elecbert.estimation.inputs.observations import NO_REGION, Observations
from elecbert.estimation.inputs.reading import read_observations
from elecbert.estimation.options import ShareSettings
from elecbert.estimation.results.corpus import corpus_fields
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.share_analysis import NoShareError, ShareAnalysis, nothing_classified
from elecbert.estimation.specification import Specification
from elecbert.reporting.evidence.corpus import Corpus
from elecbert.reporting.palette import candidate_colours
from elecbert.reporting.privacy.disclosure import regions_to_show, targets_to_show

# With more days than these, time goes by weeks.
_MOST_DAYS, _MOST_QUIET_DAYS = 92, 31
_BUSY_DAY = 200  # posts
_MOST_TARGETS = 12


@dataclass
class Evidence:
    election: Election | None
    corpus: Corpus
    observations: Observations
    rule: CountingRule
    rows: np.ndarray  # the mentions that count
    mentions: np.ndarray  # those, and the ones that would if they had a class
    row_counts: RowCounts
    period: str | None  # "day" or "week", where there are dates
    prior_origin: str | None
    about: Sequence[str]  # the targets that the user named
    spec: Specification | None
    share: VoteShare | None = None
    why_no_share: str | None = None

    @cached_property
    def classes(self) -> Sequence[str]:
        return scale_of(self.corpus.classes)

    @cached_property
    def classes_found(self) -> list[str]:
        return sorted(self.corpus.classes, key=POLARITY.__getitem__)

    @cached_property
    def colours(self) -> dict[str, str]:
        """Of the candidates or, with no election, of the file's commonest targets."""
        if self.election:
            return candidate_colours(self.election.names)
        names, counts = self.observations.names, self.observations.count(self.mentions)
        commonest = [
            names[at] for at in sorted(np.argsort(-counts, kind="stable")[:_MOST_TARGETS]) if names[at].strip()
        ]
        shown = targets_to_show(commonest, self.observations, self.mentions, self.corpus.sample, self.corpus.names)
        return candidate_colours(name for name in commonest if name in shown or name in self.about)

    @cached_property
    def regions_shown(self) -> set[str]:
        if not (self.share and self.election):
            return set()
        official = {name for name, group in self.share.groups.items() if group.result}
        official |= set(self.share.forecast.regions if self.share.forecast else ())
        return regions_to_show(self.observations, self.rows, self.election, official, self.corpus.names)

    @cached_property
    def facts(self) -> Mapping[str, Any]:
        """The fields of `VoteShare` that describe the posts, which are known even where there is no share."""
        if self.share:
            return vars(self.share)
        return corpus_fields(self.observations, self.rule) if len(self.mentions) else {}

    @property
    def sources(self) -> Mapping[str, int]:
        """Who classified the posts, as far as the file says."""
        is_labelled = self.observations.based_on == "label"
        return self.observations.label_sources if is_labelled else self.corpus.prediction_sources

    @property
    def is_sample_only(self) -> bool:
        """Whether a teacher has read a sample, and no student the rest."""
        sample = self.share and self.share.teacher_sample
        return bool(sample and not sample.student)

    @property
    def measure(self) -> str:
        return "mentions" if self.share and not self.share.estimator.uses_classes else "support"

    @property
    def share_axis(self) -> str:
        return f"share of {self.measure}, %"

    def leaders(self, most: int) -> list[str]:
        """As many candidates as a chart can tell apart, in their usual order."""
        sizes = dict(zip(self.observations.names, self.observations.count(self.rows), strict=True))
        ranked = sorted(self.colours, key=(self.share.shares if self.share else sizes).__getitem__, reverse=True)
        return [name for name in self.colours if name in ranked[:most]]

    def among(self, rows: np.ndarray, name: str) -> np.ndarray:
        """Those of `rows` that are about `name`."""
        return rows[self.observations.candidate[rows] == self.observations.names.index(name)]

    @cached_property
    def is_synthetic(self) -> bool:
        texts = self.corpus.sample["text"].to_pylist()
        return bool(texts) and synthetic.holds(texts)


def gather(posts: Posts, settings: ShareSettings, about: Sequence[str]) -> Evidence:
    contest = posts.election
    spec = settings.specification(contest, posts.options) if contest and len(contest.names) > 1 else None
    if not spec and any(one is not None for one in (settings.results, settings.gold, settings.prior)):
        raise ElecbertError(
            "A result, gold labels or a prior need an election with at least two candidates.",
            Message("Give one as {}.", Option("election")),
        )
    if not spec and (settings.compare or {*settings.groupings} - {*WITH_THIN_SHOWN}):
        raise ElecbertError(
            "Groups, topics and a change need an election with at least two candidates.",
            Message("Give one as {}.", Option("election")),
        )
    rule, corpus = settings.rule(contest), Corpus(contest)
    observations = read_observations(
        posts,
        settings.weight_column,
        regions=bool(spec),
        by=settings.groupings,
        topics=settings.topics,
        on_batch=corpus.add,
    )
    can_be_shared = bool(observations.based_on) or not rule.estimator.uses_classes
    if not (can_be_shared or corpus.emotions):
        raise nothing_classified()

    row_counts = deepcopy(observations.row_counts)
    rows = rule.rows(observations, row_counts)
    mentions = rule.rows(observations, classified_only=False)
    period = _period(observations.day[rows], settings.groupings)
    origin = spec.prior.origin if spec and spec.prior else None
    evidence = Evidence(
        contest,
        corpus,
        observations,
        rule,
        rows,
        mentions,
        row_counts,
        period,
        origin,
        about,
        spec,
    )
    if not spec:
        return replace(evidence, why_no_share="A share of support needs an election with at least two candidates.")
    if not can_be_shared:
        return replace(evidence, why_no_share="The posts have emotions but no sentiment, so there is no share.")
    try:
        share = ShareAnalysis(observations, _grouped(spec, evidence)).summarise()
    except NoShareError as reason:
        # The problem may say where the broken rows are, and a page that is passed around shows no paths.
        rejects = row_counts.rejects or ""
        return replace(evidence, why_no_share=str(reason.problem).replace(rejects, Path(rejects).name))
    return replace(evidence, share=share, row_counts=share)


def _period(days: np.ndarray, asked: Sequence[str]) -> str | None:
    posts = np.unique(days[days != NO_DAY], return_counts=True)[1]
    if len(posts) < 2:
        return None
    suits_days = len(posts) <= (_MOST_DAYS if np.median(posts) >= _BUSY_DAY else _MOST_QUIET_DAYS)
    return next((by for by in asked if by in ("day", "week")), "day" if suits_days else "week")


def _grouped(spec: Specification, evidence: Evidence) -> Specification:
    """By time and by region, as far as the posts allow, and by whatever else is asked for."""
    has_regions = (evidence.observations.region[evidence.rows] != NO_REGION).any()
    asked = [by for by in spec.by if by not in WITH_THIN_SHOWN]
    return replace(spec, by=[by for by in (evidence.period, "region" if has_regions else None, *asked) if by])
