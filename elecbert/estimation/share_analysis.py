"""One set of posts under one rule: support, its correction and groups, the forecast, and every error."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.parsing.strings import name_key
from elecbert.election.regions.gazetteer import Gazetteer
from elecbert.election.results.prior import Prior
from elecbert.estimation.classifier_error import unmeasured_allowance
from elecbert.estimation.comparing.change import change_at
from elecbert.estimation.comparing.groups import Groups
from elecbert.estimation.counting.groups import group_keys, shares_by
from elecbert.estimation.counting.rule import EXCLUDED
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.estimators.volume import MentionVolume
from elecbert.estimation.forecasting import forecast, seats_won
from elecbert.estimation.gold.correction import GoldSample
from elecbert.estimation.inputs.observations import Observations
from elecbert.estimation.results import summary
from elecbert.estimation.results.cautions import cautions
from elecbert.estimation.results.corpus import corpus_fields, size_fields
from elecbert.estimation.results.scoring import Scorer
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.sensitivity import sensitivity
from elecbert.estimation.specification import Specification
from elecbert.estimation.stats.agreement import krippendorff_alpha
from elecbert.estimation.stats.intervals import Shares

_WEIGHTS_SHOWN = (0.0, 0.1, 0.2, 0.5, 1.0)


class NoShareError(ElecbertError):
    """The input is sound, but nothing in it supports any candidate."""


def nothing_classified() -> ElecbertError:
    return ElecbertError(
        "There is no `prediction` or `label` column, nor counts under `positive` and `negative`.",
        "Run `predict` or `label` on the posts first.",
    )


class ShareAnalysis:
    def __init__(self, observations: Observations, spec: Specification) -> None:
        if spec.gold and observations.based_on == "counts":
            raise ElecbertError(
                "Gold labels need the posts that were labelled, and this is a table of counts.",
                Message("Leave out {}.", Option("gold")),
            )
        self.observations, self.spec, self.rule = observations, spec, spec.rule
        self.row_counts = deepcopy(observations.row_counts)
        self.unmatched: dict[str, list[str]] = {}
        if len(observations):  # with none, there is no share, and that is said below
            observations.check_named(spec.election)
        self.rule.check_dates(observations)
        self.classified = self.votes = Votes(
            observations, self.rule.method, self.rule.rows(observations, self.row_counts)
        )
        self.uncorrected = self.support = self._classifiers_support()
        self.gold = GoldSample(spec.gold, observations, self.rule) if spec.gold else None
        if self.gold:
            self.votes, self.support = self.gold.votes, self.gold.whole.shares
            self.row_counts = deepcopy(observations.row_counts)
            self.rule.rows(observations, self.row_counts, classified_only=not self.gold.covers_unclassified)

        self.groups = Groups(self.classified, self.gold, self.uncorrected, self.support)
        self.regions = self.groups.by("region") if spec.needs_regions else {}
        result, prior = spec.result, spec.prior
        names = [*(result.regions if result else ()), *(prior.regions if prior else ()), *self.regions]
        self._spelling = {name_key(name): name for name in names}
        self.result = result and replace(result, regions=self._respelled(result.regions))
        self.prior = prior and replace(prior, regions=self._respelled(prior.regions))
        self.scorer = Scorer(observations.names, self.result, self._regions_to_score())

    def summarise(self) -> VoteShare:
        spec = self.spec
        groups, differences = self.groups.summarise(spec.by, spec.compared, self.scorer)
        change, comparison = (
            change_at(spec.change_at, self.votes, self.gold, spec.election) if spec.change_at else (None, None)
        )
        variants, left_out = sensitivity(self.votes, self.support, self.rule, self.scorer, self.gold)
        gold, the_vote = self._gold(left_out), self._forecast(self.prior) if self.prior else None
        self._flag_gaps()
        share = VoteShare(
            **vars(self.row_counts),
            **vars(self.scorer.estimate(self.support, self.groups.shown(self.regions))),
            **size_fields(self.votes),
            **corpus_fields(self.observations, self.rule),
            method=self.rule.method,
            rule=self.votes.rule_in_words(),
            based_on=self.observations.based_on,
            label_sources=self.observations.label_sources,
            interval_covers=self._interval_covers(),
            classifier_error=self._classifier_error(),
            teacher_sample=self._teacher_sample(),
            baselines=self._baselines(),
            sensitivity=variants,
            groups=groups,
            differences=differences,
            change=change,
            comparison=comparison,
            gold=gold,
            forecast=the_vote,
            unmatched=self.unmatched,
        )
        return replace(share, cautions=list(cautions(share, self.rule)))

    def _interval_covers(self) -> str:
        if self.spec.gold and self.spec.gold.models:
            return "sampling error and the classifier's disagreement with the model-labelled sample"
        if self.gold:
            return "sampling error and the classifier's errors"
        return (
            "sampling error and the classifier's likely error"
            if self.support.allowance.margin
            else "sampling error only"
        )

    def _classifier_error(self) -> summary.ClassifierError | None:
        if not (allowance := self.support.allowance).margin:
            return None
        measured = [error.measured_part for error in self.observations.sources.errors]
        return summary.ClassifierError(
            margin=100 * allowance.margin,
            stretch=allowance.stretch,
            measured_percent=float(100 * np.average(measured, weights=self.votes.weight_by_source)),
            labels_to_halve=self.votes.labels_for(float(np.ptp(self.support.intervals, axis=1).max()) / 2),
        )

    def _teacher_sample(self) -> summary.TeacherCorrection | None:
        if not (votes := self.classified).from_sample:
            return None
        student = None
        if votes.has_student:
            student = self.scorer.estimate(votes.as_classified().allowing(unmeasured_allowance(votes.imbalance)))
        return summary.TeacherCorrection(texts=votes.texts_read, student=student)

    def _classifiers_support(self) -> Shares:
        if not self.observations.based_on and self.rule.estimator.uses_classes:
            raise nothing_classified()
        if len(self.votes.rows) and (shares := self.votes.shares()).size:
            return shares
        if self.spec.gold and len(self.rule.rows(self.observations, classified_only=False)):
            return Shares.unknown(len(self.observations.names))
        fix = Message("Check the election file's aliases, or say whom the posts are about with {}.", Option("about"))
        if any(reason.startswith("posted") for reason in self.row_counts.left_out):
            window = Option("since"), Option("until")
            fix = Message("Check the election file's date, or widen the window with {} and {}.", *window)
        if EXCLUDED in self.row_counts.left_out:
            fix = Message("Check the accounts in {}.", Option("exclude_authors"))
        left_out = "".join(f" {line}." for line in self.row_counts.lines())
        raise NoShareError(
            f"No post takes a side on {listing(self.observations.names)}, so there is no share.{left_out}", fix
        )

    def _respelled(self, regions: dict[str, Any]) -> dict[str, Any]:
        return {self._spelling.get(name_key(name), name): value for name, value in regions.items()}

    def _name(self, what: str, names: Iterable[str]) -> None:
        if named := list(names):
            self.unmatched[what] = named

    def _regions_to_score(self) -> list[str]:
        tables: dict[str, Any] = {"posts": self.regions}
        tables |= {"prior": self.prior and self.prior.regions, "result": self.result and self.result.regions}
        tables = {what: regions for what, regions in tables.items() if regions}
        every = sorted({name for regions in tables.values() for name in regions})
        self._name("Not known as regions", self.observations.unknown_regions)
        for what, regions in tables.items():
            self._name(f"Regions with no {what}", (name for name in every if name not in regions))
        return [name for name in every if "result" in tables and all(name in one for one in tables.values())]

    def _gold(self, variants_left_out: list[str]) -> summary.GoldCorrection | None:
        if not (self.spec.gold and self.gold):
            return None
        matched, ppi = self.gold.matched, self.gold.whole
        self._name("Gold ids of no post that counts", matched.unmatched_ids)
        self._name("Gold targets that are no candidate", self.spec.gold.about_others)
        return summary.GoldCorrection(
            labels=ppi.labels,
            unlabelled=len(self.spec.gold.blanks),
            uncorrected=self.scorer.estimate(self.uncorrected),
            labels_alone=self.scorer.estimate(ppi.labels_alone),
            power=self.scorer.by_name(np.array(ppi.powers)),
            labelled_twice=int(np.sum(matched.coder_counts.sum(axis=1) > 1)),
            krippendorff_alpha=krippendorff_alpha(matched.coder_counts),
            wanted_width=self.spec.width,
            more_labels_needed=ppi.labels_for(self.spec.width / 100),
            covers_unclassified=self.gold.covers_unclassified,
            uses_classifier=self.gold.uses_classifier,
            variants_left_out=variants_left_out,
            provenance=self.spec.gold.provenance,
            models=self.spec.gold.models,
            seeds=self.spec.gold.seeds,
        )

    def _forecast(self, prior: Prior) -> summary.Forecast:
        assumed, names = self.spec.assumed, self.observations.names
        listed = self._respelled(Gazetteer(self.spec.election).listed)
        seats = {name: region.seats for name, region in listed.items() if region.seats and prior.regions}
        self._name("Regions with seats but no prior", (name for name in seats if name not in prior.regions))
        seats = {name: count for name, count in seats.items() if name in prior.regions}
        own = {name: part.own for name, part in self.regions.items()}

        def at_weight(weight: float) -> tuple[summary.ForecastAtWeight, dict[str, Shares]]:
            national, regions = forecast(prior, self.support, own, replace(assumed, post_weight=weight))
            won = self.scorer.by_name(seats_won(regions, seats, len(names)))
            return summary.ForecastAtWeight(
                **vars(self.scorer.estimate(national, regions, is_forecast=True)),
                post_weight=weight,
                seats={name: summary.Seats(*counts) for name, counts in won.items()} if seats else None,
            ), regions

        chosen, regions = at_weight(assumed.post_weight)
        return summary.Forecast(
            **vars(chosen),
            gap=assumed.gap,
            drift=assumed.drift,
            prior=self.scorer.by_name(100 * prior.national),
            prior_names=prior.matched,
            regions={
                name: self.scorer.within(name).estimate(shares, is_forecast=True) for name, shares in regions.items()
            },
            across_weights=[at_weight(weight)[0] for weight in sorted({*_WEIGHTS_SHOWN, assumed.post_weight})],
        )

    def _baselines(self) -> dict[str, dict[str, Any]]:
        equal = np.full(len(self.observations.names), 1 / len(self.observations.names))
        by_volume = replace(self.rule, method=MentionVolume.name)
        mentions = Votes(self.observations, by_volume.method, by_volume.rows(self.observations))
        volume = mentions.shares().values
        regional = shares_by(mentions, "region") if self.regions and self.scorer.regions else {}
        baselines = {
            "equal_shares": self.scorer.scored(
                equal, dict.fromkeys(self.scorer.regions if regional or self.prior else [], equal)
            ),
            "mention_volume": self.scorer.scored(volume, {name: part.own.values for name, part in regional.items()}),
        }
        if self.prior:
            baselines["prior_alone"] = self.scorer.scored(self.prior.national, self.prior.regions)
        return {name: vars(scored) for name, scored in baselines.items()}

    def _flag_gaps(self) -> None:
        observations, rows = self.observations, self.votes.rows
        for by in ("day", "region", *observations.categories):
            if (has_value := group_keys(observations, rows, by)[1]).any():
                self.row_counts.flag(
                    f"no {'date' if by == 'day' else by}", int(observations.count(rows[~has_value]).sum())
                )
        topics = observations.topics or {}
        self._name("Topics of no post that counts", (name for name, is_on in topics.items() if not is_on[rows].any()))
