"""A methods paragraph for a paper. Each sentence follows from what the estimate did, and not from what was asked."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from elecbert.data.labels import GIVEN, LLM, MODEL, ZERO_SHOT, whose_labels
from elecbert.estimation.counting.rule import CountingRule
from elecbert.estimation.inputs.observations import UNCLASSIFIED, Observations
from elecbert.estimation.results.share import VoteShare
from elecbert.estimation.results.summary import GoldCorrection
from elecbert.evaluation.metrics import scored_against
from elecbert.models.provenance import is_by_lexicon, without_digest
from elecbert.reporting.replication.record import LEFT_OUT, UNLABELLED, Record, Student
from elecbert.study.folder import Study
from elecbert.training.publishing.privacy import public_source, public_sources

_PPI = "prediction-powered inference (PPI++; Angelopoulos, Duchi and Zrnic, 2023)"
_KINDS = {ZERO_SHOT: "zero-shot entailment with", LLM: "the chat model", MODEL: "the model"}


@dataclass(frozen=True)
class Methods:
    share: VoteShare
    observations: Observations
    rule: CountingRule
    record: Record
    student: Student | None
    study: Study | None

    def __str__(self) -> str:
        parts = (
            self._data(),
            self._classification(),
            self._counting(),
            self._intervals(),
            self._comparisons(),
            self._scope(),
        )
        return " ".join(sentence for part in parts for sentence in part)

    def _data(self) -> Iterator[str]:
        share, candidates = self.share, _and(list(self.share.shares))
        if share.based_on == "counts":
            yield f"We used a table of counts of {share.posts:,} classified posts about {candidates}."
            return
        authors = f", by {share.authors:,} known authors" * bool(share.authors)
        days = f", posted from {share.first_day} to {share.last_day}" * bool(share.first_day)
        read = self.record.counts[0]["rows"]
        yield f"We read {read:,} rows of posts, and analysed {share.posts:,} mentions of {candidates}{authors}{days}."
        found = (
            "as the data stated"
            if self.observations.first_texts is None
            else "by a list of their names and aliases, unless the data stated its target"
        )
        yield f"A mention is one post about one candidate, and posts were assigned to candidates {found}."
        if reasons := self.record.reasons(UNLABELLED):
            yield f"Labelling passed over rows for these reasons: {reasons}."
        if reasons := self.record.reasons(LEFT_OUT):
            yield f"Rows were left out for these reasons: {reasons}."

    def _classification(self) -> Iterator[str]:
        share, found = self.share, self.observations
        if not share.estimator.uses_classes or share.based_on == "counts":
            return
        rows = self.rule.rows(found)
        rows = rows[(found.side[rows] != UNCLASSIFIED) & ~found.is_peoples[rows]]
        if share.teacher_sample and (sample := found.teacher_sample):
            yield from self._teacher(rows[sample.is_taught[rows]], rows[~sample.is_taught[rows]])
        elif len(rows):
            yield f"Mentions were classified as for, neutral or against their candidate by {self._classifiers(rows)}."
        if learned_from := self.study and self.study.manifest.provenance.get("teacher_learned_from"):
            yield (
                f"The teacher's answers were first fitted to {learned_from}, with cross-fitting, so that "
                "no post's answer depends on its own label."
            )
        if self.student and any(self.student.made(found.sources.names[at]) for at in np.unique(found.source[rows])):
            yield from _training(self.student)
        if share.labelled_by_people:
            yield f"{share.labelled_by_people:,} mentions counted by a label in the data, taken to be a person's."
        if share.corrected_by_hand:
            yield f"{share.corrected_by_hand:,} predictions at odds with their scores were taken as hand-corrected."
        if share.gold:
            yield from _gold(share.gold)

    def _teacher(self, taught: np.ndarray, others: np.ndarray) -> Iterator[str]:
        assert self.share.teacher_sample
        yield (
            f"A teacher, {self._classifiers(taught)}, classified a random sample of "
            f"{self.share.teacher_sample.texts:,} distinct posts as for, neutral or against their candidate."
        )
        if self.study and "train" not in self.study.manifest.stages:
            yield "It stopped at a set limit, or once twice the sample would have narrowed the interval by under 10%."
        if len(others):
            corrected = f", and its share was corrected toward the teacher's by {_PPI}" * (not self.share.gold)
            yield f"A student, {self._classifiers(others)}, classified the other posts{corrected}."
        elif not self.share.gold:
            yield "That sample stands for all the posts, weighted by the inverse of the inclusion probabilities."

    def _classifiers(self, rows: np.ndarray) -> str:
        counts: Counter[str] = Counter()
        for source, count in zip(
            self.observations.sources.names, np.bincount(self.observations.source[rows]), strict=False
        ):
            if count:
                counts[self._classifier(source)] += count
        return _and([name + f" ({count:,} mentions)" * (len(counts) > 1) for name, count in counts.items()])

    def _classifier(self, source: str) -> str:
        if (student := self.student) and student.made(source):
            return f"a fine-tuned {student.base}" if student.base else f"a {student.trained.family} model"
        if (public := public_source(source)) == GIVEN:
            return "a classifier that the data do not name"
        if is_by_lexicon(public):
            return "the VADER lexicon (Hutto and Gilbert, 2014), which scores a post's tone and not its stance"
        kind, _, name = without_digest(public).partition(":")
        return f"{_KINDS.get(kind.lower(), kind)} {name.replace('+', ' and ')}" if name else f"an unnamed {kind} model"

    def _counting(self) -> Iterator[str]:
        yield self.share.rule
        if self.share.estimator.one_vote_per_author and self.share.posts_without_author:
            yield f"{self.share.posts_without_author:,} mentions had no author, so each such post counted as one."
        if (self.observations.weight != 1).any():
            yield "Posts were also weighted by a column of the data."

    def _intervals(self) -> Iterator[str]:
        share = self.share
        variance = ", with the variance clustered by author" * bool(share.authors)
        yield f"Intervals are 95% Wilson intervals at the effective sample size{variance}."
        if not (error := share.classifier_error):
            yield f"They cover {share.interval_covers}."
            return
        measured = "was measured against people's labels in other elections"
        assumed = "is the largest measured for any classifier, since none is measured for this one in this language"
        basis = measured if error.measured_percent > 99.5 else assumed
        if 0.5 < error.measured_percent <= 99.5:
            basis = f"{measured} for {error.measured_percent:.0f}% of the classified posts, and for the rest {assumed}"
        yield (
            f"They are widened by an allowance for the classifier's error, of about {error.margin:.0f} points and more "
            f"away from a tie, which {basis}."
        )

    def _comparisons(self) -> Iterator[str]:
        share = self.share
        if topics := self.observations.topics:
            yield f"Posts were assigned to {len(topics):,} topics by a dictionary of terms, and may be on several."
        if groupings := list(dict.fromkeys(one.by.replace(",", " with ") for one in share.differences)):
            yield f"We compared groups of posts by {_and(groupings)}."
        if comparison := share.comparison:
            is_split = any(one.same_authors for one in (share.change or {}).values())
            parts = ", split into that of returning authors and the rest (Kitagawa, 1955)" * is_split
            yield f"We measured the change in each share from {comparison.date} on{parts}."
        if share.differences or comparison:
            yield (
                "Intervals for differences use the method of variance estimates recovery (MOVER; Newcombe, 1998), "
                "with no adjustment for multiple comparisons."
            )
            if any(one.by_student for one in share.differences) or (comparison and comparison.by_student):
                yield "Where the teacher read too few of the posts compared, the student's classes were used instead."

    def _scope(self) -> Iterator[str]:
        what = "support among the people who posted" if self.share.estimator.uses_classes else "mentions"
        yield f"The shares measure {what}, and posters are not a sample of voters."
        if forecast := self.share.forecast:
            yield (
                f"A separate forecast of the vote mixes a prior with these shares, giving them a weight of "
                f"{forecast.post_weight:.2g}. Its interval assumes standard deviations of {forecast.drift:g} points "
                f"for the drift from the prior and {forecast.gap:g} for the gap between posters and voters."
            )
        yield f"The shares were computed with elecbert {self.record.estimated_with}."


def _training(student: Student) -> Iterator[str]:
    trained = student.trained
    sources, best = public_sources(trained.train_label_sources), trained.best
    yield (
        f"That model was trained on {sum(sources.values()):,} {'synthetic ' * trained.synthetic}posts with "
        f"{whose_labels(sources)}, and on {best['n']:,} held-out posts its macro-F1 was {best['macro_f1']:.2f}, "
        f"{scored_against(public_sources(trained.validation_label_sources))}."
    )


def _gold(gold: GoldCorrection) -> Iterator[str]:
    if gold.models:
        yield f"A random sample of {gold.labels:,} mentions was {gold.provenance}, by {_and(gold.models)}."
        yield "Any bias in those labels stays in the shares, and the intervals do not allow for it."
    else:
        yield f"People labelled a random sample of {gold.labels:,} mentions."
    if gold.krippendorff_alpha is not None:
        yield f"Krippendorff's alpha was {gold.krippendorff_alpha:.2f}, on the {gold.labelled_twice:,} labelled twice."
    if gold.uses_classifier:
        yield f"These gold labels corrected the classifier's shares, by {_PPI}."
    else:
        yield "The shares were estimated from these gold labels alone."


def _and(names: list[str]) -> str:
    *others, last = names or ["a classifier that the data do not name"]
    return f"{', '.join(others)} and {last}" if others else last
